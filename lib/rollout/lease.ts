// A Lease, for what only one operator may do at a time. No two machines' clocks are ever compared.
import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import { hostname } from "node:os";
import type { V1Lease } from "@kubernetes/client-node";
import type { Client } from "../kube/client";
import { isRefusal } from "../http/refusal";
import { labels, product } from "../labels";
import { until } from "../wait";

/** One of the namespace's Leases, and what a second operator is told. */
export interface Scope {
  name: string;
  rule: string;
}

export interface Claim {
  /** The rollout's, by default. */
  scope?: Scope;
  client: Pick<Client, "lease" | "saveLease">;
  /** What the operator typed. A second one is shown it. */
  command: string;
  /** Takes the Lease from a holder that is alive. */
  takeOver?: boolean;
  /** Waits for such a holder, in place of failing. */
  waits?: boolean;
  progress: (message: string) => void;
  /** Ctrl-C. It ends the wait for the Lease with its reason. Work that has begun must end itself, which frees the Lease. */
  signal?: AbortSignal;
}

export interface Lease {
  /** Fires, with an Error that says who has the Lease now. */
  lost: AbortSignal;
  /**
   * Call it just before each step that takes something down, and ask for that step within `actSeconds`. It fails if
   * the Lease is lost, after Ctrl-C, and while the API server cannot say.
   */
  confirm(): Promise<void>;
}

export const rolloutLease = "compute-rollout";

export const ofRollout: Scope = {
  name: rolloutLease,
  rule:
    "Only one operator restarts pods at a time: try again when that has ended. In an emergency, computectl's " +
    "--take-over stops it.",
};
const commandAnnotation = `${product}/command`;

export const renewSeconds = 5;
/** For how long after it asked for a renewal a holder relies on it. */
export const trustSeconds = 10;
export const actSeconds = 10;
/** By then a holder that has lost the Lease does nothing more. */
const handoverSeconds = trustSeconds + actSeconds;
export const lapseSeconds = 30;

/** For work that takes nothing down. */
export const noLease: Lease = { lost: new AbortController().signal, confirm: () => Promise.resolve() };

/** Holds the namespace's Lease while `work` runs. It fails if another operator has it, and says who. */
export async function withLease<T>(claim: Claim, work: (lease: Lease) => Promise<T>): Promise<T> {
  const holding = new Holding(claim, claim.scope ?? ofRollout);
  await explainingRights(holding.scope.name, () => holding.acquire());
  return work(holding).finally(() => holding.release());
}

/** For work that needs all of them. */
export function allOf(leases: Lease[]): Lease {
  const lost = AbortSignal.any(leases.map((lease) => lease.lost));
  setMaxListeners(0, lost);
  return {
    lost,
    async confirm() {
      await Promise.all(leases.map((lease) => lease.confirm()));
    },
  };
}

export const newIdentity = (): string =>
  `${process.env.USER ?? "someone"}@${hostname()} (${randomBytes(4).toString("hex")})`;

export const emptyLease = (name: string): V1Lease => ({ metadata: { name, labels: { [labels.partOf]: product } } });

export async function explainingRights(name: string, acquire: () => Promise<void>): Promise<void> {
  try {
    await acquire();
  } catch (error) {
    if (!isRefusal(error, 403)) throw error;
    const fix = "Give it the right to get, create and update leases (coordination.k8s.io) in the stack's namespace.";
    throw new Error(`This identity may not take the Lease ${name}. ${fix}`, { cause: error });
  }
}

class Holding implements Lease {
  private readonly identity = newIdentity();
  private readonly loss = new AbortController();
  readonly lost = this.loss.signal;
  private lease: V1Lease = {};
  private renewedAt = 0;
  private renewal?: Promise<void>;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly claim: Claim,
    readonly scope: Scope,
  ) {}

  async acquire(): Promise<void> {
    const { takeOver, waits, progress, signal } = this.claim;
    const { name, rule } = this.scope;
    const patience = { seconds: Infinity, report: progress, signal, quiet: true };
    let seen: { version?: string; at: number } | undefined;
    let ousted: string | undefined;
    await until(patience, async () => {
      for (;;) {
        const found = await this.readOrCreate();
        signal?.throwIfAborted();
        if (!found) continue;
        const other = this.otherHolderOf(found);
        if (other && !takeOver) {
          const held = `The Lease ${name} is held by ${other}.`;
          const version = found.metadata?.resourceVersion;
          if (seen && version !== seen.version && !waits) throw new Error(`${held} ${rule}`);
          if (!seen || version !== seen.version) seen = { version, at: Date.now() };
          if (Date.now() - seen.at < lapseSeconds * 1000)
            return `${held} It lapses in ${lapseSeconds} s if that has ended.`;
        }
        if (takeOver) ousted ??= other;
        if (await this.write(found, new Date())) return {};
      }
    });
    this.keepRenewing();
    if (!ousted) return;

    const handedOverAt = Date.now() + handoverSeconds * 1000;
    const handover = `Took the Lease ${name} from ${ousted}, which has ${handoverSeconds} s to stop.`;
    try {
      await until(patience, () => Promise.resolve(Date.now() < handedOverAt ? handover : {}));
    } catch (error) {
      // A free Lease would let the next operator in while the ousted one may still act.
      clearTimeout(this.timer);
      progress(`The Lease ${name} lapses in ${lapseSeconds} s.`);
      throw error;
    }
  }

  async confirm(): Promise<void> {
    while (!this.lost.aborted && Date.now() - this.renewedAt > trustSeconds * 1000) await this.renew();
    this.lost.throwIfAborted();
    this.claim.signal?.throwIfAborted();
  }

  /** One that cannot be given back lapses. */
  async release(): Promise<void> {
    clearTimeout(this.timer);
    await this.renewal?.catch(() => undefined);
    if (this.lost.aborted) return;
    await this.claim.client.saveLease({ ...this.lease, spec: {} }).catch(() => undefined);
  }

  private async readOrCreate(): Promise<V1Lease | undefined> {
    const { client } = this.claim;
    return (await client.lease(this.scope.name)) ?? client.saveLease(emptyLease(this.scope.name));
  }

  private keepRenewing(): void {
    this.timer = setTimeout(() => {
      this.keepRenewing();
      // While the API server is away, nobody else can take it either.
      if (!this.lost.aborted) this.renew().catch(() => undefined);
    }, renewSeconds * 1000);
  }

  private renew(): Promise<void> {
    return (this.renewal ??= this.renewOrLose().finally(() => (this.renewal = undefined)));
  }

  private async renewOrLose(): Promise<void> {
    if (await this.write(this.lease, this.lease.spec?.acquireTime)) return;
    const found = await this.claim.client.lease(this.scope.name);
    // The other writer may be an attempt of ours whose answer was lost.
    if (found?.spec?.holderIdentity === this.identity) return void (this.lease = found);
    const other = found && this.otherHolderOf(found);
    this.loss.abort(new Error(`The Lease ${this.scope.name} was ${other ? `taken over by ${other}` : "taken away"}.`));
  }

  private async write({ metadata }: V1Lease, acquireTime?: Date): Promise<boolean> {
    const askedAt = Date.now();
    const saved = await this.claim.client.saveLease({
      metadata: { ...metadata, annotations: { ...metadata?.annotations, [commandAnnotation]: this.claim.command } },
      spec: { holderIdentity: this.identity, leaseDurationSeconds: lapseSeconds, acquireTime, renewTime: new Date() },
    });
    if (saved) [this.lease, this.renewedAt] = [saved, askedAt];
    return saved !== undefined;
  }

  private otherHolderOf({ metadata, spec }: V1Lease): string | undefined {
    if (!spec?.holderIdentity || spec.holderIdentity === this.identity) return undefined;
    const command = metadata?.annotations?.[commandAnnotation];
    const since = spec.acquireTime?.toISOString().replace(/\.\d+/, "");
    return [spec.holderIdentity, command && `running \`${command}\``, since && `since ${since}`]
      .filter(Boolean)
      .join(" ");
  }
}
