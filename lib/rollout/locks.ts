// Who works on which node. All operators share one table in one Lease, so that one write takes a node's lock and its
// place in the budget. As with a Lease, no two machines' clocks are compared.
import type { V1Lease } from "@kubernetes/client-node";
import { z } from "zod";
import { product } from "../labels";
import { few } from "../settings/text";
import {
  type Claim,
  emptyLease,
  explainingRights,
  lapseSeconds,
  type Lease,
  newIdentity,
  noLease,
  renewSeconds,
  trustSeconds,
} from "./lease";

export const locksLease = "compute-nodes";
const tableAnnotation = `${product}/locks`;

/** A node, and the limits that it counts against. */
const place = z.object({ node: z.string(), counts: z.array(z.string()) });

const operator = z.object({
  holder: z.string(),
  command: z.string(),
  /** Changes with each renewal. */
  renewals: z.number(),
  holds: z.array(place),
  /** Free places go to the lowest ticket, so that a long run starves nobody. */
  awaits: place.extend({ ticket: z.number() }).optional(),
  oustedBy: z.string().optional(),
});

type Place = z.output<typeof place>;
type Operator = z.output<typeof operator>;

/** The most nodes at once, by what is limited, such as "hypervisors". */
export type Limits = Record<string, number>;

export const limitNames = {
  hypervisors: "hypervisors",
  gateways: "nodes with virtual addresses",
  pool: (name: string): string => `hypervisors of the pool ${name}`,
};

export interface Lock {
  node: string;
  holder: string;
  command: string;
}

/** What keeps a node from being taken just now. */
export interface Obstacle {
  message: string;
  /** The limit that is used up, unless it is the node that is held. */
  limit?: string;
}

/** `confirm` and `lost` are about all nodes that are taken. */
export interface Locks extends Lease {
  /** Never waits. An operator who asks again within seconds keeps a place in the queue. */
  take(node: string, limits: Limits): Promise<Obstacle | undefined>;
  give(node: string): void;
  /** The nodes that other operators hold or wait for, as of the last renewal. */
  others(): string[];
  /** When another operator was last seen. */
  othersSeenAt(): number;
}

/** For work that takes nothing down. */
export const noLocks: Locks = {
  ...noLease,
  take: () => Promise.resolve(undefined),
  give: () => undefined,
  others: () => [],
  othersSeenAt: () => -Infinity,
};

/** With those of an operator who was killed, until the next one finds that out. */
export async function readLocks(client: Claim["client"]): Promise<Lock[]> {
  return operatorsIn(await client.lease(locksLease)).flatMap(({ holds, holder, command }) =>
    holds.map(({ node }) => ({ node, holder, command })),
  );
}

/** With `takeOver`, other operators' nodes use up no limit, and one who holds a wanted node is stopped. */
export async function withLocks<T>(claim: Claim, work: (locks: Locks) => Promise<T>): Promise<T> {
  const table = new Table(claim);
  await explainingRights(locksLease, () => table.enter());
  const locks: Locks = {
    lost: table.lost,
    confirm: () => table.confirm(),
    take: (node, limits) => table.take(node, limits),
    give: (node) => table.give(node),
    others: () => table.others(),
    othersSeenAt: () => table.othersSeenAt,
  };
  return work(locks).finally(() => table.leave());
}

function operatorsIn(lease?: V1Lease): Operator[] {
  try {
    return z.array(operator).parse(JSON.parse(lease?.metadata?.annotations?.[tableAnnotation] ?? "[]"));
  } catch {
    throw new Error(`The Lease ${locksLease} is damaged. Delete it once no other operator is at work.`);
  }
}

const describe = ({ holder, command }: Operator): string => `${holder} running \`${command}\``;

class Table {
  private readonly holder = newIdentity();
  private readonly loss = new AbortController();
  readonly lost = this.loss.signal;
  othersSeenAt = -Infinity;
  private lease?: V1Lease;
  /** But for this one, and those that have lapsed. */
  private operators: Operator[] = [];
  private readonly holds = new Map<string, Place>();
  private awaited?: NonNullable<Operator["awaits"]> & { askedAt: number };
  /** Since when each operator's count of renewals has stood still. */
  private unchanged = new Map<string, { renewals: number; since: number }>();
  private renewals = 0;
  private renewedAt = 0;
  private turn: Promise<unknown> = Promise.resolve();
  private renewal?: Promise<void>;
  private timer?: NodeJS.Timeout;

  constructor(private readonly claim: Claim) {}

  async enter(): Promise<void> {
    await this.renew();
    this.keepRenewing();
  }

  /** What cannot be given back lapses. */
  async leave(): Promise<void> {
    clearTimeout(this.timer);
    await this.write(() => undefined).catch(() => undefined);
  }

  async confirm(): Promise<void> {
    while (!this.lost.aborted && Date.now() - this.renewedAt > trustSeconds * 1000) await this.renew();
    this.lost.throwIfAborted();
    this.claim.signal?.throwIfAborted();
  }

  async take(node: string, limits: Limits): Promise<Obstacle | undefined> {
    const wanted = { node, counts: Object.keys(limits) };
    // Renewals keep the table fresh enough for a refusal.
    let obstacle = this.obstacleTo(node, limits);
    if (!obstacle || this.oust(node)) {
      const entry = (): Operator => {
        this.lost.throwIfAborted();
        this.oust(node);
        obstacle = this.obstacleTo(node, limits);
        return obstacle ? this.own() : { ...this.own(), holds: [...this.holds.values(), wanted], awaits: undefined };
      };
      await this.write(entry, () => {
        if (!obstacle) this.holds.set(node, wanted);
      });
    }
    if (obstacle) await this.queue(wanted);
    else this.awaited = undefined;
    return obstacle;
  }

  give(node: string): void {
    if (this.holds.delete(node) && this.operators.length > 0) this.renew().catch(() => undefined);
  }

  others(): string[] {
    return this.operators
      .flatMap(({ holds, awaits }) => [...holds, ...(awaits ? [awaits] : [])])
      .map(({ node }) => node);
  }

  private holderOf(node: string): Operator | undefined {
    return this.operators.find(({ holds }) => holds.some((one) => one.node === node));
  }

  /** Says whether there is now something to write. */
  private oust(node: string): boolean {
    const holder = this.holderOf(node);
    if (!this.claim.takeOver || !holder || holder.oustedBy) return false;
    holder.oustedBy = describe(this.own());
    return true;
  }

  private obstacleTo(node: string, limits: Limits): Obstacle | undefined {
    const holder = this.holderOf(node);
    if (holder)
      return {
        message: `node ${node} is held by ${describe(holder)}${holder.oustedBy ? ", which is told to stop" : ""}`,
      };

    const ticket = this.own().awaits?.ticket ?? Infinity;
    const rivals = this.claim.takeOver ? [] : this.operators;
    const placesOf = ({ holds, awaits }: Operator): Place[] =>
      awaits && awaits.ticket < ticket ? [...holds, awaits] : holds;
    for (const [limit, most] of Object.entries(limits)) {
      const counts = (one: Place): boolean => one.counts.includes(limit);
      const users = rivals.filter((one) => placesOf(one).some(counts));
      const taken = [...this.holds.values(), ...users.flatMap(placesOf)].filter(counts).map((one) => one.node);
      if (taken.length < most) continue;
      const whose = users.length > 0 ? `, for ${users.map(describe).join(" and ")}` : "";
      return { message: `the limit for ${limit} is used up by ${few(taken)}${whose}`, limit };
    }
    return undefined;
  }

  private async queue(wanted: Place): Promise<void> {
    const { awaits } = this.own();
    if (awaits && awaits.node !== wanted.node) return;
    const last = Math.max(0, ...this.operators.map((one) => one.awaits?.ticket ?? 0));
    this.awaited = { ...wanted, ticket: awaits?.ticket ?? last + 1, askedAt: Date.now() };
    if (!awaits) await this.renew();
  }

  private own(): Operator {
    const { askedAt = -Infinity, ...awaits } = this.awaited ?? {};
    return {
      holder: this.holder,
      command: this.claim.command,
      renewals: this.renewals,
      holds: [...this.holds.values()],
      awaits: Date.now() - askedAt <= trustSeconds * 1000 ? (awaits as Operator["awaits"]) : undefined,
    };
  }

  private keepRenewing(): void {
    this.timer = setTimeout(() => {
      this.keepRenewing();
      if (!this.lost.aborted) this.renew().catch(() => undefined);
    }, renewSeconds * 1000);
  }

  private renew(): Promise<void> {
    return (this.renewal ??= this.write(() => (this.lost.throwIfAborted(), this.own())).finally(
      () => (this.renewal = undefined),
    ));
  }

  /** One write at a time. `entry` is asked again whenever another operator has written meanwhile. */
  private write(entry: () => Operator | undefined, onWritten?: () => void): Promise<void> {
    const { client } = this.claim;
    const written = this.turn.then(async () => {
      for (;;) {
        this.lease ??= this.read((await client.lease(locksLease)) ?? emptyLease(locksLease));
        this.renewals++;
        const [askedAt, own, { metadata }] = [Date.now(), entry(), this.lease];
        const table = JSON.stringify(own ? [...this.operators, own] : this.operators);
        const annotations = { ...metadata?.annotations, [tableAnnotation]: table };
        this.lease = undefined;
        const saved = await client.saveLease({ metadata: { ...metadata, annotations } });
        if (!saved) {
          this.othersSeenAt = Date.now();
          continue;
        }
        this.lease = this.read(saved);
        this.renewedAt = askedAt;
        return onWritten?.();
      }
    });
    this.turn = written.catch(() => undefined);
    return written;
  }

  private read(lease: V1Lease): V1Lease {
    const all = operatorsIn(lease);
    const own = all.find(({ holder }) => holder === this.holder);
    if (own?.oustedBy) this.loss.abort(new Error(`Its nodes were taken over by ${own.oustedBy}.`));
    else if (!own && this.holds.size > 0)
      this.loss.abort(new Error(`Its locks in the Lease ${locksLease} have lapsed, or were taken away.`));

    // While the API server is away nobody can renew, so that time does not count.
    const wasAway = Date.now() - this.renewedAt > 2 * trustSeconds * 1000;
    const others = all.filter((one) => one !== own);
    this.unchanged = new Map(
      others.map(({ holder, renewals }) => {
        const before = this.unchanged.get(holder);
        return [holder, before?.renewals === renewals && !wasAway ? before : { renewals, since: Date.now() }];
      }),
    );
    this.operators = others.filter(
      ({ holder }) => Date.now() - (this.unchanged.get(holder)?.since ?? 0) < lapseSeconds * 1000,
    );
    if (others.length > 0) this.othersSeenAt = Date.now();
    return lease;
  }
}
