import { z } from "zod";
import { stackSchema } from "../../components/compute-stack/schema";
import { product } from "../../lib/labels";
import { releaseOf } from "../../lib/settings/site";

export type Schema = z.core.JSONSchema.JSONSchema;

/** What `pulumi config set --secret` leaves in a stack file. */
const encrypted: Schema = {
  type: "object",
  properties: { secure: { type: "string" } },
  required: ["secure"],
  additionalProperties: false,
};

/** The settings as an operator writes them. With `ref`, a part that recurs stands once. */
export function settingsSchema(reused: "inline" | "ref"): Schema {
  return z.toJSONSchema(stackSchema(releaseOf({})), {
    io: "input",
    target: "draft-7",
    reused,
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      // zod leaves out the default of a value that it converts, such as a number that may be quoted.
      if (zodSchema instanceof z.ZodDefault) jsonSchema.default = zodSchema.def.defaultValue;
      // Where a program may pass an Output, a stack file may hold an encrypted value.
      if (zodSchema instanceof z.ZodCustom) Object.assign(jsonSchema, encrypted);
      // Not every editor's regular expressions know Unicode classes, and the program checks these anyway.
      jsonSchema.allOf &&= jsonSchema.allOf.filter(({ pattern }) => !pattern?.includes("\\P{"));
    },
  });
}

/** For an editor: a whole Pulumi.<stack>.yaml. Other projects' keys, such as a provider's, pass unchecked. */
export function stackFileSchema(): Schema {
  const { properties = {}, required = [], $schema, definitions } = settingsSchema("ref");
  const qualify = (key: string): string => `${product}:${key}`;
  const config: Schema = {
    type: "object",
    properties: Object.fromEntries(Object.entries(properties).map(([key, schema]) => [qualify(key), schema])),
    required: required.map(qualify),
    patternProperties: { [`^(?!${product}:)`]: {} },
    additionalProperties: false,
  };
  return { $schema, title: `A stack of ${product}`, type: "object", properties: { config }, definitions };
}
