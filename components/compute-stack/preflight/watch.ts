import { hasLabels } from "../../../lib/kube/placement";
import { absence, spell, warning } from "../finding";
import type { Plan } from "../plan";
import type { Check } from "./check";
import { allNodes } from "./nodes";

export function watchChecks({ settings: { watch } }: Plan): Check[] {
  const selector = `watch.nodeSelector (${spell(watch.nodeSelector)})`;
  const placed: Check = {
    what: "that two nodes can run `computectl watch`",
    async run(reader) {
      const { length } = (await reader.metadata(allNodes)).filter((node) => hasLabels(node, watch.nodeSelector));
      if (length > 1) return [];
      return length === 0
        ? [absence(`${selector} matches no node, so the update would wait in vain for its pods. Label two nodes.`)]
        : [warning(`${selector} matches one node, so nothing moves guests while that node is down. Label another.`)];
    },
  };
  return watch.enabled ? [placed] : [];
}
