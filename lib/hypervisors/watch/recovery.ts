// A dead host's guests are started elsewhere, and the host is let back in when it returns.
import { nameOf } from "../../kube/mirror";
import { withLease } from "../../rollout/lease";
import { few } from "../../settings/text";
import { usualGuestsAtOnce } from "../drain";
import { type Evacuated, evacuateNode, evacuationScope } from "../evacuate";
import { readmit as undoFence } from "../fencing/readmit";
import { fencedAt } from "../fencing/taint";
import type { Hypervisors } from "../hypervisors";
import type { Host } from "../identity";
import { machineNamed } from "../list";
import { summaryOf } from "../result";
import { serviceOf } from "../service";
import { isFalselyOff } from "./bmc-checks";
import { noteProgress, type Outcome, progressOf, type Turn } from "./duties";
import type { Blocker } from "./metrics";
import { fellowOf, hasGuests, type HourlyLimit, isInService } from "./restraint";

/** Hosts that fall silent together share one list of nova's hypervisors. */
const sharedSeconds = 10;
/** After this long Kubernetes and nova have missed a dead host. Until then a refusal is no failure, and its BMC is a help. */
const missedSeconds = 180;

/** For a silent node, whose BMC is to say that it is off. */
export async function fence(turn: Turn, limit: HourlyLimit): Promise<Outcome> {
  const { node, view, journal, metrics, signal } = turn;
  const [name, site] = [nameOf(node), await view.hypervisors(signal, sharedSeconds)];
  if (!(await isInService(site, view, name))) return { retry: "later" };

  let blocker: Blocker = "not-fenced";
  const byHand = site.typed("evacuate", name, "--fence");
  const ofFellow = async (): Promise<string | undefined> => {
    const fellow = await fellowOf(site, view, node);
    if (fellow) blocker = "several-silent";
    return (
      fellow &&
      `${fellow} fell silent at about the same time, so the fault may be in the network or the power supply. If this host is dead, run \`${byHand}\``
    );
  };
  const refuse = (why: string): Outcome => {
    // A heartbeat that is only late is no news.
    if (!view.heartbeats.isSilent(name)) return { retry: "soon" };
    journal.tell(node, "NotFenced", `It is silent, but ${why}`);
    return { retry: "soon", blocker };
  };
  if (isFalselyOff(node)) return refuse("its BMC has said that it was off while it ran, and is not believed");
  // Also in the veto. Here it spares a rack that is cut off all other questions.
  const fellow = view.heartbeats.isSilent(name) ? await ofFellow() : undefined;
  if (fellow) return refuse(fellow);

  const veto = async (): Promise<string | undefined> => {
    const doubt = await ofFellow();
    if (doubt) return doubt;
    if (!(await isInService(site, view, name))) return "it was taken out of service meanwhile";
    const earlier = await limit.admit(site, view, name);
    if (earlier) blocker = "hourly-limit";
    return earlier && limitReached(earlier, byHand);
  };
  const result = await evacuateWith(turn, site, true, veto, () => {
    metrics.count("fence");
    journal.tell(node, "Fenced", "It fell silent, and its BMC confirms that its power is off");
  });
  return result.fenced ? conclude(turn, result, "fenced and evacuated") : refuse(result.refusal ?? result.error ?? "");
}

/** For a tainted node. The taint is somebody's word that it is off. */
export async function evacuate(turn: Turn, limit: HourlyLimit): Promise<Outcome> {
  const { node, view, journal, signal, isDryRun } = turn;
  const [name, site] = [nameOf(node), await view.hypervisors(signal, sharedSeconds)];
  const host = await site.identities.hostOfSilent(machineNamed(site.machines, name));
  if (!isDryRun && (await waitForOtherEvacuation(site, host))) return { retry: "soon" };
  const progress = progressOf(node, "evacuation");
  if (!(await hasGuests(site, host))) {
    // The last of them may have left while nobody led.
    return progress === "begun" && !isDryRun ? finish(turn, "It has no guest left") : {};
  }

  let blocker = "evacuation" as Blocker;
  const veto = async (): Promise<string | undefined> => {
    const earlier = progress ? undefined : await limit.admit(site, view, name);
    if (earlier) blocker = "hourly-limit";
    return earlier && limitReached(earlier, site.typed("evacuate", name));
  };
  // Our own taint may be all that a killed leader has done.
  const isJustFenced = Date.now() - Number(fencedAt(node)) < missedSeconds * 1000;
  const result = await evacuateWith(turn, site, isJustFenced, veto);
  const why = result.guests.length > 0 ? undefined : (result.refusal ?? result.error);
  if (!why) return conclude(turn, result, "evacuated");
  const isEarly = !result.error && blocker === "evacuation" && Date.now() - turn.since < missedSeconds * 1000;
  if (isEarly) {
    site.report(`node ${name}: not evacuated yet: ${why}`);
    return { retry: "soon" };
  }
  journal.tell(node, "EvacuationFailed", `It is not evacuated: ${why}`);
  return { retry: "soon", blocker };
}

/** Guests that had to stay can then start again. Whether it gets new ones is for an operator to say. */
export async function readmit(turn: Turn): Promise<Outcome> {
  const { node, view, journal, metrics, signal, isDryRun } = turn;
  if (isDryRun) {
    journal.tell(node, "DryRun", "It is back, and would be let in again");
    return {};
  }
  const [name, site] = [nameOf(node), await view.hypervisors(signal)];
  const host = await site.identities.hostOfSilent(machineNamed(site.machines, name));
  await undoFence(site, host);
  await noteProgress(turn, "evacuation", null);
  metrics.count("readmit");
  const { disabled } = await serviceOf(site.cloud.nova, host.name);
  const rest = disabled ? `, and gets no new servers until you run \`${site.typed("resume", name)}\`` : "";
  journal.tell(node, "Readmitted", `It is back${rest}`);
  return {};
}

const limitReached = (earlier: string[], command: string): string =>
  `the last hour's evacuations of ${few(earlier)} have used up the limit. To go on, run \`${command}\``;

/** An operator's, or a killed leader's. Says whether there was one. */
async function waitForOtherEvacuation({ client, report, signal }: Hypervisors, host: Host): Promise<boolean> {
  const scope = evacuationScope(host);
  if (!(await client.lease(scope.name))?.spec?.holderIdentity) return false;
  const claim = { client, scope, command: "computectl watch", waits: true, progress: report, signal };
  return withLease(claim, () => Promise.resolve(true));
}

async function evacuateWith(
  turn: Turn,
  site: Hypervisors,
  fence: boolean,
  veto: () => Promise<string | undefined>,
  onFenced?: () => void,
): Promise<Evacuated> {
  const { node, view, journal, signal, isDryRun } = turn;
  const onDead = async (): Promise<void> => {
    onFenced?.();
    await noteProgress(turn, "evacuation", "begun");
    journal.tell(node, "Evacuating", "It is dead, so its servers are started on other hosts");
  };
  const supervisor = { kubelet: view.heartbeats.of(nameOf(node)), veto, onDead };
  const options = { node: nameOf(node), guestsAtOnce: usualGuestsAtOnce, fence, dryRun: isDryRun, supervisor };
  const result = await evacuateNode(site, options);
  signal.throwIfAborted();
  return result;
}

async function conclude(turn: Turn, result: Evacuated, done: string): Promise<Outcome> {
  const { node, journal, isDryRun } = turn;
  const summary = summaryOf({ ...result, strays: [] }, isDryRun);
  if (isDryRun) {
    journal.tell(node, "DryRun", `It would be ${done}. ${summary}`);
    return {};
  }
  if (result.empty) return finish(turn, summary);
  journal.tell(node, "EvacuationFailed", summary);
  return { retry: result.guests.length > 0 ? "later" : "soon", blocker: "evacuation" };
}

async function finish(turn: Turn, summary: string): Promise<Outcome> {
  await noteProgress(turn, "evacuation", "done");
  turn.metrics.count("evacuate");
  turn.journal.tell(turn.node, "Evacuated", summary);
  return {};
}
