import assert from "node:assert/strict";
import type { FakeCloud } from "../../support/fake-cloud";
import { useOwnClock } from "../../support/fake-cluster";
import { FakeSite, fatesOf } from "../../support/fake-site";

describe("a guest whose QEMU can crash under TLS 1.3", () => {
  useOwnClock();
  let site: FakeSite;
  let cloud: FakeCloud;
  const old = { bootsFromVolume: true, domain: { mayOfferTls13: true } };
  beforeEach(() => void ({ cloud } = site = new FakeSite()));

  /** The pods that these nodes have now are of 0.1.0. */
  async function leaveBehind(...nodes: string[]): Promise<void> {
    for (const { spec } of await site.cluster.pods())
      if (nodes.includes(spec.nodeName)) spec.containers = spec.containers.map((one) => ({ ...one, env: [] }));
  }

  it("goes past a chart's host and one of 0.1.0, though they have more room", async () => {
    cloud.addHost("node9");
    await leaveBehind("node2");
    cloud.add("ballast", "node3");
    cloud.add("old", "node1", old);
    assert.equal((await site.run("drain node1")).code, 0);
    assert.equal(cloud.whereabouts().old, "ACTIVE on node3");
  });

  it("stays if there is no other, with the way out, while guests with a new QEMU leave", async () => {
    cloud.addHost("node9");
    await leaveBehind("node2", "node3");
    cloud.add("old", "node1", old);
    cloud.add("new", "node1", { bootsFromVolume: true });
    for (const flags of ["--dry-run", "--to node2", ""]) {
      const { code, json } = await site.run(`drain node1 --json ${flags}`);
      assert.equal(code, 1);
      assert.match(fatesOf(json.nodes[0].guests).old, /may crash in a long migration.*update one/);
    }
    assert.deepEqual(cloud.whereabouts(), { old: "ACTIVE on node1", new: "ACTIVE on node2" });
  });

  it("is not left to the scheduler when that refuses each safe host", async () => {
    cloud.addHost("node9");
    for (const node of ["node2", "node3"]) cloud.host(node).shunned = true;
    cloud.add("old", "node1", old);
    await site.run("drain node1");
    assert.equal(cloud.whereabouts().old, "ACTIVE on node1");
  });

  it("goes to the nodes that `roll --drain` has updated, as its dry run foretells", async () => {
    await leaveBehind("node1", "node2", "node3");
    site.apply({ libvirt: { conf: { libvirtd: { max_workers: 7 } } } });
    for (const node of ["node1", "node2", "node3"]) cloud.add(`of-${node}`, node, old);
    for (const flags of ["--dry-run", ""]) {
      const { steps, error } = (await site.run(`roll --drain --json ${flags}`)).json;
      assert.deepEqual([steps.map(({ empty }) => empty), error], [[false, true, true], undefined], flags);
    }
    assert.equal(cloud.whereabouts()["of-node2"], "ACTIVE on node1");
  });
});
