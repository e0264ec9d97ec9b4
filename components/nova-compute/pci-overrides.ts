// [pci] device_spec and alias hold JSON, which nova parses at its start and ends on.
import { z } from "zod";

const yesOrNo = /^\s*(1|t|true|on|y|yes|0|f|false|off|n|no)\s*$/i;

function isHexUpTo(most: number, text: string): boolean {
  return /^\s*\*\s*$/.test(text) || (/^\s*(0x)?[\da-f]+\s*$/i.test(text) && parseInt(text, 16) <= most);
}

/** [[[DOMAIN]:][BUS]:][SLOT][.[FUNCTION]], where a part that is left out matches any. */
function isAddress(text: string): boolean {
  const [place = "", ...functions] = text.split(".");
  const parts = [functions.join("."), ...place.split(":").reverse()];
  const limits = [7, 0x1f, 0xff, 0xffff];
  return parts.length <= 4 && parts.every((part, index) => part.trim() === "" || isHexUpTo(limits[index] ?? 0, part));
}

const id = z.string().refine((text) => isHexUpTo(0xffff, text));
const flag = z.coerce.string().regex(yesOrNo);

const deviceSpec = z
  .looseObject({
    vendor_id: id,
    product_id: id,
    address: z.union([z.string().refine(isAddress), z.record(z.string(), z.string())]),
    devname: z.string(),
    managed: flag,
    live_migratable: flag,
    one_time_use: flag,
  })
  .partial();

const aliasId = z.string().regex(/^[\da-f]{4}$/i);

const alias = z
  .strictObject({
    name: z.string().min(1).max(256),
    capability_type: z.literal("pci"),
    vendor_id: aliasId,
    product_id: aliasId,
    device_type: z.enum(["type-PCI", "type-PF", "type-VF"]),
    numa_policy: z.enum(["required", "preferred", "legacy", "socket"]),
    resource_class: z.string(),
    traits: z.string(),
    live_migratable: z.string().regex(yesOrNo),
  })
  .partial()
  .required({ name: true });

function json(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function spell({ issues: [issue] }: z.ZodError, setting: string): string {
  const key = issue?.path.findLast((step) => typeof step === "string");
  const fault =
    issue?.code === "unrecognized_keys"
      ? "has a key that nova does not know"
      : key
        ? `has a ${key} that is missing, or that nova does not accept`
        : "is not a JSON object";
  return `${fault}; correct it, or use ${setting}`;
}

export function deviceSpecFault(text: string, isInPlacement: boolean): string | undefined {
  const { data, error } = z.array(deviceSpec).safeParse([json(text)].flat());
  if (error) return spell(error, "nova.pci.devices");
  if (data.some(({ address, devname }) => address && devname)) return "has both an address and a devname; keep one";
  if (!isInPlacement && data.some(({ one_time_use = "" }) => /^\s*(1|t|on|y)/i.test(one_time_use))) {
    return "has one_time_use, which counts only in Placement; set nova.conf.pci.report_in_placement to true";
  }
  return undefined;
}

export function aliasFault(text: string, isInPlacement: boolean): string | undefined {
  const { data, error } = alias.safeParse(json(text));
  if (error) return spell(error, "nova.pci.aliases");
  if ((data.vendor_id && data.product_id) ?? (isInPlacement && data.resource_class)) return undefined;
  return "needs a vendor_id and a product_id, or else a resource_class and [filter_scheduler] pci_in_placement";
}
