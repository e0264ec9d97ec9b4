// The rollout keeps watching each node that it has restarted, until it ends.
import { isHealthy, type Visit } from "./batches";
import type { Member } from "./fleet";
import type { LiveFleet } from "./live-fleet";
import { kinOf, untilHealthy } from "./recovery";
import type { Outcome, Visitor } from "./visitor";

export interface Ward {
  /** No node has yet settled with what this one got. */
  isFirst: boolean;
  /** It has been healthy for the settling time. This is said again after each recovery. */
  settled(): void;
  /** While a restarted node is unhealthy, no pod is deleted anywhere. */
  unwell(isUnwell: boolean): void;
}

/** A new pod that has been ready is not slow to start. This is enough for a probe that failed once to pass again. */
const relapseSeconds = 60;

/** Fails if the node stays unhealthy. Otherwise it ends with the rollout, or when the node is skipped. */
export async function lookAfter(visitor: Visitor, { node, members }: Visit, ward: Ward): Promise<Outcome> {
  const { fleet, settingsFor, signal, report } = visitor;
  const critical = kinOf(fleet, members);
  const exporters = members.filter(({ daemon }) => !daemon.critical);
  const { settleSeconds: wanted, timeoutSeconds } = settingsFor(critical[0]?.pool);
  const isTrial = ward.isFirst && exporters.some(({ outdated }) => outdated);
  const settleSeconds = critical.length > 0 || isTrial ? wanted : 0;

  // Once a new exporter has settled on one node, the others' start while their nodes settle, and so cost no time.
  const began = Date.now();
  for (const exporter of exporters) {
    const outcome = await untilHealthy(visitor, fleet.latest(exporter));
    if (outcome.excuse) return outcome;
  }
  const kin = [...critical, ...exporters.map((exporter) => currentOf(fleet, exporter))];
  const podsOf = ({ app }: Member): Member[] => fleet.membersAmong(fleet.podsOn(node)).filter((one) => one.app === app);
  const firstUnwell = (): Member | undefined => kin.find((member) => !podsOf(member).some(isHealthy));

  let settlesAt: number | undefined = (isTrial ? Date.now() : began) + settleSeconds * 1000;
  let relapsed = new Set<string>();
  if (settleSeconds > 0) report(`ready; it must stay so for ${settleSeconds} s`);
  while (!signal.aborted) {
    const member = firstUnwell();
    if (!member) {
      if (settlesAt !== undefined && Date.now() >= settlesAt && !fleet.fault) {
        [settlesAt, relapsed] = [undefined, new Set()];
        ward.settled();
      }
      await fleet.changeOn(node, settlesAt && (fleet.fault ? 1000 : settlesAt - Date.now()));
      continue;
    }

    ward.unwell(true);
    const pod = podsOf(member)[0]?.pod;
    const isSame = pod?.metadata?.uid === member.pod.metadata?.uid && !pod?.metadata?.deletionTimestamp;
    const seconds = pod && isSame && fleet.isNew(pod) ? Math.min(relapseSeconds, timeoutSeconds) : timeoutSeconds;
    const outcome = await untilHealthy(visitor, member, { seconds }).catch((error: unknown) => {
      throw new Error(`it was ready and then became unready: ${(error as Error).message}`, { cause: error });
    });
    if (outcome.excuse) return outcome;
    if (relapsed.has(member.app))
      throw new Error(`${member.app} keeps turning unready: ${(pod && fleet.warningAbout(pod)) ?? "see its log"}`);
    relapsed.add(member.app);
    ward.unwell(false);
    settlesAt = Date.now() + settleSeconds * 1000;
  }
  return {};
}

function currentOf(fleet: LiveFleet, member: Member): Member {
  const current = fleet.membersAmong(fleet.podsOn(member.node)).find((one) => one.app === member.app && isHealthy(one));
  return { ...(current ?? member), outdated: false };
}
