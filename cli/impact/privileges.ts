import type { V1DaemonSet, V1Role } from "@kubernetes/client-node";
import { Field } from "../../policies/checks";
import { baseline } from "../../policies/rules/privileged-scope/baseline";

/** What a daemon may do: on the node, spelt as in a grant, and in the API. */
export function privilegesOf(daemonSet: V1DaemonSet | undefined, roles: (V1Role | undefined)[]): string[] {
  if (!daemonSet) return [];
  const template = new Field(daemonSet).get("spec", "template");
  const spec = template.get("spec");
  const fields = ["initContainers", "containers"].flatMap((list) => spec.get(list).items());
  const containers = fields.map((field) => ({ name: field.get("name").text(), field }));
  const workload = { template, spec, containers, isPatch: false };

  const onNode = baseline.flatMap((check) => [
    ...[...(check.pod?.(workload) ?? [])].map(({ privilege }) => privilege),
    ...containers.flatMap((container) =>
      [...(check.container?.(container, workload) ?? [])].map(({ privilege }) => `${privilege} in ${container.name}`),
    ),
  ]);
  const inApi = roles
    .flatMap((role) => role?.rules ?? [])
    .map(({ verbs, resources = [] }) => `${verbs.join()} on ${resources.join()}`);
  return [...onNode, ...inApi];
}
