// A cordon drains a hypervisor, and its end gives the host back.
import { nameOf } from "../../kube/mirror";
import { marks } from "../../marks";
import { drainNodes, usualGuestsAtOnce } from "../drain";
import type { Hypervisors } from "../hypervisors";
import type { Host } from "../identity";
import { machineNamed } from "../list";
import { resumeNodes } from "../resume";
import { summaryOf } from "../result";
import { isDisabledBy, reasonsOf, serviceOf } from "../service";
import { noteProgress, type Outcome, type Turn } from "./duties";

/** By this, watch knows its own drains from an operator's. */
const reason = "cordoned, by computectl watch";

export async function drain(turn: Turn): Promise<Outcome> {
  const { node, view, journal, metrics, signal, isDryRun } = turn;
  const [name, site] = [nameOf(node), await view.hypervisors(signal)];
  const host = await hostOn(site, name);
  // `roll --drain` has taken it out of service, and would take another reason for an operator's interference.
  if (isDisabledBy("roll", await serviceOf(site.cloud.nova, host.name))) return { retry: "later" };

  if (!isDryRun) {
    await noteProgress(turn, "drain", "begun");
    journal.tell(node, "Draining", "It is cordoned, so its guests are moved off it");
  }
  const drained = await drainNodes(site, { nodes: [name], reason, guestsAtOnce: usualGuestsAtOnce, dryRun: isDryRun });
  const [result] = drained.nodes;
  if (!result || drained.error) throw new Error(drained.error);
  if (isDryRun) {
    journal.tell(node, "DryRun", `It is cordoned, and would be drained. ${summaryOf(result, true)}`);
    return {};
  }
  if (!result.empty) throw new Error(summaryOf(result, false));
  await noteProgress(turn, "drain", "done");
  metrics.count("drain");
  journal.tell(node, "Drained", summaryOf(result, false));
  return {};
}

export async function resume(turn: Turn): Promise<Outcome> {
  const { node, view, journal, metrics, signal, isDryRun } = turn;
  if (isDryRun) {
    journal.tell(node, "DryRun", "Its cordon has ended, and it would be resumed");
    return {};
  }
  // It may get guests from now on, so another cordon must drain it again.
  await noteProgress(turn, "drain", "begun");
  const [name, site] = [nameOf(node), await view.hypervisors(signal)];
  const host = await hostOn(site, name);
  const hasOwnReason = async (): Promise<boolean> =>
    reasonsOf(await serviceOf(site.cloud.nova, host.name)).includes(marks.drain + reason);

  if (await hasOwnReason()) {
    const [{ message } = { message: "" }] = await resumeNodes(site, { nodes: [name], reason, keepsPods: true });
    if (await hasOwnReason()) throw new Error(message);
    metrics.count("resume");
    journal.tell(node, "Resumed", `Its drain has ended: ${message}`);
  }
  await noteProgress(turn, "drain", null);
  return {};
}

/** Root on a node can cordon it, and can give another host's id for its own. */
async function hostOn({ identities, machines }: Hypervisors, node: string): Promise<Host> {
  const [hypervisors, machine] = [await identities.hypervisors(), machineNamed(machines, node)];
  const host = await identities.hostOn(machine);
  const hypervisor = hypervisors.find(({ id }) => id === host.id);
  const likely = (hypervisor && identities.likelyMachineOf(hypervisor)) ?? machine;
  if (likely === machine) return host;
  throw new Error(`It says that it is nova's host ${host.name}, which has the name or the address of ${likely.node}`);
}
