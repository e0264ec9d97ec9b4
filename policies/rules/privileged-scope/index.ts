import { ifReadable } from "../../model/field";
import { matchesName } from "../../model/names";
import { confinementOf, formatLabels, isConfinedTo } from "../../model/placement";
import { containersOf, podOf } from "../../model/pod";
import {
  type Grant,
  type Inspection,
  type Labels,
  placeholderReasons,
  type Policy,
  type Remedy,
} from "../../model/policy";
import { baseline } from "./baseline";
import type { Use, Workload } from "./check";
import { inspectPatch } from "./patches";
import { covers } from "./privileges";

/** Stands for containers that cannot be seen or named. Only a grant to every container matches it. */
const UNSEEN = "*";

/** With the labels that all its nodes are known to have. */
type Placed = Workload & { nodes: Labels };

export const privilegedScope: Policy = {
  name: "privileged-scope",
  displayName: "Privileges need a grant",
  description: "A container goes beyond the Pod Security baseline only as far as a grant allows.",
  level: "mandatory",
  severity: "critical",
  url: "https://kubernetes.io/docs/concepts/security/pod-security-standards/",
  remediationSteps:
    "Remove the privilege, or add the grant that the violation prints to the grants file, with your reason.",
  framework: {
    name: "Pod Security Standards",
    version: "1.34",
    reference: "baseline",
    specification: `Every check of the baseline level: ${baseline.map(({ id }) => id).join(", ")}.`,
  },
  hasOwnGrants: true,
  inspect(inspection) {
    const { resource, attempt } = inspection;
    const pod = podOf(resource);
    if (!pod) return;
    const containers = containersOf(pod, inspection, "privileged-scope");
    const workload = {
      ...pod,
      containers,
      isPatch: resource.isPatch,
      nodes: ifReadable(() => confinementOf(pod)) ?? {},
    };
    const everyone =
      resource.isPatch || containers.length === 0 ? [UNSEEN] : containers.map(({ name }) => name ?? UNSEEN);

    for (const check of baseline) {
      const judge = (uses: () => Iterable<Use> | undefined, users: string[]): void =>
        attempt(check.id, () => {
          for (const use of uses() ?? [])
            attempt(check.id, () => demandGrant(inspection, workload, check.id, use, users));
        });
      judge(() => check.pod?.(workload), everyone);
      for (const container of containers) {
        judge(() => check.container?.(container, workload), [container.name ?? UNSEEN]);
      }
    }
    if (resource.isPatch) inspectPatch(inspection, workload);
  },
};

function demandGrant(inspection: Inspection, workload: Placed, check: string, use: Use, users: string[]): void {
  const { resource, settings, report } = inspection;
  const refused = users.filter(
    (container) =>
      !settings.grants.some(
        (grant) =>
          grant.namespace === resource.identity?.namespace &&
          offers(grant, resource.identity.object, container, use) &&
          isConfinedTo(workload, grant.nodeSelector),
      ),
  );
  if (refused.length === 0) return;
  const isSingle = refused.length === 1 && refused[0] !== UNSEEN;
  const to = isSingle ? "" : refused.includes(UNSEEN) ? " to all containers" : ` to containers ${refused.join(", ")}`;
  report({
    check,
    container: isSingle ? refused[0] : undefined,
    field: use.field,
    problem: `needs ${JSON.stringify(use.privilege)}, which is not granted${to}.${use.warning ? ` ${use.warning}` : ""}`,
    remedy: remedyFor(inspection, workload, use, refused),
  });
}

/** Whether a grant has the privilege for the container, leaving aside its namespace and nodes. */
function offers(grant: Grant, object: string, container: string, { privilege }: Use): boolean {
  return (
    matchesName(grant.workload, object) &&
    grant.containers.some((pattern) => matchesName(pattern, container)) &&
    grant.allow.some((granted) => covers(granted, privilege))
  );
}

/** Points at a grant that nearly fits, and spells out the smallest one that would. */
function remedyFor({ resource, settings }: Inspection, workload: Placed, use: Use, refused: string[]): Remedy {
  if (!resource.identity)
    return { advice: "No grant can apply while the workload's name or namespace is not known.", switches: [] };
  const { namespace, object } = resource.identity;
  const fits = (grant: Grant): boolean => refused.every((container) => offers(grant, object, container, use));

  const nearMiss = settings.grants.find(fits);
  const switches = Object.keys(settings.dormantGrants).filter((name) => settings.dormantGrants[name]?.some(fits));
  const advice: string[] = [];
  if (nearMiss) {
    const nodes = formatLabels(nearMiss.nodeSelector);
    advice.push(`It is granted only in namespace ${nearMiss.namespace}${nodes && `, to pods confined to ${nodes}`}.`);
  } else if (switches.length > 0) {
    advice.push(`A built-in grant has it: switch on "${switches.join('" or "')}" in "privileged-scope".builtIn.`);
  }

  const grant: Grant = {
    namespace,
    workload: resource.pattern,
    containers: refused,
    nodeSelector: workload.nodes,
    allow: [use.privilege],
    reason: placeholderReasons.grant,
  };
  advice.push(`The smallest grant, for "privileged-scope".grants: ${JSON.stringify(grant)}`);
  return { advice: advice.join(" "), grant, switches };
}
