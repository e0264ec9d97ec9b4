// Tries each BMC while its host is alive, so that a wrong or unreachable one is mended before it is needed.
import type { V1Node } from "@kubernetes/client-node";
import { nameOf } from "../../kube/mirror";
import { annotations } from "../../labels";
import { bmcLabel } from "../../settings/bmc";
import { type BmcFinder, bmcFinder } from "../fencing/bmc";
import type { Leader } from "./duties";

/** Each runs a fence agent, which takes 35 MiB. */
const checksAtOnce = 2;
/** A first failure is only tried again: the BMC may be busy, or the host may just have died. */
const pausesSeconds = { sound: 3600, doubtful: 30, faulty: 300 };
/** For how long one reading of the credentials and the nodes serves. */
const finderSeconds = 20;

const falselyOff = "says that it is off, though it runs";

/** By the last check of its BMC. */
export const isFalselyOff = (node: V1Node): boolean =>
  node.metadata?.annotations?.[annotations.bmcFault]?.endsWith(falselyOff) ?? false;

interface Check {
  /** All that decides which BMC is asked. */
  subject: string;
  dueAt: number;
  state: keyof typeof pausesSeconds;
}

export class BmcChecks {
  private checks = new Map<string, Check>();
  private readonly running = new Set<Promise<void>>();
  private finder?: { at: number; find: BmcFinder };

  constructor(private readonly context: Leader) {}

  faulty(): string[] {
    return [...this.checks].flatMap(([node, { state }]) => (state === "faulty" ? node : []));
  }

  dispatch(nodes: V1Node[]): void {
    const { heartbeats, site } = this.context.view;
    const { bmc } = site.deployed.record;
    const [before, settings] = [this.checks, JSON.stringify(bmc)];
    const due: [V1Node, Check][] = [];
    this.checks = new Map();
    for (const node of bmc ? nodes : []) {
      const name = nameOf(node);
      const subject = [settings, node.metadata?.labels?.[bmcLabel], node.status?.nodeInfo?.systemUUID].join();
      const known = before.get(name);
      const check = known?.subject === subject ? known : { subject, dueAt: 0, state: known?.state ?? "sound" };
      this.checks.set(name, check);
      if (Date.now() >= check.dueAt && heartbeats.isAlive(name)) due.push([node, check]);
    }
    // In turn, or a few BMCs that never answer would keep the others from being asked.
    due.sort(([, a], [, b]) => a.dueAt - b.dueAt);
    for (const [node, check] of due.slice(0, checksAtOnce - this.running.size)) {
      check.dueAt = Infinity;
      const run = this.run(node, check).finally(() => this.running.delete(run));
      this.running.add(run);
    }
  }

  async ended(): Promise<void> {
    await Promise.all(this.running);
  }

  private async run(node: V1Node, check: Check): Promise<void> {
    const { view, journal, signal, isDryRun } = this.context;
    const name = nameOf(node);
    const fault = await this.faultOf(node);
    if (signal.aborted) return;
    const wasFaulty = check.state === "faulty";
    check.state = !fault ? "sound" : check.state === "sound" ? "doubtful" : "faulty";
    check.dueAt = Date.now() + pausesSeconds[check.state] * 1000;
    if (check.state === "doubtful") return;

    const noted = view.node(name)?.metadata?.annotations?.[annotations.bmcFault];
    if (fault) journal.tell(node, "BmcFault", `It could not be fenced: ${fault}`);
    else if (wasFaulty || noted) journal.tell(node, "BmcWorks", "Its BMC answers again");
    if (noted === fault || isDryRun) return;
    await view.site.client.patchNode(name, { annotations: { [annotations.bmcFault]: fault ?? null } }).catch(() => {
      check.dueAt = Date.now() + pausesSeconds.doubtful * 1000;
    });
  }

  private async faultOf(node: V1Node): Promise<string | undefined> {
    const { view, signal } = this.context;
    try {
      if (!this.finder || Date.now() - this.finder.at > finderSeconds * 1000)
        this.finder = { at: Date.now(), find: bmcFinder({ ...view.site, signal }, view.allNodes()) };
      const bmc = await this.finder.find(node);
      return (await bmc.power()) === "on" ? undefined : `its BMC ${bmc.host} ${falselyOff}`;
    } catch (error) {
      return (error as Error).message;
    }
  }
}
