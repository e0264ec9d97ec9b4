import type { V1DaemonSet } from "@kubernetes/client-node";
import { daemons as knownDaemons, headings, notChecked, unseenRotations } from "../../components/compute-stack/offline";
import { daemonOf } from "../../lib/daemon";
import { describeRotation } from "../../lib/rollout/fleet";
import { type AddressChange, addressChanges } from "./addresses";
import { changeOf, type DaemonChange, partsOf } from "./daemons";
import type { Live } from "./live";
import { type Fates, fatesOf, membersOf } from "./nodes";
import type { Change, Preview, Violation } from "./preview";

export interface DaemonImpact extends DaemonChange {
  /** Null where the cluster could not be read. */
  nodes: Fates | null;
}

/** What `--json` prints. */
export interface Report {
  stack: string;
  passed: boolean;
  hardStops: string[];
  violations: Violation[];
  errors: string[];
  /** What goes through, and does something to guests or to pods that its diff does not show. */
  cautions: string[];
  daemons: DaemonImpact[];
  addresses: AddressChange[];
  /** The changes that restart nothing. */
  others: Pick<Change, "action" | "kind" | "name">[];
  warnings: string[];
}

/** `cluster` is the live one, or why it could not be read. */
export function reportOn(preview: Preview, cluster: Live | string): Report {
  const { stack, passed, violations, errors, warnings, objects } = preview;
  const live = typeof cluster === "string" ? undefined : cluster;
  const daemonSets = objects.filter((object): object is Change<V1DaemonSet> => object.kind === "DaemonSet");
  const affected = daemonSets
    .map((daemonSet) => [daemonSet, impactOf(daemonSet, objects, live)] as const)
    .filter(([, { reasons }]) => reasons.length > 0);
  const explained = new Set(daemonSets.flatMap((daemonSet) => [daemonSet, ...partsOf(daemonSet, objects)]));
  const isHardStop = (message: string): boolean =>
    message.startsWith(headings.hardStop) || message.startsWith(headings.overridden);
  const isCaution = (message: string): boolean => message.startsWith(headings.caution);
  const gaps = daemonSets.length > 0 ? gapsIn(cluster) : [];

  return {
    stack,
    passed,
    hardStops: [...errors, ...warnings].filter(isHardStop),
    violations,
    errors: errors.filter((message) => !isHardStop(message)),
    cautions: warnings.filter(isCaution).map((message) => message.slice(headings.caution.length)),
    daemons: affected.map(([, impact]) => impact),
    addresses: affected.flatMap(([daemonSet, impact]) => addressesOf(daemonSet, impact, objects, live)),
    others: objects
      .filter((object) => object.action !== "keep" && !explained.has(object))
      .map(({ action, kind, name }) => ({ action, kind, name })),
    warnings: [...new Set([...warnings.filter((message) => !isHardStop(message) && !isCaution(message)), ...gaps])],
  };
}

function impactOf(daemonSet: Change<V1DaemonSet>, objects: Change[], live: Live | undefined): DaemonImpact {
  const change = changeOf(daemonSet, objects);
  if (!live) return { ...change, nodes: null };

  const nodes = fatesOf(daemonSet, live);
  const rotated = new Set(membersOf(daemonSet, live).flatMap((member) => member.rotated.map(describeRotation)));
  const reasons = [...change.reasons, ...rotated];
  if (reasons.length === 0 && nodes.restart.length + nodes.wait.length > 0) reasons.push("outdated already");
  return { ...change, reasons, nodes };
}

function addressesOf(
  daemonSet: Change<V1DaemonSet>,
  impact: DaemonImpact,
  objects: Change[],
  live?: Live,
): AddressChange[] {
  if (daemonOf(knownDaemons, impact.daemon).role !== "gateway") return [];
  const members = live ? membersOf(daemonSet, live) : [];
  const { nodes } = impact;
  const staying = members.length - (nodes?.stop.length ?? 0);
  return addressChanges(daemonSet, objects, {
    restarting: !nodes || nodes.restart.length > 0,
    stopping: staying < members.length,
    staying: nodes ? staying : undefined,
    starting: nodes?.start.length ?? 0,
    passwordRotated: members.some(({ rotated }) => rotated.some(({ kind }) => kind === "Secret")),
  });
}

function gapsIn(cluster: Live | string): string[] {
  if (typeof cluster === "string") return [notChecked("which nodes restart", cluster).message];
  return unseenRotations(cluster.uncheckedSources).map(({ message }) => message);
}
