import type { V1Deployment } from "@kubernetes/client-node";
import { hasLabels } from "../../../lib/kube/placement";
import { copiedKeys, copier } from "../../nova-compute/transport-copier";
import { absence, spell, warning } from "../finding";
import type { Plan } from "../plan";
import type { Check } from "./check";

export function copierChecks({ settings: { namespace }, hypervisors }: Plan): Check[] {
  const { name, source, nodeSelector } = copier;
  const placed: Check = {
    what: `that a node can run the Deployment ${name}`,
    async run(reader) {
      const nodes = await reader.metadata({ apiVersion: "v1", kind: "Node" });
      if (nodes.length === 0 || nodes.some((node) => hasLabels(node, nodeSelector))) return [];
      return [
        absence(
          `No node has the label ${spell(nodeSelector)}, so nothing can copy RabbitMQ's URL out of Secret ${source}. ` +
            "Label a node of the control plane, or point controlPlane.transportUrl at a Secret that holds the URL alone.",
        ),
      ];
    },
  };
  const working: Check = {
    what: `that the Deployment ${name} is ready`,
    async run(reader) {
      const all = await reader.whole<V1Deployment>({ apiVersion: "apps/v1", kind: "Deployment", namespace });
      const isDown = all.some(({ metadata, status }) => metadata?.name === name && !status?.readyReplicas);
      const fault = `Deployment ${name} is not ready, so a change in Secret ${source} reaches no hypervisor. Read its log.`;
      return isDown ? [warning(fault)] : [];
    },
  };
  return hypervisors && copiedKeys(hypervisors).length > 0 ? [placed, working] : [];
}
