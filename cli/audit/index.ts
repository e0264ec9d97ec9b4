import { type Command, InvalidArgumentError, Option } from "commander";
import { readText, UnreadableInput } from "../../lib/input";
import { parseGrants } from "../../lib/stack/grants";
import { largestFileMiB } from "../../lib/stack/settings-file";
import { policies } from "../../policies/checks";
import { checkNamespace } from "../flags";
import type { Frame } from "../frame";
import { Audit } from "./audit";
import { inputsOf, open } from "./files";
import { asJson, asSarif, asText, notesOn } from "./formats";
import { auditFile, type Rules } from "./manifests";

interface Options {
  grants?: string;
  only?: string[];
  namespace?: string;
  json?: true;
  sarif?: true;
}

export function audit(frame: Frame): Command {
  return frame
    .command("audit", async (options: Options, names) => {
      const result = await auditAll(names, await rulesOf(options, frame));
      frame.print("stderr", notesOn(result));
      const exitCode = result.unreadable.length > 0 ? 2 : result.counts.mandatory > 0 ? 1 : 0;
      if (result.objects === 0) return { exitCode };
      if (options.json) return { json: asJson(result), exitCode };
      return options.sarif
        ? { document: `${asSarif(result)}\n`, exitCode }
        : { text: asText(result).split("\n"), exitCode };
    })
    .description("run the policy checks on Kubernetes manifests")
    .argument("<file...>", "YAML or JSON manifests, or folders of them; - for standard input")
    .option("--grants <file>", "the file of allowed privileges, as for pulumi's --policy-pack-config")
    .option("--only <policy>", "run this policy alone; can be repeated", addPolicyName)
    .option("--namespace <name>", "the namespace of objects that name none", checkNamespace)
    .addOption(new Option("--json", "print the findings as JSON").conflicts("sarif"))
    .option("--sarif", "print the findings as SARIF, for code scanning");
}

async function rulesOf({ grants, only, namespace }: Options, frame: Frame): Promise<Rules> {
  const { settings } = parseGrants(grants ?? "", grants === undefined ? "" : await readText(grants, largestFileMiB));
  for (const warning of settings.warnings) frame.print("stderr", [`${grants}: warning: ${warning}`]);
  const disabled = only?.find((name) => settings.levels[name] === "disabled");
  if (disabled) throw new UnreadableInput(`${grants}: ${disabled} is disabled there, so --only would check nothing.`);
  return { policies: policies.filter(({ name }) => only?.includes(name) ?? true), settings, namespace };
}

async function auditAll(names: string[], rules: Rules): Promise<Audit> {
  const result = new Audit();
  for (const input of inputsOf(names)) {
    try {
      const file = await open(input);
      if ("skipped" in file) result.skipped.push({ file: input.file, reason: file.skipped });
      else auditFile(file, rules, result);
    } catch (error) {
      if (!(error instanceof UnreadableInput)) throw error;
      result.unreadable.push(error.message);
    }
  }
  // A command that failed earlier in a pipe must not look like a clean result.
  if (result.objects === 0 && result.unreadable.length === 0) {
    const subject = names.length > 3 ? `${names.length} files` : names.join(", ");
    result.unreadable.push(`${subject}: empty, so nothing was checked. There is no Kubernetes object in it.`);
  }
  return result;
}

function addPolicyName(name: string, earlier: string[] = []): string[] {
  const known = policies.map((policy) => policy.name);
  if (!known.includes(name)) throw new InvalidArgumentError(`Choose from ${known.join(", ")}.`);
  return [...earlier, name];
}
