// Root on a hypervisor has the agent's token. Pod Security denies its pods every privilege; these rules deny them other
// nodes, and any Secret that a tool may have copied into every namespace.
import { guardPodApp, guardPodPrefix } from "../../../lib/guard";
import { product } from "../../../lib/labels";
import type { Pools } from "../../../lib/settings/pools";
import { sortedEntries } from "../../../lib/settings/text";
import { type AccountRule, refusingWebhooks, tokenNode } from "../../../lib/workload/admission";
import type { Manifest } from "../../../lib/workload/manifest";
import type { LibvirtSettings } from "../schema";
import { drainAgentDaemon } from "./daemon";

const quoted = (value: unknown): string => JSON.stringify(value);

/** `home` is the namespace of the guard pods. */
export function guardAdmission(pools: Pools<LibvirtSettings>, home: string): Manifest {
  const [{ namespace, nodes }] = pools;
  const pullSecrets = [...new Set(pools.flatMap(({ images }) => images.pullSecrets))].sort();
  // A kubelet refuses a pod whose selector its node does not match.
  const onHypervisor = sortedEntries(nodes.selector).map(
    ([key, value]) =>
      `has(object.spec.nodeSelector) && ${quoted(key)} in object.spec.nodeSelector && ` +
      `object.spec.nodeSelector[${quoted(key)}] == ${quoted(value)}`,
  );
  const usesNoSecret =
    "!has(one.envFrom) && " + each("one.env", "!has(item.valueFrom) || !has(item.valueFrom.secretKeyRef)", "item");
  const rules: AccountRule[] = [
    {
      operation: "CREATE",
      holds:
        `has(object.spec.nodeName) && object.metadata.name == "${guardPodPrefix}" + object.spec.nodeName && ` +
        `(${tokenNode.isKnown} ? object.spec.nodeName == ${tokenNode.name} : ${onHypervisor.join(" && ")})`,
      message: "a hypervisor may make only its own guard pod",
    },
    {
      operation: "CREATE",
      holds: [
        // Some clusters add a bundle of CAs to every pod.
        each("object.spec.volumes", "has(one.configMap)"),
        each("object.spec.containers", usesNoSecret),
        each("object.spec.initContainers", usesNoSecret),
        each("object.spec.imagePullSecrets", pullSecrets.length > 0 ? `one.name in ${quoted(pullSecrets)}` : "false"),
      ].join(" && "),
      message: "a guard pod may use no Secret and no storage",
    },
    {
      operation: "DELETE",
      holds: `!(${tokenNode.isKnown}) || oldObject.metadata.name == "${guardPodPrefix}" + ${tokenNode.name}`,
      message: "a hypervisor may delete only its own guard pod",
    },
  ];
  return refusingWebhooks(`${product}.${namespace}.${guardPodApp}`, {
    account: { namespace, name: drainAgentDaemon.name },
    namespace: home,
    resource: { apiGroups: [""], apiVersions: ["v1"], resources: ["pods"] },
    rules,
  });
}

function each(list: string, holds: string, item = "one"): string {
  return `(!has(${list}) || ${list}.all(${item}, ${holds}))`;
}
