// A dead host's guests are started elsewhere, and the host is let back in when it returns.
import { nameOf } from "../../kube/mirror";
import { annotations } from "../../labels";
import { few } from "../../settings/text";
import { usualGuestsAtOnce } from "../drain";
import { evacuateNode } from "../evacuate";
import { readmit as undoFence } from "../fencing/readmit";
import { isFenced, isOutOfService } from "../fencing/taint";
import { machineNamed } from "../list";
import { summaryOf } from "../result";
import { noteProgress, type Outcome, type Turn } from "./duties";
import type { Blocker } from "./metrics";
import { fellowOf, hasGuests, type HourlyLimit, isInService } from "./restraint";

/** Hosts that fall silent together share one list of nova's hypervisors. */
const sharedSeconds = 10;

/** For a silent node and for a tainted one. The taint is somebody's word that the host is off, and to be evacuated. */
export async function recover(turn: Turn, limit: HourlyLimit): Promise<Outcome> {
  const { node, view, journal, metrics, signal, isDryRun } = turn;
  const [name, site] = [nameOf(node), await view.hypervisors(signal, sharedSeconds)];
  const isTainted = isOutOfService(node);
  const isDue = isTainted
    ? await hasGuests(site, await site.identities.hostOfSilent(machineNamed(site.machines, name)))
    : await isInService(site, view, name);
  const kubelet = view.heartbeats.of(name);
  if (!isDue) return { retry: "later" };

  // Our own taint may be all that a killed leader has done, and its BMC still spares the wait for nova.
  const fence = !isTainted || (isFenced(node) && site.deployed.record.bmc !== undefined);
  const byHand = `\`${site.typed("evacuate", name, ...(fence ? ["--fence"] : []))}\``;
  let blocker: Blocker = isTainted ? "evacuation" : "not-fenced";
  const veto = async (): Promise<string | undefined> => {
    const fellow = isTainted ? undefined : await fellowOf(site, view, node);
    if (fellow) {
      blocker = "several-silent";
      return `${fellow} fell silent at about the same time, so the fault may be in the network or the power supply. If this host is dead, run ${byHand}`;
    }
    if (!isTainted && !(await isInService(site, view, name))) return "it was taken out of service meanwhile";
    const isBegun = node.metadata?.annotations?.[annotations.evacuation] !== undefined;
    const earlier = isBegun ? undefined : await limit.admit(site, view, name);
    if (!earlier) return undefined;
    blocker = "hourly-limit";
    return `the last hour's evacuations of ${few(earlier)} have used up the limit. To go on, run ${byHand}`;
  };
  const onDead = async (): Promise<void> => {
    blocker = "evacuation";
    if (!isTainted) {
      metrics.count("fence");
      journal.tell(node, "Fenced", "It fell silent, and its BMC confirms that its power is off");
    }
    await noteProgress(turn, "evacuation", "begun");
    journal.tell(node, "Evacuating", "It is dead, so its servers are started on other hosts");
  };

  const options = { node: name, guestsAtOnce: usualGuestsAtOnce, fence, dryRun: isDryRun };
  const { refusal, ...result } = await evacuateNode(site, { ...options, supervisor: { kubelet, veto, onDead } });
  signal.throwIfAborted();
  const summary = summaryOf({ ...result, strays: [] }, isDryRun);
  if (result.guests.length === 0 && (refusal ?? result.error)) {
    // A heartbeat that is only late is no news.
    if (!isTainted && !view.heartbeats.isSilent(name)) return { retry: "soon" };
    const why = refusal ?? result.error ?? "";
    if (blocker === "not-fenced" || (!isTainted && refusal))
      journal.tell(node, "NotFenced", `It is silent, but ${why}`);
    else journal.tell(node, "EvacuationFailed", `It is not evacuated: ${why}`);
    return { retry: "soon", blocker };
  }
  if (isDryRun) {
    journal.tell(node, "DryRun", `It would be ${isTainted ? "" : "fenced and "}evacuated. ${summary}`);
    return {};
  }
  if (!result.empty) {
    journal.tell(node, "EvacuationFailed", summary);
    return { retry: "later", blocker };
  }
  await noteProgress(turn, "evacuation", "done");
  metrics.count("evacuate");
  journal.tell(node, "Evacuated", summary);
  return {};
}

/** Guests that had to stay can then start again. Whether it gets new ones is for an operator to say. */
export async function readmit(turn: Turn): Promise<Outcome> {
  const { node, view, journal, metrics, signal, isDryRun } = turn;
  if (isDryRun) {
    journal.tell(node, "DryRun", "It is back, and would be let in again");
    return {};
  }
  const [name, site] = [nameOf(node), await view.hypervisors(signal)];
  await undoFence(site, await site.identities.hostOfSilent(machineNamed(site.machines, name)));
  await noteProgress(turn, "evacuation", null);
  metrics.count("readmit");
  journal.tell(
    node,
    "Readmitted",
    `It is back, and gets no new servers until you run \`${site.typed("resume", name)}\``,
  );
  return {};
}
