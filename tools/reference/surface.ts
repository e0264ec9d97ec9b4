// Every name that users may have stored in a stack file or a grants file.
import { join } from "node:path";
import { z } from "zod";
import { grantsFile } from "../../policies/grants/schema";
import { policies } from "../../policies/rules";
import { checkout } from "../scratch-project";
import { type Schema, settingsSchema } from "./json-schema";

export const surfaceFile = join(checkout, "tests/released/surface.txt");

export function surface(): string[] {
  const lines = [
    ...keysOf(settingsSchema("inline")).map((key) => `setting ${key}`),
    ...keysOf(z.toJSONSchema(grantsFile, { io: "output" })).map((key) => `grants ${key}`),
    ...policies.map(({ name }) => `policy ${name}`),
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
