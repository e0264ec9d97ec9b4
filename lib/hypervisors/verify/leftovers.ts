// What a trial makes is found again by its name and a mark. That covers a request whose answer was lost, and a killed run.
import type { Cloud } from "../../openstack/cloud";
import { isBusy } from "../../openstack/nova";
import { type Patience, until } from "../../wait";
import { atRest } from "../migration";

const mark = "computectl-verify";

/** Cinder deletes a volume in no other state. */
const deletable = ["available", "error"];

export function labelsFor(node: string): { name: string; metadata: Record<string, string> } {
  // The name becomes the guest's host name, which Neutron may check.
  return { name: `${mark}-${node.replace(/\W+/g, "-")}`.slice(0, 63), metadata: { [mark]: node } };
}

export const isTestServer = ({ name }: { name: string }): boolean => name.startsWith(`${mark}-`);

export async function deleteServers({ nova }: Cloud, node: string, patience: Patience): Promise<void> {
  const servers = await nova.ownServers(labelsFor(node).name);
  for (const { id } of servers.filter(({ metadata }) => metadata[mark] === node)) {
    // A deletion in the middle of a migration can leave a domain behind. One that never ends is deleted all the same.
    await atRest(nova, id, patience).catch(() => undefined);
    await nova.delete(id);
    await until(patience, async () => {
      const server = await nova.server(id);
      // Some clouds keep deleted servers for a while, with their ports and volumes.
      if (server?.status === "SOFT_DELETED" && !isBusy(server)) await nova.forceDelete(id);
      return server ? `server ${id} is not deleted yet` : {};
    });
  }
}

/** Call it when the servers are gone, which frees them. */
export async function deleteVolumes({ cinder }: Cloud, node: string, patience: Patience): Promise<void> {
  const volumes = await cinder.ownVolumes(labelsFor(node).name);
  for (const { id } of volumes.filter(({ metadata }) => metadata[mark] === node)) {
    await until(patience, async () => {
      const volume = await cinder.volume(id);
      if (!volume) return {};
      if (volume.status === "error_deleting") throw new Error(`Cinder could not delete volume ${id}`);
      if (deletable.includes(volume.status)) await cinder.delete(id);
      return `volume ${id} is not deleted yet: it is ${volume.status}`;
    });
  }
}
