// A cordon drains a hypervisor, and its end gives the host back.
import { nameOf } from "../../kube/mirror";
import { marks } from "../../marks";
import { drainNodes, usualGuestsAtOnce } from "../drain";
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
  const host = await site.identities.hostOn(machineNamed(site.machines, name));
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
  const host = await site.identities.hostOn(machineNamed(site.machines, name));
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
