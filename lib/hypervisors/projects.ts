import { mapAtOnce } from "../at-once";
import { groups } from "../groups";
import { briefly } from "../http/retries";
import { type Entry, hasLeft } from "./result";
import type { Site } from "./site";

/** Names the project of each guest that has not left, since its owner may have to be asked. */
export async function addProjectNames({ cloud }: Site, guests: Entry[]): Promise<void> {
  const { keystone } = cloud.within(briefly);
  const staying = guests.filter((guest) => !hasLeft(guest));
  await mapAtOnce(
    8,
    groups(staying, ({ project }) => project),
    async (own) => {
      const [{ project }] = own;
      const projectName = await keystone.projectName(project).catch(() => project);
      for (const guest of own) guest.projectName = projectName;
    },
  );
}
