// The grants file is Pulumi's policy pack configuration: a level, or an object of properties, under each policy's name.
import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";
import type { Exemption } from "../model/policy";
import { policies } from "../rules";
import { isPrivilege, privilegeSpellings } from "../rules/privileged-scope/privileges";
import { defaultGrants, optionalGrants } from "./built-in";

const level = z.enum(["mandatory", "advisory", "disabled", "remediate"]);

/** What all sections have in common. */
export interface Section {
  enforcementLevel?: z.infer<typeof level>;
  exempt?: Exemption[];
}

const text = z.string({ error: ({ input }) => (input === undefined ? "is missing" : "must be text, in quotes") });
const namespace = text.regex(/^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/, "must be the name of one namespace");
const object = text.regex(/^[A-Z]\w*\/([^*\s]+\*?|\*)$/, 'must be like "DaemonSet/name" or "DaemonSet/prefix-*"');
const container = text.regex(/^([a-z0-9-]+\*?|\*)$/, 'must be like "name", "prefix-*" or "*"');
const reason = text.trim().min(1, "must say why");
const labelKey = z.string().regex(/^([a-z0-9.-]+\/)?[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$/);
const labelValue = text.regex(/^([A-Za-z0-9]([\w.-]*[A-Za-z0-9])?)?$/, "is not a value that a node label can have");
const labels = z.record(labelKey, labelValue, { error: 'must be node labels, like {"example.com/role": "compute"}' });
const privilege = text.refine(isPrivilege, {
  error: ({ input }) => `${JSON.stringify(input)} is not a privilege; ${suggest(String(input), privilegeSpellings)}`,
});

const grant = strict({
  namespace,
  workload: object,
  containers: z.array(container).min(1, "must name a container"),
  nodeSelector: labels,
  allow: z.array(privilege).min(1, "must name a privilege"),
  reason,
});
const exempt = z.array(strict({ namespace, object, reason })).optional();
const selector = labels.refine((value) => Object.keys(value).length > 0, "is empty, and would approve every node");
const switches = Object.fromEntries(
  Object.keys({ ...defaultGrants, ...optionalGrants }).map((name) => [name, z.boolean().optional()]),
);

export const grantsFile = strict({
  ...Object.fromEntries(policies.map(({ name }) => [name, section({ exempt })])),
  all: section({}),
  "node-selector": section({ approved: z.record(z.string(), selector).optional(), exempt }),
  "privileged-scope": section({
    namespace: z
      .union([namespace, z.array(namespace).min(1).max(100)], {
        error: "must be the name of a namespace, or a list of up to 100",
      })
      .optional(),
    builtIn: strict(switches).optional(),
    grants: z.array(grant).optional(),
  }),
});

function section<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodOptional<z.ZodType<z.output<z.ZodObject<{ enforcementLevel: z.ZodOptional<typeof level> } & Shape>>>> {
  const spellOut = (value: unknown): unknown => (typeof value === "string" ? { enforcementLevel: value } : value);
  return z.preprocess(spellOut, strict({ enforcementLevel: level.optional(), ...shape })).optional();
}

function strict<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const describe = (key: string): string => `${JSON.stringify(key)} is not known; ${suggest(key, Object.keys(shape))}`;
  return z.strictObject(shape, {
    error: (issue) => (issue.code === "unrecognized_keys" ? issue.keys.slice(0, 5).map(describe).join(" ") : undefined),
  });
}

function suggest(word: string, known: string[]): string {
  const nearest = closest(word, known);
  return distance(word, nearest) <= 3 ? `did you mean "${nearest}"?` : `choose from ${known.join(", ")}.`;
}
