// Each node's BMC, behind the product's own checks of whose it is.
import type { BmcDriver, Endpoint, Power } from "../../lib/hypervisors/fencing/driver";
import { type FakeCloud, stage } from "./fake-cloud";
import { type FakeCluster, systemUuidOf } from "./fake-cluster";

export const bmcConfig = { bmc: { protocol: "redfish", host: "{node}-bmc.example.com", secret: "bmcs" } };

interface Fault {
  /** The machine that it really controls. */
  wiredTo?: string;
  isSilent?: boolean;
  claimsOff?: boolean;
  /** The power goes this long after it has accepted the command. */
  lateSeconds?: number;
}

export class FakeBmcs implements BmcDriver {
  /** By the node whose BMC it should be. */
  readonly faults = new Map<string, Fault>();
  /** The nodes that had power, and were switched off. */
  readonly switchedOff: string[] = [];
  calls = 0;

  constructor(
    cluster: FakeCluster,
    private readonly cloud: FakeCloud,
  ) {
    cluster.secretValues.set(bmcConfig.bmc.secret, { username: "fencer", password: "hunter2" });
  }

  async systems(endpoint: Endpoint) {
    return [{ uuid: systemUuidOf((await this.reach(endpoint)).node) }];
  }

  async power(endpoint: Endpoint): Promise<Power> {
    const { node, claimsOff } = await this.reach(endpoint);
    return claimsOff || this.cloud.host(node).offSince !== undefined ? "off" : "on";
  }

  async powerOff(endpoint: Endpoint): Promise<void> {
    const { node, claimsOff, lateSeconds = 0 } = await this.reach(endpoint);
    if (claimsOff || this.cloud.host(node).offSince !== undefined) return;
    this.switchedOff.push(node);
    void stage(lateSeconds).then(() => this.cloud.cutPower(node));
  }

  private async reach({ host }: Endpoint) {
    const own = host.replace(/-bmc\..*/, "");
    const fault = this.faults.get(own) ?? {};
    this.calls++;
    await stage(fault.isSilent ? 20 : 0.4);
    if (fault.isSilent) throw new Error(`${host} gives no answer`);
    return { ...fault, node: fault.wiredTo ?? own };
  }
}
