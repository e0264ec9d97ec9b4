// What every component checks before it registers anything, in whichever program it is made.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { product } from "../labels";
import { isOutput } from "../settings/late";
import { Layered } from "../settings/layered";
import { type Entries, isMap } from "../settings/layers";
import { type Problem, SettingsError } from "../settings/problems";
import { configFlags, rowOf } from "../stack/config-table";
import { type Configuration, exposuresIn, type IsCredential, misplaced, structureOf } from "../stack/exposure";
import { grantsFileOf, onlyInStack, readGrants } from "../stack/grants";
import { projectAt, stackFileAt } from "../stack/project-file";
import { SettingsFile, unlessUnreadable } from "../stack/settings-file";
import { lineOf, PolicyRefusal, reportVariable, verdictOn } from "../stack/verdict";
import { isMocked, withOutputs } from "./engine";
import { inOrder, type Manifest, printable } from "./manifest";

/** Parses a component's arguments, and refuses a credential in plain text and a secret in any other setting. */
export function parseGuarded<T>(args: unknown, parse: (args: unknown) => T, isCredential: IsCredential): T {
  const given = withOutputs(args);
  if (isMocked()) return parse(given);
  const configuration = runConfiguration();
  const refuseExposed = (part: unknown): void => refuse(exposuresIn(part, isCredential, configuration));
  const watched = (value: unknown, path: string[]): unknown => {
    if (isMap(value))
      return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, watched(child, [...path, key])]));
    // The cluster's address goes into no object.
    if (!isOutput(value) || path[0] === "cluster") return value;
    return value.apply(async (known) => {
      // `requireSecret` also takes a value that the file holds in plain text.
      refuseExposed(path.reduceRight<unknown>((child, key) => ({ [key]: child }), known));
      if (!isCredential(path, known) && (await pulumi.isSecret(value)))
        refuse([{ path, message: `is a secret, ${misplaced}; pass it through pulumi.unsecret()` }]);
      return known;
    });
  };
  const parsed = parse(watched(given, []));
  // The lower layers are included files, which hold neither.
  refuseExposed(given instanceof Layered ? given.layers.at(-1)?.value : given);
  return parsed;
}

/** Runs the pack's policies under the stack's grants. `named` is what the settings say, if they have that key. */
export function enforcePolicies(manifests: Manifest[], named?: string): void {
  if (isMocked()) return;
  // The engine hands over a key with no value as empty text.
  const given = new pulumi.Config(product).get("grants");
  const configured = given === "" ? undefined : given;
  if (named !== undefined && named !== configured) refuse([{ path: ["grants"], message: onlyInStack }]);
  const grants = readGrants(grantsFileOf(stackFile(), configured));
  const { findings, warnings, refusal } = verdictOn(inOrder(manifests).map(printable), grants);

  if (pulumi.runtime.isDryRun() && process.env[reportVariable]) {
    for (const finding of findings) void pulumi.log.warn(lineOf(finding, finding.message));
    return;
  }
  for (const warning of warnings) void pulumi.log.warn(warning);
  if (refusal) throw new PolicyRefusal(refusal);
}

function refuse(problems: Problem[]): void {
  if (problems.length > 0) throw new SettingsError(problems);
}

/** An inline program of the Automation API, and a component in a plugin, are told no root. */
export function root(): string {
  return isAbsolute(pulumi.getRootDirectory()) ? pulumi.getRootDirectory() : ".";
}

function stackFile(): string {
  return stackFileAt(root(), pulumi.getStack());
}

function runConfiguration(): Configuration {
  const [organization, project] = [pulumi.getOrganization(), pulumi.getProject()];
  // A state of one's own has this stand-in for an organization.
  const stack = organization === "organization" ? pulumi.getStack() : `${organization}/${pulumi.getStack()}`;
  let inFile: Entries | undefined;
  let table: string | undefined;
  const written = (key: string): unknown => {
    inFile ??= configIn(stackFile());
    return inFile[key] ?? inFile[key.replace(`${project}:`, "")];
  };
  return {
    stack,
    values: pulumi.runtime.allConfig(),
    // The SDK exports it, and leaves it out of its types.
    holdsSecret: (pulumi.runtime as unknown as { isConfigSecret: (key: string) => boolean }).isConfigSecret,
    written,
    isProjects: (key) =>
      written(key) === undefined &&
      key.replace(`${product}:`, "") in (unlessUnreadable(() => projectAt(root()))?.settings.value ?? {}),
    shown(key) {
      table ??= configTable(stack);
      return structureOf(rowOf(table, key) ?? "");
    },
  };
}

function configIn(path: string): Entries {
  const config = existsSync(path) && unlessUnreadable(() => SettingsFile.at(path).root.config);
  return isMap(config) ? config : {};
}

function configTable(stack: string): string {
  const options = { cwd: root(), encoding: "utf8", maxBuffer: 2 ** 24, timeout: 120_000 } as const;
  const { status, stdout } = spawnSync("pulumi", ["config", ...configFlags(stack)], options);
  return status === 0 ? stdout : "";
}
