import { Command, Option } from "commander";
import { stringify } from "yaml";
import { parseStack } from "../components/config";
import { render as renderStack } from "../components/render";
import type { Manifest } from "../components/shared/manifest";
import { formatPath, SettingsError } from "../components/shared/problems";
import { UnreadableInput } from "./input";
import { readStackFile } from "./stack-file";

interface Options {
  stack?: string;
  config?: string;
  json?: true;
}

export const render: Command = new Command("render")
  .description("check a stack file and print its manifests, with no engine or cluster")
  .addOption(new Option("--stack <name>", "read Pulumi.<name>.yaml in this directory").conflicts("config"))
  .option("--config <file>", "read this stack file; - for standard input")
  .option("--json", "print a List, or the problems, as JSON")
  .action(async ({ stack, config, json }: Options): Promise<void> => {
    const file =
      config ?? (stack ? `Pulumi.${stack}.yaml` : render.error("error: give --stack <name> or --config <file>"));
    try {
      const manifests = renderStack(parseStack(await readStackFile(file)));
      process.stdout.write(json ? asJson({ apiVersion: "v1", kind: "List", items: manifests }) : asYaml(manifests));
    } catch (error) {
      if (error instanceof UnreadableInput) render.error(error.message);
      if (!(error instanceof SettingsError)) throw error;
      const problems = error.problems.map(({ path, message }) => ({ path: formatPath(path), message }));
      if (json) process.stdout.write(asJson({ problems }));
      else console.error(`${file}: ${error.message}`);
      process.exitCode = 1;
    }
  });

function asJson(value: object): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}

/** Kubernetes reads YAML 1.1, in which an unquoted `yes` is not text. */
function asYaml(manifests: Manifest[]): string {
  return manifests.map((manifest) => `---\n${stringify(manifest, { version: "1.1", lineWidth: 0 })}`).join("");
}
