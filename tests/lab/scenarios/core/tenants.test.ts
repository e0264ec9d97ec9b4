import { assertUnnoticed, ensureDeployed, type Failure, Server, underLoad, up } from "../../drivers";
import { assertRestarts } from "../../drivers/turnover";

const change = {
  libvirt: { conf: { libvirtd: { max_workers: 21 } } },
  nova: { conf: { DEFAULT: { max_concurrent_builds: 9 } } },
  rollout: { nodesAtOnce: 1 },
};
const names = ["node1", "node2"];

/** A resize needs another host, and of two there is none while one takes no servers. The server runs on. */
const hadNowhereToGo = ({ operation, fault }: Failure) =>
  operation === "resize" && fault.kind !== "ERROR" && /No ?valid ?host/i.test(fault.reason);

describe("tenants at work on two nodes", () => {
  before(() => ensureDeployed());
  after(() => Server.deleteAll());

  it("do not notice that libvirt and nova restart", async () => {
    const outcome = await underLoad({ seed: 1, atLeast: 30 }, () =>
      assertRestarts("libvirt", names, () => assertRestarts("nova-compute", names, () => up(change))),
    );

    assertUnnoticed(outcome, hadNowhereToGo);
  });
});
