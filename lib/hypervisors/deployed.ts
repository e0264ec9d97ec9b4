// What `pulumi up` leaves in the cluster for computectl. A stack file may be unapplied, invalid or on another machine.
import { z } from "zod";
import type { Daemon } from "../daemon";
import { UnreadableInput } from "../input";
import type { Client } from "../kube/client";
import type { RolloutPlan } from "../rollout/plan";
import { type SettingsFor, settingsOf } from "../rollout/schema";
import { defaultPool } from "../settings/pools";

/** A stack that has only virtual addresses may share its namespace with one that has hypervisors. */
export const recordNames = { hypervisors: "compute-deployed", addresses: "compute-deployed-addresses" } as const;

export type StackKind = keyof typeof recordNames;

/** Raise it when an earlier computectl would misread a record, and go on reading the earlier formats. */
const format = 1;

const rollout = z.object({
  manual: z.boolean(),
  nodesAtOnce: z.union([z.number(), z.string()]),
  settleSeconds: z.number(),
  timeoutSeconds: z.number(),
});

/** `ceph` names an entry of the stack's `ceph`, and `pool` is the RBD pool. Only the type ceph has them. */
const disks = z.object({
  type: z.enum(["local", "raw", "lvm", "ceph"]),
  ceph: z.string().optional(),
  pool: z.string().optional(),
});

const record = z.object({
  daemonSets: z.array(z.string()),
  nodes: z.object({
    selector: z.record(z.string(), z.string()),
    poolLabel: z.string(),
    zoneLabel: z.string().optional(),
    drainGuard: z.boolean(),
  }),
  rollout,
  /** With the default pool, if the stack has hypervisors. Pools with equal `cell` are known to be in one nova cell. */
  pools: z.record(z.string(), z.object({ rollout, disks, cell: z.string() })),
  /** The entries of `ceph` that have `replacedBy`. */
  replacedCeph: z.array(z.string()).optional(),
  bmc: z
    .object({
      protocol: z.enum(["redfish", "ipmi"]),
      host: z.string().optional(),
      port: z.number().optional(),
      secretName: z.string(),
      insecure: z.boolean(),
    })
    .transform(({ secretName, ...others }) => ({ ...others, secret: secretName }))
    .optional(),
  /** The stack deploys `computectl watch`, and not as a dry run. */
  watch: z.literal(true).optional(),
  /** keepalived's. */
  instances: z.record(z.string(), z.object({ routerId: z.number(), addresses: z.array(z.string()) })),
});

export type StackRecord = z.output<typeof record>;
export type Disks = z.output<typeof disks>;

export interface Deployed {
  record: StackRecord;
  daemons: Daemon[];
  drainGuard: boolean;
  rollout: RolloutPlan;
  rolloutOf: SettingsFor;
  /** As new pods keep them. An outdated pod, as a failed rollout leaves them, may not. */
  disksOf: (pool?: string) => Disks;
}

/** The ConfigMap's `data`. */
export function dataOf(stack: StackRecord): Record<string, string> {
  // The policy plain-credentials would take the value of `secret` for a credential.
  const bmc = stack.bmc && { ...stack.bmc, secret: undefined, secretName: stack.bmc.secret };
  return { format: String(format), "stack.json": `${JSON.stringify({ ...stack, bmc }, undefined, 2)}\n` };
}

/** The first of these kinds that the namespace has. */
export async function readRecord(client: Client, kinds: StackKind[]): Promise<StackRecord | undefined> {
  for (const name of kinds.map((kind) => recordNames[kind])) {
    const found = await client.configMap(name);
    if (found) return parse(name, found.data ?? {});
  }
  return undefined;
}

function parse(name: string, data: Partial<Record<string, string>>): StackRecord {
  if (Number(data.format) > format) {
    throw new UnreadableInput(
      `a later release deployed this stack, and its ConfigMap ${name} has format ${Number(data.format)}. ` +
        `This computectl reads format ${format}; upgrade it.`,
    );
  }
  try {
    return record.parse(JSON.parse(data["stack.json"] ?? ""));
  } catch {
    throw new UnreadableInput(`the ConfigMap ${name} is damaged; \`pulumi up --refresh\` writes it again.`);
  }
}

export function deployedOf(stack: StackRecord, daemons: Daemon[]): Deployed {
  const { zoneLabel, drainGuard } = stack.nodes;
  const [settingsFor, pools] = [settingsOf(stack), new Map(Object.entries(stack.pools))];
  return {
    record: stack,
    daemons,
    drainGuard,
    rollout: { daemons, daemonSets: stack.daemonSets, settingsFor, zoneLabel },
    rolloutOf: settingsFor,
    disksOf(pool = defaultPool) {
      const found = pools.get(pool);
      if (found) return found.disks;
      throw new Error(`the pool ${pool} is not deployed, so it is not known where its guests' disks are`);
    },
  };
}
