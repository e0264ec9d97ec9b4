import type { Command } from "commander";
import { stringify } from "yaml";
import { planOf } from "../../components/compute-stack/offline";
import type { Manifest } from "../../lib/workload/manifest";
import { printJson } from "../output";
import { stackCommand } from "../stack-file";

export const render: Command = stackCommand("render", (settings, { json }) => {
  const { manifests, warnings } = planOf(settings);
  for (const warning of warnings) console.error(`warning: ${warning}`);
  if (json) printJson({ apiVersion: "v1", kind: "List", items: manifests });
  else process.stdout.write(asYaml(manifests));
})
  .description("check a stack file and print its manifests, with no engine or cluster")
  .option("--json", "print a List, or the problems, as JSON");

/** Kubernetes reads YAML 1.1, in which an unquoted `yes` is not text. */
function asYaml(manifests: Manifest[]): string {
  return manifests.map((manifest) => `---\n${stringify(manifest, { version: "1.1", lineWidth: 0 })}`).join("");
}
