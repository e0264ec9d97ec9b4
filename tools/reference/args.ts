// components/args.ts: the schemas as named interfaces. A type that is inferred from a schema shows no help in an editor.
import { z } from "zod";
import { stackSchema } from "../../components/compute-stack/schema";
import { releaseOf } from "../../lib/settings/site";
import { partSchemas, pascalCase } from "./components";
import type { Schema } from "./json-schema";

const heading = `// The components' arguments. \`npm run reference\` writes this file from their schemas.
import type { Input, OutputInstance } from "@pulumi/pulumi";

/** In a pool, any key may be left to the fleet, or be null to take the fleet's value away. */
export type InPool<T> = T extends string | number | boolean | unknown[] | Promise<unknown> | OutputInstance<unknown>
  ? T
  : { [Key in keyof T]?: InPool<T[Key]> | null };
`;

/** By their titles, the settings that a stack file may also quote. A program has no need to. */
export const unquoted: [title: RegExp, inTypeScript: string, inJson: Schema["type"][]][] = [
  [/^true or false$/, "boolean", ["boolean"]],
  [/^whole number .* or a share /, "number | `${number}%`", ["integer", "string"]],
  [/^whole number from /, "number", ["integer"]],
  [/^number from /, "number", ["number"]],
];

/** Only a program may give these as Inputs, so the schema of a stack file does not say so. */
export const lateAddress = ["cluster.context", "cluster.kubeconfig"];

/** For the sections that stand in many places, by their keys. */
const commonNames: Partial<Record<string, string>> = {
  "secret,key": "SecretReference",
  "configMap,key": "ConfigMapReference",
  "name,kind,group": "IssuerReference",
  "key,operator,value,effect": "Toleration",
  "requests,limits": "Resources",
  "cpu,memory": "Amounts",
};

export function stackArguments(): z.ZodObject {
  const { shape } = stackSchema(releaseOf({}));
  const cluster = shape.cluster
    .optional()
    .describe(`${shape.cluster.description ?? ""} By default, the cluster of the component's Kubernetes provider.`);
  // A program does not choose its own grants.
  return z.object({ ...shape, cluster }).omit({ grants: true });
}

export function argumentTypes(): string {
  const interfaces = new Interfaces();
  for (const [component, schema] of [["ComputeStack", stackArguments()] as const, ...partSchemas()]) {
    interfaces.addComponent(component, jsonSchemaOf(schema));
  }
  return [heading, ...interfaces.declarations].join("\n");
}

export function jsonSchemaOf(schema: z.ZodType): Schema {
  return z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      if (zodSchema instanceof z.ZodDefault) jsonSchema.default = zodSchema.def.defaultValue;
      if (zodSchema instanceof z.ZodCustom) jsonSchema.format = "input";
    },
  });
}

interface Place {
  component: string;
  keys: string[];
}

class Interfaces {
  readonly declarations: string[] = [];
  private readonly namesByBody = new Map<string, string>();
  private readonly namesByPath = new Map<string, string>();
  /** By path. A part's argument means what the stack's setting means, unless it says otherwise. */
  private readonly descriptions = new Map<string, string>();

  addComponent(component: string, schema: Schema): void {
    const body = this.bodyOf(schema, { component, keys: [] });
    this.declarations.push(`/** The arguments of ${component}. */\nexport interface ${component}Args ${body}\n`);
  }

  private typeOf(schema: Schema, place: Place): string {
    const { type, anyOf, items, additionalProperties: values } = schema;
    if (schema.format === "input" || lateAddress.includes(place.keys.join("."))) return "Input<string>";
    const [, plain] = unquoted.find(([title]) => title.test(schema.title ?? "")) ?? [];
    if (plain) return plain;
    if (schema.enum) return schema.enum.map((choice) => JSON.stringify(choice)).join(" | ");
    if (anyOf) {
      const forms = new Set(anyOf.map((form) => this.typeOf(form, place)));
      if (forms.has("Input<string>")) forms.delete("string");
      return [...forms].join(" | ");
    }
    if (type === "array") {
      const item = this.typeOf(items as Schema, place);
      return item.includes(" | ") ? `(${item})[]` : `${item}[]`;
    }
    if (typeof values === "object") {
      if (place.keys.join() === "pools")
        return `Record<string, InPool<${this.typeOf(values, place)}> | null | undefined>`;
      // An option of a config file that is undefined is left out.
      const isOption = values.anyOf?.some((form) => form.type === "array");
      return `Record<string, ${this.typeOf(values, place)}${isOption ? " | undefined" : ""}>`;
    }
    if (type === "object") return this.nameOf(schema, place);
    if (!type) throw new Error(`${place.keys.join(".")} has a schema with no TypeScript type.`);
    return [type].flat().join(" | ");
  }

  /** Sections that are alike share an interface, which is named after the place where it was first met. */
  private nameOf(schema: Schema, place: Place): string {
    const body = this.bodyOf(schema, place);
    const known = this.namesByBody.get(body);
    if (known) return known;
    const keys = Object.keys(schema.properties ?? {});
    // What a pool has of a section that it cannot set whole.
    const whole = place.keys[0] === "pools" && this.namesByPath.get(place.keys.slice(1).join("."));
    if (whole) return `Pick<${whole}, ${keys.map((key) => `"${key}"`).join(" | ")}>`;
    const taken = new Set(this.namesByBody.values());
    const stem = place.keys.map(pascalCase).join("");
    const prefix = place.component === "ComputeStack" ? "" : place.component;
    // The second form of a union is told from the first by its first key.
    const candidates = [
      commonNames[keys.join()],
      `${prefix}${stem}Settings`,
      `${prefix}${stem}${pascalCase(keys[0] ?? "")}Settings`,
    ];
    const name = candidates.find((one) => one && !taken.has(one));
    if (!name) throw new Error(`${place.keys.join(".")} needs a name of its own.`);
    this.namesByBody.set(body, name);
    if (!prefix) this.namesByPath.set(place.keys.join("."), name);
    this.declarations.push(`export interface ${name} ${body}\n`);
    return name;
  }

  private bodyOf({ properties = {}, required = [] }: Schema, place: Place): string {
    const fields = Object.entries(properties as Record<string, Schema>).map(([key, field]) => {
      const keys = [...place.keys, key];
      const type = this.typeOf(field, { ...place, keys });
      const mark = required.includes(key) ? "" : "?";
      return `  /** ${this.helpFor(field, keys)} */\n  ${key}${mark}: ${type};\n`;
    });
    return `{\n${fields.join("")}}`;
  }

  private helpFor({ description, default: value = {} }: Schema, keys: string[]): string {
    const path = keys.join(".");
    const text = description ?? this.descriptions.get(path);
    if (!text) throw new Error(`${path} has no description; give its schema one with .describe().`);
    if (!this.descriptions.has(path)) this.descriptions.set(path, text);
    const shown = JSON.stringify(value);
    return (["{}", "[]"].includes(shown) ? text : `${text} Default: \`${shown}\`.`).replaceAll("*/", "*\\/");
  }
}
