// How each of a cloud's services is listed, addressed and understood.
import { z } from "zod";

export interface Dialect {
  /** Its other types in a catalogue. */
  aliases?: string[];
  /** The start of its paths, which a catalogue may or may not include. */
  version?: string;
  microversion?: { name: string; usual: string };
  /** The form of its own errors, which gives their reason. */
  errors: z.ZodType<string | undefined>;
}

const message = z.string().optional();

/** Such as `{ itemNotFound: { code: 404, message } }`. */
const fault = z
  .record(z.string(), z.object({ code: z.number(), message }))
  .transform((faults) => Object.values(faults))
  .refine(({ length }) => length === 1)
  .transform(([one]) => one?.message);

export const services = {
  // The first in which a failed action says why.
  compute: { version: "v2.1", microversion: { name: "compute", usual: "2.84" }, errors: fault },
  // The first that shows a volume's key.
  "block-storage": {
    aliases: ["volumev3", "volumev2", "volume", "block-store"],
    version: "v3",
    microversion: { name: "volume", usual: "3.64" },
    errors: fault,
  },
  placement: {
    // The first that lists the whole tree of a provider.
    microversion: { name: "placement", usual: "1.29" },
    errors: z
      .object({ errors: z.array(z.object({ status: z.number(), detail: message })).min(1) })
      .transform(({ errors }) => errors[0]?.detail),
  },
  network: {
    version: "v2.0",
    errors: z.object({ NeutronError: z.object({ message }) }).transform(({ NeutronError }) => NeutronError.message),
  },
  image: {
    version: "v2",
    // WebOb's form. From nova it would mean a path that nova does not have.
    errors: z.object({ code: z.string(), title: z.string(), message }).transform((error) => error.message),
  },
  identity: {
    version: "v3",
    errors: z.object({ error: z.object({ code: z.number(), message }) }).transform(({ error }) => error.message),
  },
  "key-manager": {
    version: "v1",
    errors: z
      .object({ code: z.number(), title: z.string(), description: z.string() })
      .transform(({ description }) => description),
  },
} satisfies Record<string, Dialect>;

export type ServiceType = keyof typeof services;
