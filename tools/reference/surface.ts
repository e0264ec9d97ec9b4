// Every name that users may have stored in a stack file, a grants file or a program in another language.
import { join } from "node:path";
import { z } from "zod";
import { grantsFile } from "../../policies/grants/schema";
import { policies } from "../../policies/rules";
import { checkout } from "../scratch-project";
import { type Schema, settingsSchema } from "./json-schema";
import { type PackageSchema, packageSchema, type Properties, type TypeSpec } from "./package-schema";

export const surfaceFile = join(checkout, "tests/released/surface.txt");

export function surface(): string[] {
  const lines = [
    ...keysOf(settingsSchema("inline")).map((key) => `setting ${key}`),
    ...keysOf(z.toJSONSchema(grantsFile, { io: "output" })).map((key) => `grants ${key}`),
    ...policies.map(({ name }) => `policy ${name}`),
    ...namesIn(packageSchema()).map((name) => `package ${name}`),
  ];
  return [...new Set(lines)].sort();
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

/** Each property with its type, and each choice: a program that is compiled against an SDK depends on them all. */
function namesIn({ resources, types }: PackageSchema): string[] {
  const short = (token: string): string => token.replace(/.*[:/]/, "");
  const spelt = ({ type, $ref, items, additionalProperties: values, oneOf }: TypeSpec): string => {
    if (items) return `${spelt(items)}[]`;
    if (values) return `map<${spelt(values)}>`;
    return oneOf?.map(spelt).join("|") ?? type ?? short($ref ?? "");
  };
  const listed = (owner: string, properties: Properties = {}): string[] =>
    Object.entries(properties).map(([key, type]) => `${owner}.${key}: ${spelt(type)}`);
  return [
    ...Object.entries(resources).flatMap(([token, { inputProperties, properties }]) => [
      ...listed(`${short(token)}Args`, inputProperties),
      ...listed(short(token), properties),
    ]),
    ...Object.entries(types).flatMap(([token, { properties, enum: choices = [] }]) => [
      ...listed(short(token), properties),
      ...choices.map(({ name, value }) => `${short(token)}.${name}=${value}`),
    ]),
  ];
}
