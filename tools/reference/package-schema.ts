// plugin/schema.json: what Pulumi generates SDKs from. Its own analyser of TypeScript takes no unions.
import { isDeepStrictEqual } from "node:util";
import type { CinderBackend } from "../../components/ceph-secrets";
import { product } from "../../lib/labels";
import { issuerRef, signers } from "../../lib/settings/signers";
import { description, license } from "../../package.json";
import { unset } from "../../plugin/unset";
import { jsonSchemaOf, lateAddress, stackArguments, unquoted } from "./args";
import { pascalCase } from "./components";
import type { Schema } from "./json-schema";

/** A type where it is used. What is not `plain` may be an Output. */
export interface TypeSpec {
  type?: string;
  $ref?: string;
  items?: TypeSpec;
  additionalProperties?: TypeSpec;
  oneOf?: TypeSpec[];
  plain?: boolean;
}

export type Properties = Record<string, TypeSpec & { description?: string; secret?: boolean }>;

export interface NamedType {
  type: string;
  properties?: Properties;
  required?: string[];
  enum?: { name: string; value: string }[];
}

interface Component {
  isComponent: true;
  description: string;
  inputProperties: Properties;
  properties: Properties;
  required: string[];
}

export interface PackageSchema {
  [metadata: string]: unknown;
  types: Record<string, NamedType>;
  resources: Record<string, Component>;
}

/** Names that the path would not give, or not well: of a section by its keys, and of a choice by its values. */
const names: Partial<Record<string, string>> = {
  "secret,key": "SecretReference",
  "configMap,key,secret": "KeyReference",
  "name,kind,group": "IssuerReference",
  "key,operator,value,effect": "Toleration",
  "Equal,Exists": "TolerationOperator",
  "NoSchedule,PreferNoSchedule,NoExecute": "TolerationEffect",
  "requests,limits": "Resources",
  "cpu,memory": "Amounts",
  "generation,step,from": "Rotation",
  "trust,sign,done": "RotationStep",
  own: "OwnIssuer",
};

export function packageSchema(): PackageSchema {
  const types = new Types();
  const inputProperties = types.propertiesOf([jsonSchemaOf(stackArguments().extend({ unset }))], []);
  const computeStack: Component = {
    isComponent: true,
    description: "The whole compute plane: the checks, every component in its order, then the rollout.",
    inputProperties,
    properties: outputsOf(types),
    required: ["cinder"],
  };
  return {
    name: product,
    displayName: "OpenStack hypervisors on Kubernetes",
    description,
    license,
    keywords: ["kind/component", "category/infrastructure", "openstack", "kubernetes"],
    // Otherwise the SDKs are named after the owner of whichever repository the package was added from.
    language: {
      go: { importBasePath: `${product}/sdk/go/openstackcompute`, respectSchemaVersion: true },
      python: { packageName: "pulumi_openstack_compute", respectSchemaVersion: true },
    },
    resources: { [`${product}:index:ComputeStack`]: computeStack },
    types: types.declared,
  };
}

function outputsOf(types: Types): Properties {
  const record = (name: string, properties: Properties): TypeSpec =>
    types.declare(name, { type: "object", properties, required: Object.keys(properties) });
  const text = (help?: string): Properties[string] => ({ type: "string", description: help });
  const backend: Record<keyof CinderBackend, Properties[string]> = {
    rbd_user: text("The Ceph user."),
    rbd_secret_uuid: text("The UUID by which libvirt knows that user's key."),
  };
  const issuer = record(
    "Issuer",
    Object.fromEntries(Object.entries(issuerRef.shape).map(([key, field]) => [key, text(field.description)])),
  );
  const { api, vnc } = signers.shape;
  return {
    cinder: {
      type: "object",
      additionalProperties: record("CinderBackend", backend),
      description: "What to tell Cinder, for each entry of `ceph`.",
    },
    issuers: {
      ...record("Signers", {
        api: { ...issuer, description: api.description },
        vnc: { ...issuer, description: vnc.description },
      }),
      description: "Absent in a stack without hypervisors. The console proxy needs a client certificate from `vnc`.",
    },
  };
}

/** The keys that lead to a setting. One that leads to an entry of a map or a list stands in the singular. */
type Path = string[];

class Types {
  readonly declared: Record<string, NamedType> = {};

  /**
   * Sections that exclude each other become one, and no key is required, since an included file or the fleet may
   * give it. So pools have the fleet's types. The component still refuses a mixture and a missing key.
   */
  propertiesOf(sections: Schema[], path: Path): Properties {
    const fields = sections.flatMap(({ properties = {} }) => Object.entries(properties as Record<string, Schema>));
    const isRequired = (key: string): boolean => sections.every(({ required }) => required?.includes(key));
    return Object.fromEntries(
      fields.map(([key, field]) => {
        const secret = holdsCredentials(field) || undefined;
        return [key, { ...this.typeOf(field, [...path, key]), description: helpFor(field, isRequired(key)), secret }];
      }),
    );
  }

  /** Types that are alike are one, under the name that it was first given. */
  declare(name: string, type: NamedType): TypeSpec {
    const known = Object.entries(this.declared).find(([, other]) => isDeepStrictEqual(type, other));
    const token = known?.[0] ?? `${product}:index:${name}`;
    if (!known && token in this.declared) throw new Error(`Two types would be named ${name}; give one its own name.`);
    this.declared[token] ??= type;
    return { $ref: `#/types/${token}` };
  }

  private typeOf(schema: Schema, path: Path): TypeSpec {
    const forms = formsOf(schema);
    const isLate = forms.some(({ format }) => format === "input") || lateAddress.includes(path.join("."));
    const sections = forms.filter(({ properties }) => properties);
    const others = forms.filter(({ properties, format }) => !properties && format !== "input");
    const kinds = [...new Map(others.map((form) => [form.type, form])).values()];
    // The value of an option in a config file. Only the option knows its type.
    if (kinds.length > 2) return { $ref: "pulumi.json#/Any", plain: true };
    const oneOf = [
      ...kinds.map((form) => (isLate ? { type: "string" } : { ...this.formOf(form, path), plain: true })),
      ...(sections.length > 0 ? [{ ...this.sectionOf(sections, path), plain: true }] : []),
    ];
    const [only, second] = oneOf;
    if (!only) throw new Error(`${path.join(".")} has a schema with no type in a package.`);
    return second ? { oneOf, plain: !isLate || undefined } : only;
  }

  private formOf({ type, enum: choices, items, additionalProperties }: Schema, path: Path): TypeSpec {
    if (choices) return this.choiceOf(choices.map(String), path);
    const entry = [...path.slice(0, -1), singular(path.at(-1) ?? "")];
    if (type === "array") return { type, items: this.typeOf(items as Schema, entry) };
    if (type !== "object") return { type: String(type) };
    const values = this.typeOf(additionalProperties as Schema, entry);
    // For plain sections in a plain map, Pulumi's Go generator names a type that it does not write.
    return { type, additionalProperties: values.$ref?.startsWith("#") ? { $ref: values.$ref } : values };
  }

  private sectionOf(sections: Schema[], path: Path): TypeSpec {
    const properties = this.propertiesOf(sections, path);
    return this.declare(nameOf(Object.keys(properties), path), { type: "object", properties });
  }

  private choiceOf(values: string[], path: Path): TypeSpec {
    const members = values.map((value) => ({ name: pascalCase(value.replace(/^(\d+)\./, "v$1_")), value }));
    return this.declare(nameOf(values, path), { type: "string", enum: members });
  }
}

function formsOf(schema: Schema): Schema[] {
  const [, , titled] = unquoted.find(([title]) => title.test(schema.title ?? "")) ?? [];
  return (
    titled?.map((type) => ({ type })) ??
    schema.anyOf?.flatMap(formsOf) ??
    [schema.type].flat().map((type) => ({ ...schema, type }))
  );
}

function holdsCredentials({ title, additionalProperties: values }: Schema): boolean {
  return title === "credential" || (typeof values === "object" && holdsCredentials(values));
}

function nameOf(members: string[], path: Path): string {
  return names[members.join()] ?? path.map(pascalCase).join("");
}

function singular(key: string): string {
  return key.replace(/(?<=alias)es$|s$/, "");
}

/** A default is only described. As the schema's `default`, an SDK would send it, over an included file's value. */
function helpFor({ description: text = "", default: value = {} }: Schema, isRequired: boolean): string {
  const shown = JSON.stringify(value);
  if (isRequired) return `${text} Required.`;
  return ["{}", "[]"].includes(shown) ? text : `${text} Default: \`${shown}\`.`;
}
