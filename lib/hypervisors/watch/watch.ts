// `computectl watch`: every replica follows the cluster, and the one that holds the Lease acts on it.
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { isRefusal } from "../../http/refusal";
import { type Lease, withLease } from "../../rollout/lease";
import type { Site } from "../site";
import { BmcChecks } from "./bmc-checks";
import { Dispatcher } from "./dispatcher";
import { Journal, type NodeEvent } from "./journal";
import type { Metrics } from "./metrics";
import { HourlyLimit } from "./restraint";
import { View } from "./view";

export interface WatchOptions {
  hostsPerHour: number;
  dryRun?: boolean;
  metrics: Metrics;
  onEvent: (event: NodeEvent) => void;
}

export const watchLease = "compute-watch";
export const usualHostsPerHour = 3;

const lookSeconds = 1;
const refreshSeconds = 60;
const afterFailureSeconds = 5;

/** It runs until the site's signal fires, and fails only for a fault that a restart or an operator must mend. */
export async function watch(site: Site, options: WatchOptions): Promise<void> {
  const failure = new AbortController();
  const signal = AbortSignal.any([site.signal, failure.signal]);
  setMaxListeners(0, signal);
  const replica = new Replica({ ...site, signal, cloud: site.cloud.within({ signal }) }, options);
  const loops = [replica.keepFresh(), replica.standForElection()];
  await Promise.all(loops.map((loop) => loop.catch((error: unknown) => failure.abort(error))));
  failure.signal.throwIfAborted();
}

/** Says whether to go on. */
const rest = (seconds: number, signal: AbortSignal): Promise<boolean> =>
  sleep(seconds * 1000, true, { signal }).catch(() => false);

class Replica {
  private readonly view: View;
  private readonly journal: Journal;
  private leading?: { dispatcher: Dispatcher; checks: BmcChecks };

  constructor(
    private readonly site: Site,
    private readonly options: WatchOptions,
  ) {
    this.view = new View(site);
    this.journal = new Journal(site, options.onEvent);
    options.metrics.standing = () => ({
      isLeader: this.leading !== undefined,
      isCutOff: (this.view.fault ?? this.view.cloudFault) !== undefined,
      blocked: this.leading?.dispatcher.blocked() ?? [],
      bmcFaults: this.leading?.checks.faulty() ?? [],
    });
  }

  async keepFresh(): Promise<void> {
    const { signal, report } = this.site;
    while (await rest(refreshSeconds, signal)) {
      await this.view.refresh();
      if (this.view.cloudFault) report(`OpenStack cannot be used: ${this.view.cloudFault}`);
    }
  }

  async standForElection(): Promise<void> {
    const { client, signal, report } = this.site;
    // One that only reports must not keep a real one from leading.
    const scope = { name: this.options.dryRun ? `${watchLease}-dry-run` : watchLease, rule: "" };
    const claim = { client, scope, command: "computectl watch", waits: true, progress: report, signal };
    while (!signal.aborted) {
      await withLease(claim, (lease) => this.lead(lease)).catch(async (error: unknown) => {
        if (isRefusal((error as Error).cause, 403)) throw error;
        if (!signal.aborted) report(`standing by: ${(error as Error).message}`);
        await rest(afterFailureSeconds, signal);
      });
    }
  }

  private async lead(lease: Lease): Promise<void> {
    const { site, view, journal } = this;
    const { metrics, hostsPerHour, dryRun: isDryRun = false } = this.options;
    const end = new AbortController();
    const signal = AbortSignal.any([site.signal, lease.lost, end.signal]);
    setMaxListeners(0, signal);
    const context = { view, journal, metrics, signal, isDryRun };
    const [dispatcher, checks] = [new Dispatcher(context, new HourlyLimit(hostsPerHour)), new BmcChecks(context)];
    this.leading = { dispatcher, checks };
    site.report(isDryRun ? "leading, and only reporting what would be done" : "leading");
    try {
      let said: string | undefined;
      while (await rest(lookSeconds, signal)) {
        await lease.confirm();
        const { fault } = view;
        if (fault !== said) site.report(fault ? `standing still: ${fault}` : "following the cluster");
        said = fault;
        if (fault) continue;
        const nodes = view.hypervisorNodes();
        dispatcher.dispatch(nodes);
        checks.dispatch(nodes);
      }
      lease.lost.throwIfAborted();
    } finally {
      end.abort();
      await Promise.all([dispatcher.ended(), checks.ended()]);
      this.leading = undefined;
    }
  }
}
