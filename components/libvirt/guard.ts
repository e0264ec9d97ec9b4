// Kubernetes' maintenance leaves a DaemonSet's pods, and so the guests, where they are. These policies stop it instead.
import { drainedMark, guardPodPrefix, markByHand } from "../../lib/guard";
import { labels, product } from "../../lib/labels";
import type { Site } from "../../lib/settings/site";
import { sortedEntries } from "../../lib/settings/text";
import { admissionBinding } from "../../lib/workload/admission";
import type { Manifest } from "../../lib/workload/manifest";

const quoted = (text: string): string => JSON.stringify(text);

const isReady = (node: string): string =>
  `${node}.?status.?conditions.orValue([]).exists(c, c.type == "Ready" && c.status == "True")`;
const isMarked = (node: string): string => `${node}.metadata.?annotations[?${quoted(drainedMark)}].hasValue()`;
const labelOf = (node: string, key: string): string => `${node}.metadata.?labels[?${quoted(key)}]`;
const hasLabel = (node: string, [key, value]: [string, string]): string =>
  `${labelOf(node, key)} == optional.of(${quoted(value)})`;

const staying = "which would stay there through a drain";

export function drainGuard(site: Site): Manifest[] {
  return [nodePolicy(site), evictionPolicy(site)];
}

/** Refuses to cordon a hypervisor, or to take its labels off. That stops the tools that drain by kubectl's library. */
function nodePolicy({ namespace, nodes }: Site): Manifest {
  const selector = sortedEntries(nodes.selector);
  // A handover gives the guests to the daemons of another owner.
  const keepsLabel = (label: [string, string]): string =>
    label[0] === labels.owner ? `${labelOf("object", labels.owner)}.hasValue()` : hasLabel("object", label);

  return admissionBinding(`${product}.${namespace}.node-guard`, {
    matchConstraints: {
      resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], resources: ["nodes"], operations: ["UPDATE"] }],
    },
    matchConditions: [
      { name: "hypervisor", expression: selector.map((label) => hasLabel("oldObject", label)).join(" && ") },
      { name: "guarded", expression: `${isReady("oldObject")} && !${isMarked("object")}` },
    ],
    validations: [
      {
        expression: "!object.?spec.?unschedulable.orValue(false) || oldObject.?spec.?unschedulable.orValue(false)",
        ...refusal("object", staying, "computectl drain"),
      },
      {
        expression: selector.map(keepsLabel).join(" && "),
        ...refusal("object", "which would run on without libvirt and nova if it lost this label", "computectl retire"),
      },
    ],
  });
}

/** Refuses to evict a hypervisor's guard pod, which stops kubectl itself. Each hypervisor in turn is `params`. */
function evictionPolicy({ namespace, nodes }: Site): Manifest {
  const policy = {
    paramKind: { apiVersion: "v1", kind: "Node" },
    matchConstraints: {
      namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } },
      resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], resources: ["pods/eviction"], operations: ["CREATE"] }],
    },
    matchConditions: [
      { name: "sentry", expression: `request.name == ${quoted(guardPodPrefix)} + params.metadata.name` },
    ],
    validations: [
      {
        expression: `!${isReady("params")} || ${isMarked("params")}`,
        ...refusal("params", staying, "computectl drain"),
      },
    ],
  };
  const paramRef = { selector: { matchLabels: nodes.selector }, parameterNotFoundAction: "Allow" };
  return admissionBinding(`${product}.${namespace}.eviction-guard`, policy, { paramRef });
}

function refusal(node: string, harm: string, command: string): { messageExpression: string; reason: string } {
  const message =
    `NODE is a hypervisor and may have guests, ${harm}. Run \`${command} NODE\`. ` +
    `To go on under its guests, run \`${markByHand(["NODE"])}\` first`;
  const messageExpression = message.split("NODE").map(quoted).join(` + ${node}.metadata.name + `);
  return { messageExpression, reason: "Forbidden" };
}
