import { isReady } from "../../lib/kube/pods";
import type { Member } from "../../lib/rollout/fleet";
import { migratingGuests } from "../../lib/rollout/signals";
import type { Outcome, Visitor } from "../../lib/rollout/visit";
import { guestsOf } from "../reports";

export async function readyLibvirt({ fleet }: Visitor, node: string): Promise<Member | undefined> {
  return (await fleet.members(node)).find(({ app, pod }) => app === "libvirt" && isReady(pod));
}

/** Fails unless the same process runs each of the node's guests after `work` as before it. */
export async function keepingGuests(visitor: Visitor, node: string, work: () => Promise<Outcome>): Promise<Outcome> {
  const { client, report } = visitor;
  const old = await readyLibvirt(visitor, node);
  if (!old) {
    report("its guests cannot be counted, as libvirt is not ready");
    return work();
  }
  const [guests, moving] = await Promise.all([guestsOf(client, old), migratingGuests(client, [old])]);
  const staying = guests.filter(({ name }) => !moving.includes(name));

  const outcome = await work();
  if (outcome.excuse) return outcome;

  const current = await readyLibvirt(visitor, node);
  if (!current) throw new Error("libvirt is no longer ready, so its guests cannot be counted");
  const running = new Map((await guestsOf(client, current)).map(({ name, pid }) => [name, pid]));
  const lost = staying.filter(({ name, pid }) => running.get(name) !== pid).map(({ name }) => name);
  if (lost.length > 0) {
    throw new Error(
      `${lost.join(", ")} stopped meanwhile; unless their owners did that, see /var/log/libvirt/qemu there`,
    );
  }
  report(`${staying.length} of ${staying.length} guests run as before`);
  return outcome;
}
