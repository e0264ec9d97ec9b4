// Every name that users may have written into a program, a stack file, a grants file or a script.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import ts from "typescript";
import { z } from "zod";
import { grantsFile } from "../../policies/grants/schema";
import { policies } from "../../policies/rules";
import { checkout } from "../scratch-project";
import { partSchemas } from "./components";
import { jsonKeys } from "./json-keys";
import { type Schema, settingsSchema } from "./json-schema";
import { programOf } from "./program";

export const surfaceFile = join(checkout, "tests/released/surface.txt");

export function surface(): string[] {
  const settings = keysOf(settingsSchema("inline"));
  const commands = inHelp(/(?<=^ {2})(?!help)\w+/gm);
  const lines = [
    ...exportsOf("export", "components/index.ts"),
    ...exportsOf("output", "index.ts"),
    ...settings.map((key) => `setting ${key}`),
    ...componentArguments(settings),
    ...keysOf(z.toJSONSchema(grantsFile, { io: "output" })).map((key) => `grants ${key}`),
    ...policies.map(({ name }) => `policy ${name}`),
    ...commands.flatMap(flagsOf),
    ...jsonKeys(commands),
  ];
  return [...new Set(lines)].sort();
}

/** The names that a file exports, and the public fields of its classes. */
function exportsOf(kind: string, file: string): string[] {
  const path = join(checkout, file);
  const program = programOf([path]);
  const checker = program.getTypeChecker();
  const source = program.getSourceFile(path);
  const module = source && checker.getSymbolAtLocation(source);
  return (module ? checker.getExportsOfModule(module) : []).flatMap((symbol) => {
    const type = checker.getDeclaredTypeOfSymbol(symbol);
    const fields = (type.isClass() ? type.getProperties() : []).filter(isPublicField);
    return [symbol.name, ...fields.map(({ name }) => `${symbol.name}.${name}`)].map((name) => `${kind} ${name}`);
  });
}

function isPublicField(member: ts.Symbol): boolean {
  const { valueDeclaration } = member;
  const isInternal = member.getJsDocTags().some(({ name }) => name === "internal");
  return valueDeclaration !== undefined && ts.isPropertyDeclaration(valueDeclaration) && !isInternal;
}

/** Each component's arguments, and whatever is below them that is no setting. */
function componentArguments(settings: string[]): string[] {
  return partSchemas().flatMap(([component, schema]) =>
    keysOf(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }))
      .filter((key) => /^\w+$/.test(key) || !settings.includes(key))
      .map((key) => `argument ${component} ${key}`),
  );
}

/** Each key's path, and each of its choices. */
function keysOf(schema: Schema, path = ""): string[] {
  const { properties = {}, additionalProperties, items, anyOf = [] } = schema;
  const below = (child: unknown, step: string): string[] =>
    typeof child === "object" ? keysOf(child as Schema, path + step) : [];
  return [
    ...(path ? [path] : []),
    ...(schema.enum ?? []).map((choice) => `${path}=${String(choice)}`),
    ...Object.entries(properties).flatMap(([key, child]) => below(child, path ? `.${key}` : key)),
    ...below(additionalProperties, ".NAME"),
    ...below(items, "[]"),
    ...anyOf.flatMap((form) => below(form, "")),
  ];
}

function flagsOf(command: string): string[] {
  const flags = inHelp(/(?<=^ {2})--[\w-]+/gm, command);
  return [`computectl ${command}`, ...flags.map((flag) => `computectl ${command} ${flag}`)];
}

function inHelp(pattern: RegExp, ...command: string[]): string[] {
  const help = execFileSync(process.execPath, [join(checkout, "cli/computectl.js"), ...command, "--help"]);
  return String(help).match(pattern) ?? [];
}
