import { matchesName } from "../../model/names";
import { formatLabels, isConfinedTo, setsPlacement } from "../../model/placement";
import type { Inspection } from "../../model/policy";
import { HOST_NAMESPACES } from "./baseline";
import type { Workload } from "./check";

/** A patch does not show the privileges that its workload already has, so take it to have all that it is granted. */
export function inspectPatch({ resource: { identity }, settings, report }: Inspection, workload: Workload): void {
  const held = settings.grants.filter(
    (grant) => grant.namespace === identity?.namespace && matchesName(grant.workload, identity.object),
  );

  const left = held.find((grant) => setsPlacement(workload) && !isConfinedTo(workload, grant.nodeSelector));
  if (left) {
    const problem = `may move the workload's privileges off their nodes. Select ${formatLabels(left.nodeSelector)}.`;
    report({ field: workload.spec.get("nodeSelector"), problem });
  }

  for (const privilege of HOST_NAMESPACES) {
    const holders = held.filter(({ allow }) => allow.includes(privilege)).flatMap(({ containers }) => containers);
    for (const { name, field } of workload.containers) {
      if (holders.length === 0 || holders.some((pattern) => matchesName(pattern, name ?? "*"))) continue;
      const problem = `joins a pod that may have ${privilege}. Grant that privilege to this container too.`;
      report({ check: "hostNamespaces", container: name, field, problem });
    }
  }
}
