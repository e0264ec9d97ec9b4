import type { Output } from "@pulumi/pulumi";
import { z } from "zod";
import { objectName, section, text } from "./fields";
import { isOutput, type Late } from "./late";
import { SettingsError, wrongType } from "./problems";

export const dataKey = text(/^(?!\.\.)(?!\.$)[\w.-]{1,253}$/, 'a key of letters, digits and "_.-"');

export const secretRef = section({
  secret: objectName.describe(
    "The name of a Secret in the stack's namespace. The Pulumi program never reads its values.",
  ),
  key: dataKey.describe("The key that holds the value, in the named Secret or ConfigMap."),
});

export const configMapRef = section({
  configMap: objectName.describe("The name of a ConfigMap in the stack's namespace."),
  key: dataKey.describe("The key that holds the value, in the named Secret or ConfigMap."),
});

export type SecretRef = z.output<typeof secretRef>;
export type ConfigMapRef = z.output<typeof configMapRef>;

/** A reference to a Kubernetes Secret, or the value itself, which is then handled as a Pulumi secret. */
export type Credential = SecretRef | Late;

export function isLate(value: Late | SecretRef | ConfigMapRef): value is Late {
  return typeof value === "string" || isOutput(value);
}

/** An Output, to be checked as `format` once it is known. `what` stands in for its path, which is gone by then. */
export function outputOf(format: z.ZodType<string>, what: string): z.ZodType<Output<string>, Output<string>> {
  const check = (value: string): string => {
    const { data, error } = format.safeParse(value);
    if (error) throw new SettingsError(error.issues.map(({ message }) => ({ path: what.split("."), message })));
    return data;
  };
  return z
    .custom<Output<string>>()
    .superRefine((value, context) => {
      if (!isOutput(value)) context.addIssue({ code: "invalid_type", expected: "custom", continue: false });
    })
    .transform((value) => value.apply(check));
}

const title = "credential";

export function credential(format: z.ZodType<string, string>, what: string): z.ZodType<Credential, Credential> {
  return z
    .union([outputOf(format, what), format, secretRef], {
      error: ({ input }) =>
        wrongType(input, "{ secret: NAME, key: KEY }, or text set with `pulumi config set --secret --path`"),
    })
    .meta({ title });
}

/** Whether the setting at `path` below a schema is a credential. */
export function isCredentialAt(schema: z.core.$ZodType | undefined, path: string[]): boolean {
  const [key, ...rest] = path;
  if (schema && key === undefined && z.globalRegistry.get(schema)?.title === title) return true;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault)
    return isCredentialAt(schema.def.innerType, path);
  if (schema instanceof z.ZodLazy) return isCredentialAt(schema._zod.innerType, path);
  if (schema instanceof z.ZodPipe) return [schema.in, schema.out].some((side) => isCredentialAt(side, path));
  if (schema instanceof z.ZodUnion) return schema.options.some((form) => isCredentialAt(form, path));
  if (key === undefined) return false;
  if (schema instanceof z.ZodRecord) return isCredentialAt(schema.valueType, rest);
  return (
    schema instanceof z.ZodObject && isCredentialAt(new Map(Object.entries<z.ZodType>(schema.shape)).get(key), rest)
  );
}

/** How a pod's messages name the place that a credential comes from. */
export function origin(source: Credential): string {
  return isLate(source) ? "the stack's configuration" : `key "${source.key}" of Secret ${source.secret}`;
}
