// The cluster as three watches report it, so that a fleet at rest costs no request for each node.
import type { V1Node, V1Pod } from "@kubernetes/client-node";
import { Mirror, nameOf } from "../../kube/mirror";
import { selects } from "../../kube/placement";
import { SignInRefused } from "../../openstack/session";
import { readFleet, unsettled } from "../../rollout/fleet";
import { deployedOf, readRecord } from "../deployed";
import { type Hypervisors, hypervisorsAmong } from "../hypervisors";
import { servingDaemonSets } from "../list";
import type { Site } from "../site";
import { Heartbeats } from "./heartbeats";

export class View {
  site: Site;
  readonly heartbeats = new Heartbeats();
  /** Why OpenStack cannot be used. */
  cloudFault?: string;
  private readonly nodes = new Mirror<V1Node>(nameOf);
  private readonly pods = new Mirror<V1Pod>(nameOf);
  private recent?: { at: number; site: Promise<Hypervisors> };

  /** It follows the cluster until the site's signal fires. */
  constructor(site: Site) {
    const { client, signal } = site;
    this.site = { ...site, isSilent: (node) => this.heartbeats.isSilent(node) };
    client.follow("nodes", this.nodes, signal);
    client.follow("pods", this.pods, signal);
    client.follow("nodeLeases", this.heartbeats, signal);
  }

  /** Why what is known may be out of date. */
  get fault(): string | undefined {
    return this.nodes.fault ?? this.pods.fault ?? this.heartbeats.fault;
  }

  node(name: string): V1Node | undefined {
    return this.nodes.of(name)[0];
  }

  allNodes(): V1Node[] {
    return this.nodes.all();
  }

  hypervisorNodes(): V1Node[] {
    const serving = servingDaemonSets(this.site);
    return this.nodes.all().filter((node) => serving.some((set) => selects(set, node)));
  }

  /** What a command would start with. Those who ask within `seconds` share its lists, which grow with the fleet. */
  async hypervisors(signal: AbortSignal, seconds = 0): Promise<Hypervisors> {
    if (!this.recent || Date.now() - this.recent.at >= seconds * 1000) {
      const site = this.readStack().then((read) =>
        hypervisorsAmong(read, this.nodes.all(), read.fleet.membersAmong(this.pods.all())),
      );
      this.recent = { at: Date.now(), site };
    }
    const site = await this.recent.site;
    return { ...site, signal, cloud: site.cloud.within({ signal }) };
  }

  /** Takes in the last `pulumi up`, and tries the credentials. It fails only if Keystone refuses them. */
  async refresh(): Promise<void> {
    const { cloud, report } = this.site;
    this.recent = undefined;
    await this.readStack().catch((error: unknown) => report(`cannot read the stack: ${(error as Error).message}`));
    this.cloudFault = await cloud.nova.checkAccess().then(
      () => undefined,
      (error: unknown) => {
        if (error instanceof SignInRefused) throw error;
        return (error as Error).message;
      },
    );
  }

  private async readStack(): Promise<Site> {
    const { client, deployed } = this.site;
    const record = await readRecord(client, ["hypervisors"]);
    if (!record) throw new Error("the stack is no longer deployed");
    const fleet = await readFleet(client, deployed.daemons, record.daemonSets);
    if (!fleet) throw new Error(unsettled);
    return (this.site = { ...this.site, fleet, deployed: deployedOf(record, deployed.daemons) });
  }
}
