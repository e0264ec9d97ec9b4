import { type Command, Option } from "commander";
import { Document, Scalar, visit } from "yaml";
import { planOf } from "../../components/compute-stack/offline";
import { defaultPool } from "../../lib/settings/pools";
import type { Manifest } from "../../lib/workload/manifest";
import type { Frame } from "../frame";
import { needsEscape } from "../output";
import { stackCommand, type StackOptions } from "../stack-file";
import { asText, settingsOfPool } from "./settings";

interface Options extends StackOptions {
  settings?: string;
}

export function render(frame: Frame): Command {
  return stackCommand(frame, "render", (settings, { json, settings: pool }: Options, layers) => {
    const plan = planOf(settings);
    for (const warning of plan.warnings) frame.warn(`warning: ${warning}`);
    if (pool !== undefined) {
      const resolved = settingsOfPool(pool, plan, layers);
      return { json: { pool, settings: resolved }, document: asText(resolved), exitCode: 0 };
    }
    if (json) return { json: { apiVersion: "v1", kind: "List", items: plan.manifests }, exitCode: 0 };
    return { document: asYaml(plan.manifests), exitCode: 0 };
  })
    .description("check a stack's settings and print its manifests, without running Pulumi or reaching a cluster")
    .addOption(
      new Option("--settings [pool]", "print a pool's settings instead, each with the file that sets it").preset(
        defaultPool,
      ),
    )
    .option("--json", "print the manifests (as a Kubernetes List), the settings or the problems as JSON");
}

/** Kubernetes reads YAML 1.1, in which an unquoted `yes` is not text. */
function asYaml(manifests: Manifest[]): string {
  const documents = manifests.map((manifest) => new Document(manifest, { version: "1.1" }));
  for (const document of documents) {
    visit(document, {
      Scalar(_key, node) {
        if (String(node.value).search(needsEscape) >= 0) node.type = Scalar.QUOTE_DOUBLE;
      },
    });
  }
  return documents.map((document) => `---\n${document.toString({ lineWidth: 0, directives: false })}`).join("");
}
