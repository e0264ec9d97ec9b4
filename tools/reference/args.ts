// components/args.ts: the schemas as named interfaces. A type that is inferred from a schema shows no help in an editor.
import { z } from "zod";
import { stackSchema } from "../../components/compute-stack/schema";
import { releaseOf } from "../../lib/settings/site";
import { partSchemas, pascalCase } from "./components";
import type { Schema } from "./json-schema";

const heading = `// The components' arguments. \`npm run reference\` writes this file from their schemas.
import type { Input } from "@pulumi/pulumi";
`;

/** Only a program may give these as Inputs, so the schema of a stack file does not say so. */
const lateAddress = ["cluster.context", "cluster.kubeconfig"];

/** For the sections that stand in many places, by their keys. */
const commonNames: Partial<Record<string, string>> = {
  "secret,key": "SecretReference",
  "configMap,key": "ConfigMapReference",
  "name,kind,group": "IssuerReference",
  "key,operator,value,effect": "Toleration",
  "requests,limits": "Resources",
  "cpu,memory": "Amounts",
};

export function argumentTypes(): string {
  const interfaces = new Interfaces();
  // A program does not choose its own grants.
  const stack = z.object(stackSchema(releaseOf({})).shape).omit({ grants: true });
  for (const [component, schema] of [["ComputeStack", stack] as const, ...partSchemas()]) {
    interfaces.addComponent(component, jsonSchemaOf(schema));
  }
  return [heading, ...interfaces.declarations].join("\n");
}

function jsonSchemaOf(schema: z.ZodType): Schema {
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
  /** In a pool, any key may be left to the fleet, or be null to take the fleet's value away. */
  partial: boolean;
}

class Interfaces {
  readonly declarations: string[] = [];
  private readonly namesByBody = new Map<string, string>();
  /** By path. A part's argument means what the stack's setting means, unless it says otherwise. */
  private readonly descriptions = new Map<string, string>();

  addComponent(component: string, schema: Schema): void {
    const body = this.bodyOf(schema, { component, keys: [], partial: false });
    this.declarations.push(`/** The arguments of ${component}. */\nexport interface ${component}Args ${body}\n`);
  }

  private typeOf(schema: Schema, place: Place): string {
    const { type, anyOf, items, additionalProperties: values } = schema;
    if (schema.format === "input" || lateAddress.includes(place.keys.join("."))) return "Input<string>";
    if (schema.enum) return schema.enum.map((choice) => JSON.stringify(choice)).join(" | ");
    if (anyOf) {
      const forms = new Set(anyOf.map((form) => this.typeOf(form, place)));
      if (forms.has("Input<string>")) forms.delete("string");
      return [...forms].join(" | ");
    }
    if (type === "array") {
      const item = this.typeOf(items as Schema, { ...place, partial: false });
      return item.includes(" | ") ? `(${item})[]` : `${item}[]`;
    }
    if (typeof values === "object") {
      // An option of a config file that is undefined is left out, and so is anything in a pool.
      const isOption = values.anyOf?.some((form) => form.type === "array");
      return `Record<string, ${this.typeOf(values, place)}${place.partial ? " | null | undefined" : isOption ? " | undefined" : ""}>`;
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
    const taken = new Set(this.namesByBody.values());
    const stem = place.keys.map(pascalCase).join("");
    const keys = Object.keys(schema.properties ?? {});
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
    this.declarations.push(`export interface ${name} ${body}\n`);
    return name;
  }

  private bodyOf({ properties = {}, required = [] }: Schema, place: Place): string {
    const fields = Object.entries(properties as Record<string, Schema>).map(([key, field]) => {
      const keys = [...place.keys, key];
      const type = this.typeOf(field, { ...place, keys, partial: place.partial || keys[0] === "pools" });
      const mark = required.includes(key) && !place.partial ? "" : "?";
      return `  /** ${this.helpFor(field, keys)} */\n  ${key}${mark}: ${type}${place.partial ? " | null" : ""};\n`;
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
