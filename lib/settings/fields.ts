import ipaddr from "ipaddr.js";
import { z } from "zod";
import { isOutput } from "./late";
import { wrongType } from "./problems";

export type WithDefault<T> = z.ZodDefault<z.ZodType<T, T>>;

/** A group of settings that refuses any other key. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: ({ code }) => (code === "unrecognized_keys" ? Object.keys(shape).join(", ") : undefined),
  });
}

/** Entries by name. Their number is checked first, so that an oversized map is refused at once. */
export function mapOf<Value extends z.ZodType>(
  key: z.ZodString,
  value: Value,
  limit = 64,
): z.ZodType<Record<string, z.output<Value>>, Record<string, z.input<Value>>> {
  const isSmall = (input: unknown): boolean => Object.keys(input ?? {}).length <= limit || typeof input !== "object";
  return z.preprocess(
    (input: Record<string, z.input<Value>>, context) => {
      if (!isSmall(input)) context.addIssue(`has more than ${limit} entries; merge or remove some`);
      if (isOutput(input)) context.addIssue({ code: "custom", input });
      return input;
    },
    z.record(key, value),
  );
}

export function listOf<Item extends z.ZodType>(item: Item, limit = 64): z.ZodArray<Item> {
  return z.array(item).max(limit, `has more than ${limit} items; remove some`);
}

// Pulumi and YAML both retype scalars, so a number or a switch is as good quoted as bare.
function numeric(expected: string, isValid: (value: number) => boolean): z.ZodType<number, number | string> {
  const quoted = z.string().regex(/^\s*\+?(0|[1-9]\d*)(\.\d+)?\s*$/, `must be ${expected}`);
  return z
    .union([z.number(), quoted], { error: ({ input }) => wrongType(input, expected) })
    .transform(Number)
    .refine(isValid, `must be ${expected}`)
    .meta({ title: expected.replace(/^a /, "") });
}

export function integer(least: number, most: number): z.ZodType<number, number | string> {
  return numeric(
    `a whole number from ${least} to ${most}`,
    (value) => Number.isInteger(value) && value >= least && value <= most,
  );
}

const takenPorts: Record<number, string> = { 10250: "the kubelet", 16514: "libvirtd" };

/** A port on a node's own network. */
export const nodePort = integer(1024, 65535).superRefine((port, context) => {
  if (takenPorts[port]) context.addIssue(`is where ${takenPorts[port]} listens; use another port`);
});

export function decimal(least: number, most: number): z.ZodType<number, number | string> {
  return numeric(`a number from ${least} to ${most}`, (value) => value >= least && value <= most);
}

export const toggle = z
  .union([z.boolean(), z.stringbool({ truthy: ["true"], falsy: ["false"], error: "must be true or false" })], {
    error: ({ input }) => wrongType(input, "true or false"),
  })
  .meta({ title: "true or false" });

export function text(pattern: RegExp, expected: string): z.ZodString {
  return z.string().regex(pattern, { error: `must be ${expected}`, abort: true });
}

const dnsLabel = "[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?";
const dnsName = `(?=[^/]{1,253}(/|$))${dnsLabel}(\\.${dnsLabel})*`;
const labelPart = "[A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?";

export const shortName = text(
  /^[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?$/,
  'a name of up to 40 lower-case letters, digits and inner "-"',
);
export const entryName = text(/^[A-Za-z0-9][\w-]{0,39}$/, 'a name of up to 40 letters, digits, "_" and "-"');
export const namespaceName = text(
  new RegExp(`^${dnsLabel}$`),
  'a name of up to 63 lower-case letters, digits and inner "-"',
);
export const objectName = text(
  new RegExp(`^${dnsName}$`),
  'a Kubernetes name: lower-case letters, digits, "-" and "."',
);
export const labelKey = text(new RegExp(`^(${dnsName}/)?${labelPart}$`), "a label's key, such as example.com/role");
export const labelValue = text(
  new RegExp(`^(${labelPart})?$`),
  'a label\'s value: up to 63 letters, digits and inner "_.-"',
);
export const interfaceName = text(/^\w[\w.-]{0,14}$/, "an interface's name, as `ip link` shows it");

export const absolutePath = text(
  /^(?=.{2,1024}$)(\/(?!\.\.?(\/|$))[\w.@+=,-]+)+$/,
  'an absolute path of letters, digits and "._@+=,-", with no "..", and no "/" at its end',
);

export const nodeSelector = mapOf(labelKey, labelValue).refine(
  (labels) => Object.keys(labels).length > 0,
  "is empty, which would select every node; name at least one label",
);

// ipaddr.js alone would also take forms such as 10.1 and 010.0.0.1, which the daemons read differently.
const isAddress = (value: string): boolean => z.regexes.ipv4.test(value) || ipaddr.IPv6.isValid(value);

export const address = z
  .string()
  .refine((value) => isAddress(value) && !value.includes("%"), {
    error: "must be an IP address, such as 192.0.2.10 or 2001:db8::10",
    abort: true,
  })
  .overwrite((value) => (ipaddr.isValid(value) ? ipaddr.parse(value).toString() : value));

export const cidr = z
  .string()
  .refine((value) => /^[^%]+\/(0|[1-9]\d*)$/.test(value) && ipaddr.isValidCIDR(value) && isAddress(hostPart(value)), {
    error: "must be an address with a prefix length, such as 192.0.2.0/24 or 2001:db8::/64",
    abort: true,
  })
  .overwrite((value) => (ipaddr.isValidCIDR(value) ? ipaddr.parseCIDR(value).toString() : value));

export function hostPart(addressWithPrefix: string): string {
  return addressWithPrefix.replace(/\/.*/, "");
}

export function url(...schemes: string[]): z.ZodString {
  // Without "@" before the path, a URL cannot carry a password into a ConfigMap.
  return text(
    new RegExp(`^(?=[!-~]{1,2048}$)(${schemes.join("|")})://[^/@?#]+([/?#].*)?$`),
    `a URL that starts with ${schemes.map((scheme) => `${scheme}://`).join(" or ")}, in ASCII, with no spaces or user`,
  );
}
