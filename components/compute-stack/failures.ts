// How a ComputeStack fails an update, in any kind of program. An error that is thrown after the constructor ends only a
// plain program. An inline one takes it for another update's too, and then tells the engine to go on with its deletions.
// So a failure is a hook's, on which the engine itself stops.
import { AsyncResource } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { isMocked, isPlainProgram, stateOf, valueIfKnown } from "../../lib/workload/engine";

/** The rollouts and waits of this process, with the Pulumi stack of each. */
const underWay = new Map<Promise<unknown>, string>();

/** One that no host prints with a stack trace. */
export function failure(message: string): Error {
  return Object.assign(new pulumi.RunError(message), { stack: undefined });
}

export class Failures {
  private readonly stack = `${pulumi.getProject()}/${pulumi.getStack()}`;
  private readonly engineGone = new AbortController();
  private halted?: Promise<unknown>;

  /** `declareAgain` registers a second resource with the URN of `parent`. */
  constructor(
    readonly parent: pulumi.ComponentResource,
    private readonly declareAgain: () => pulumi.Resource,
  ) {}

  /** Runs work that another ComputeStack's failure must not cut short, and that `signal` ends if the engine goes. */
  async sheltered(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const done = new AbortController();
    // A plain program's process ends with the update. An inline one's caller lives on, and the SDK does not tell it.
    if (!isPlainProgram()) void this.followEngine(done.signal);
    const running = work(this.engineGone.signal);
    underWay.set(running, this.stack);
    try {
      await running;
    } finally {
      underWay.delete(running);
      done.abort();
    }
  }

  /** Makes `callback` run before a resource is created or updated. If it throws, the update fails. */
  async before(
    name: string,
    callback: pulumi.ResourceHookFunction,
    options?: pulumi.ResourceHookOptions,
  ): Promise<pulumi.ResourceHookBinding> {
    if (isMocked()) return {};
    // The SDK calls a hook outside of the program's context, where a log finds no engine unless the program is plain.
    const bound = AsyncResource.bind(async (args: pulumi.ResourceHookArgs) => {
      try {
        await callback(args);
      } catch (error) {
        await this.othersWork();
        throw error;
      }
    });
    // Hooks have no parents, and resources may share a name if their parents' types differ.
    const ancestors = (await valueIfKnown(this.parent.urn))?.split("::")[2]?.replace(/[^$]*$/, "") ?? "";
    const hooks = [new pulumi.ResourceHook(ancestors + name, bound, options)];
    return { beforeCreate: hooks, beforeUpdate: hooks };
  }

  /** Fails the update through a Stash that is never made. */
  async fail(name: string, error: Error): Promise<never> {
    if (!this.engineGone.signal.aborted) {
      const hooks = await this.before(name, () => Promise.reject(error));
      await valueIfKnown(new pulumi.Stash(name, { input: error.message }, { parent: this.parent, hooks }).urn);
    }
    return this.halt(error);
  }

  /**
   * Ends an update that no hook has ended: `--target` passes over hooks, and `--continue-on-error` goes on after one.
   * The engine would then delete all that the program has not declared.
   */
  async halt(error: unknown): Promise<never> {
    if (isPlainProgram() || isMocked()) await this.othersWork();
    else await (this.halted ??= this.abort(error));
    throw error;
  }

  /** The engine has no call for this, but whatever its flags, it stops at a resource that is declared twice. */
  private async abort(error: unknown): Promise<void> {
    const reason = error instanceof Error ? error.message : String(error);
    await pulumi.log.error(
      `${reason}\nThe duplicate URN only serves to end the update before any deletion.`,
      this.parent,
    );
    await this.othersWork();
    await valueIfKnown(this.declareAgain().urn);
  }

  private async followEngine(signal: AbortSignal): Promise<void> {
    const urn = (await valueIfKnown(this.parent.urn)) ?? "";
    try {
      for (;;) await sleep(1000, undefined, { signal }).then(() => stateOf(urn));
    } catch {
      if (!signal.aborted) this.engineGone.abort();
    }
  }

  private async othersWork(): Promise<void> {
    const left = (): Promise<unknown>[] => [...underWay].flatMap(([work, stack]) => (stack === this.stack ? work : []));
    while (left().length > 0) await Promise.allSettled(left());
  }
}
