import { servesGuests } from "../../daemon";
import { isReady } from "../../kube/pods";
import type { Member } from "../../rollout/fleet";
import { pullImages } from "../../rollout/helper-pods";
import type { GuestCheck, NodeContext, NodeResult } from "../../rollout/node-context";
import { restartPods } from "../../rollout/restart";
import { until } from "../../wait";
import { script } from "../../workload/containers";

/** As report.py prints it. */
interface Guest {
  name: string;
  pid: number;
}

export async function restartInPlace(context: NodeContext, members: Member[]): Promise<NodeResult> {
  const pulled = await pullImages(context, members);
  return pulled.skipReason ? pulled : restartChecked(context, members);
}

export async function restartChecked(context: NodeContext, members: Member[]): Promise<NodeResult> {
  const first = members.find(servesGuests);
  const guestCheck = first && guestCheckOn(context, first);
  const outcome = await restartPods({ ...context, guestCheck }, members);
  if (!outcome.skipReason) await guestCheck?.compare();
  return outcome;
}

async function readyLibvirt({ fleet }: NodeContext, node: string): Promise<Member | undefined> {
  return (await fleet.members(node)).find(({ daemon, pod }) => daemon.role === "virtualization" && isReady(pod));
}

/** Fails unless the same process runs each of a node's guests after a restart as before it. */
function guestCheckOn(context: NodeContext, { node, pool }: Member): GuestCheck {
  const { client, settingsFor, report, signal } = context;
  const look = async (): Promise<{ guests?: Guest[] }> => {
    const libvirt = await readyLibvirt(context, node);
    const output = libvirt && (await client.exec(libvirt.pod, libvirt.app, script("report.py", "guests")));
    return { guests: output === undefined ? undefined : (JSON.parse(output) as Guest[]) };
  };
  let before: Guest[] | undefined;

  return {
    async count() {
      before = (await look()).guests;
      if (!before) report("its guests cannot be counted, as libvirt is not ready");
    },
    async compare() {
      if (!before) return;
      const seconds = settingsFor(pool).timeoutSeconds;
      const { guests } = await until({ seconds, report, outlasts: () => !signal.aborted, quiet: true }, look);
      if (!guests) throw new Error("libvirt is no longer ready, so its guests cannot be counted");
      const running = new Map(guests.map(({ name, pid }) => [name, pid]));
      const lost = before.filter(({ name, pid }) => running.get(name) !== pid).map(({ name }) => name);
      if (lost.length > 0) {
        throw new Error(
          `${lost.join(", ")} stopped meanwhile; unless their owners did that, see /var/log/libvirt/qemu there`,
        );
      }
      if (before.length > 0) report(`${before.length} of ${before.length} guests run as before`);
    },
  };
}
