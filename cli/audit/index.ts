import { Command, InvalidArgumentError, Option } from "commander";
import { readText, UnreadableInput } from "../../lib/input";
import { YamlFile } from "../../lib/yaml";
import { policies } from "../../policies/checks";
import { asJson, asSarif, asText } from "./formats";
import { readSettings } from "./grants";
import { type Audit, auditFile } from "./manifests";

interface Options {
  grants?: string;
  only?: string[];
  json?: true;
  sarif?: true;
}

export const audit: Command = new Command("audit")
  .description("run the policy checks on Kubernetes manifests")
  .argument("<file...>", "YAML or JSON manifests; - for standard input")
  .option("--grants <file>", "the grants file, as for pulumi's --policy-pack-config")
  .option("--only <policy>", "run this policy alone; can be repeated", addPolicyName)
  .addOption(new Option("--json", "print the findings as JSON").conflicts("sarif"))
  .option("--sarif", "print the findings as SARIF, for code scanning")
  .action(async (files: string[], options: Options): Promise<void> => {
    const result = await auditFiles(files, options);
    console.log((options.json ? asJson : options.sarif ? asSarif : asText)(result));
    process.exitCode = result.findings.some(({ level }) => level === "mandatory") ? 1 : 0;
  });

async function auditFiles(names: string[], { grants, only }: Options): Promise<Audit> {
  const settings = await readSettings(grants);
  const disabled = only?.find((name) => settings.levels[name] === "disabled");
  if (disabled) throw new UnreadableInput(`${grants}: ${disabled} is disabled there, so --only would check nothing.`);
  const chosen = policies.filter(({ name }) => only?.includes(name) ?? true);

  const audits: Audit[] = [];
  for (const name of names) {
    const file = new YamlFile(name, await readText(name));
    if (file.documents.some((document) => document !== null)) audits.push(auditFile(file, chosen, settings));
  }
  // A command that failed earlier in a pipe must not look like a clean result.
  if (audits.length === 0) throw new UnreadableInput(`${names.join(", ")}: empty, so nothing was checked.`);
  return {
    objects: audits.reduce((sum, { objects }) => sum + objects, 0),
    findings: audits.flatMap(({ findings }) => findings),
  };
}

function addPolicyName(name: string, earlier: string[] = []): string[] {
  const known = policies.map((policy) => policy.name);
  if (!known.includes(name)) throw new InvalidArgumentError(`Choose from ${known.join(", ")}.`);
  return [...earlier, name];
}
