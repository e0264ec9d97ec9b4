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

/**
 * For an editor: a whole Pulumi.<stack>.yaml, or a file that one includes. Other projects' keys, such as a
 * provider's, pass unchecked.
 */
export function stackFileSchema(): Schema {
  const { properties = {}, $schema, definitions = {} } = asLayer(settingsSchema("ref"));
  const config: Schema = {
    type: "object",
    properties: mapEntries(properties, ([key]) => [`${product}:${key}`, { $ref: `#/properties/${key}` }]),
    patternProperties: { [`^(?!${product}:)`]: {} },
    additionalProperties: false,
  };
  return {
    $schema,
    title: `A stack of ${product}`,
    type: "object",
    properties: { config, ...properties },
    definitions: mapEntries(definitions as Record<string, Schema>, ([name, schema]) => [name, asLayer(schema)]),
  };
}

/** An editor sees one layer. There, any key may be left to another layer, or be null to take its value away. */
function asLayer(schema: Schema): Schema {
  const { properties, additionalProperties: values, anyOf } = schema;
  const orNull = ({ description, ...field }: Schema): Schema => ({
    description,
    anyOf: [asLayer(field), { type: "null" }],
  });
  return {
    ...schema,
    required: undefined,
    anyOf: anyOf?.map(asLayer),
    properties: properties && mapEntries(properties, ([key, field]) => [key, orNull(field as Schema)]),
    additionalProperties: typeof values === "object" ? orNull(values) : values,
  };
}

function mapEntries<T>(
  map: Record<string, T>,
  convert: (entry: [string, T]) => [string, Schema],
): Record<string, Schema> {
  return Object.fromEntries(Object.entries(map).map(convert));
}
