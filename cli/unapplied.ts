// Whether a stack file has changes that `pulumi up` has not applied.
import { isDeepStrictEqual } from "node:util";
import type { V1DaemonSet } from "@kubernetes/client-node";
import { parseStack, type Plan, planOf } from "../components/compute-stack/offline";
import type { StackRecord } from "../lib/hypervisors/deployed";
import { annotations } from "../lib/labels";
import type { Layered } from "../lib/settings/layered";
import { SettingsError } from "../lib/settings/problems";

/** The end of a sentence about the file, unless it is what was deployed. Secrets and UUIDs are not compared. */
export function unappliedIn(layers: Layered, record: StackRecord, daemonSets: V1DaemonSet[]): string | undefined {
  let plan: Plan;
  try {
    plan = planOf(parseStack(layers));
  } catch (error) {
    if (error instanceof SettingsError) return "has problems, so it cannot be compared with what is deployed";
    throw error;
  }
  const deployed = new Map(daemonSets.map(hashByName));
  const isApplied =
    isSame(plan.record, record) && plan.daemonSets.map(hashByName).every(([name, hash]) => deployed.get(name) === hash);
  return isApplied ? undefined : "differs from what is deployed, or another release deployed it";
}

function hashByName({ metadata }: V1DaemonSet): [string | undefined, string | undefined] {
  return [metadata?.name, metadata?.annotations?.[annotations.settingsHash]];
}

/** As JSON, which has no key for what is not set. */
function isSame(planned: StackRecord, deployed: StackRecord): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(planned)), deployed);
}
