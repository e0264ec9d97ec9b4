import { Counter, Gauge, Registry } from "prom-client";

const actions = ["fence", "evacuate", "drain", "resume", "readmit"] as const;

export type Action = (typeof actions)[number];

/** Why watch stands still at a node, or what has failed there. */
export type Blocker =
  "several-silent" | "hourly-limit" | "not-fenced" | "evacuation" | "drain" | "resume" | "readmission";

/** What is so at the moment of a scrape. */
export interface Standing {
  isLeader: boolean;
  isCutOff: boolean;
  blocked: Iterable<{ node: string; reason: Blocker }>;
  bmcFaults: Iterable<string>;
}

export class Metrics {
  private readonly registry = new Registry();
  readonly contentType = this.registry.contentType;
  private readonly leader = this.gauge("leader", "1 on the replica that acts.");
  private readonly cutOff = this.gauge("cut_off", "1 while Kubernetes or OpenStack cannot be heard.");
  private readonly blocked = this.gauge("blocked", "1 for a node that needs an operator.", "node", "reason");
  private readonly bmcFault = this.gauge("bmc_fault", "1 for a node that its BMC could not fence.", "node");
  private readonly actions = new Counter({
    name: "computectl_watch_actions_total",
    help: "What this replica has done.",
    labelNames: ["action"],
    registers: [this.registry],
  });

  /** Until watch runs, it is no leader and hears nothing. */
  standing = (): Standing => ({ isLeader: false, isCutOff: true, blocked: [], bmcFaults: [] });

  constructor() {
    // Prometheus sees no increase in a series' first sample.
    for (const action of actions) this.actions.inc({ action }, 0);
  }

  count(action: Action): void {
    this.actions.inc({ action });
  }

  text(): Promise<string> {
    const { isLeader, isCutOff, blocked, bmcFaults } = this.standing();
    this.leader.set(Number(isLeader));
    this.cutOff.set(Number(isCutOff));
    this.blocked.reset();
    for (const labels of blocked) this.blocked.set(labels, 1);
    this.bmcFault.reset();
    for (const node of bmcFaults) this.bmcFault.set({ node }, 1);
    return this.registry.metrics();
  }

  private gauge(name: string, help: string, ...labelNames: string[]): Gauge {
    return new Gauge({ name: `computectl_watch_${name}`, help, labelNames, registers: [this.registry] });
  }
}
