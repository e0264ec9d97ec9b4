import { groups } from "../../lib/groups";
import { imageOfAnotherRelease } from "../../lib/settings/images";
import { defaultPool } from "../../lib/settings/pools";
import { formatProblem } from "../../lib/settings/problems";
import { few } from "../../lib/settings/text";
import { hooksThatCannotRun, uuidForAll } from "../libvirt/conf-rules";
import { libvirtImage } from "../libvirt/daemon";
import { novaImage, sshImage } from "../nova-compute/daemon";
import type { Resolved } from "./resolve";

/** Each warning once, with the pools that it applies to. */
export function warningsAbout({ hypervisors }: Resolved): string[] {
  const found = (hypervisors ?? []).flatMap(({ pool, images, release, libvirt }) =>
    [libvirtImage, novaImage, sshImage]
      .flatMap((image) => imageOfAnotherRelease(image, images, release))
      .concat(hooksThatCannotRun(libvirt), pool.name === defaultPool ? uuidForAll(libvirt) : [])
      .map((problem) => ({ pool: pool.name, text: formatProblem(problem) })),
  );
  return groups(found, ({ text }) => text).map(
    (same) => `In the pool${same.length > 1 ? "s" : ""} ${few(same.map(({ pool }) => pool))}, ${same[0].text}.`,
  );
}
