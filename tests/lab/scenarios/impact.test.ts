import assert from "node:assert/strict";
import type { Report } from "../../../cli/impact/report";
import { impactOn } from "../../support/impact";
import {
  control,
  ensureDeployed,
  exporter,
  holders,
  keepalived,
  kubectl,
  labStack,
  node1,
  node2,
  rotateCephKey,
  setSecret,
  up,
  vips,
} from "../drivers";
import { labConfig } from "../drivers/lab-config";
import { endedBy } from "../drivers/turnover";
import type { Config } from "../../support/stack";
import { waitFor } from "../../support/wait";

const both = (daemon: string) => [`${daemon}@node1`, `${daemon}@node2`];
const { instances } = labConfig.keepalived as { instances: Config };
const guarded = {
  interface: "eth1",
  routerId: 77,
  addresses: ["198.51.100.205/25"],
  version: 2,
  password: { secret: "vrrp", key: "password" },
};
const reverted = { allowChangeFrom: { "pools.spare": "deployed" } };

// Each change comes on top of those before it.
describe("computectl impact names exactly the pods that pulumi up then ends", () => {
  let changes: Config = {};

  before(() => ensureDeployed());

  after(async () => {
    await kubectl(["uncordon", node1.name]);
    await ensureDeployed(reverted);
    await kubectl(["delete", "secret", "vrrp", "--ignore-not-found"]);
  });

  async function assertForetold(change: Config, expected: string[]): Promise<Report> {
    changes = { ...changes, ...change };
    const stack = await labStack();
    await stack.configure({ ...labConfig, ...changes });
    const { code, stdout } = await impactOn(stack, { flags: ["--json"], prefix: control.networkPrefix });
    assert.equal(code, 0, stdout);
    const report = JSON.parse(stdout) as Report;
    const foretold = report.daemons.flatMap(({ daemon, nodes }) =>
      [...nodes.restart, ...nodes.stop].map((node) => `${daemon}@${node}`),
    );

    const ended = await endedBy(async () => {
      await up(changes);
      const isOff = changes.monitoring?.exporter?.enabled === false;
      // Kubernetes removes a deleted DaemonSet and its pods in its own time.
      if (isOff) await kubectl(["wait", "--for=delete", "--timeout=2m", "daemonset/compute-exporter"]);
      for (const node of [node1, node2]) await (isOff ? exporter.gone(node) : exporter.ready(node));
    });

    assert.deepEqual({ foretold: foretold.sort(), ended }, { foretold: expected, ended: expected });
    return report;
  }

  it("none for a new pool without nodes, a larger budget and a rotated Ceph key", async () => {
    await rotateCephKey();
    await assertForetold({ pools: { spare: {} }, rollout: { nodesAtOnce: 2, timeoutSeconds: 240 } }, []);
  });

  it("for the exporter's resources", async () => {
    const resources = { requests: { cpu: "11m" } };
    await assertForetold({ monitoring: { exporter: { resources } } }, both("libvirt-exporter"));
  });

  it("for a new virtual address", async () => {
    await setSecret("vrrp", { password: "first" });
    const { addresses } = await assertForetold(
      { keepalived: { instances: { ...instances, guarded } } },
      both("keepalived"),
    );
    assert.deepEqual(addresses.map(({ effect }) => effect).sort(), ["added", "moves", "moves", "moves", "moves"]);
  });

  it("for a rotated password, whose holder goes last", async () => {
    // The first node by name is the one that only its addresses can put last.
    await keepalived.replace(node2);
    for (const address of [...Object.values(vips).map((vip) => vip.address), "198.51.100.205"]) {
      await waitFor(
        `node1 alone to hold ${address}`,
        async () => (await holders(address)).map(({ name }) => name).join() === "node1",
      );
    }
    await setSecret("vrrp", { password: "second" });

    const { addresses } = await assertForetold({}, both("keepalived"));

    assert.equal(addresses.find(({ address }) => address === "198.51.100.205")?.effect, "doubled");
    const [first, second] = [await keepalived.pod(node2), await keepalived.pod(node1)];
    assert.ok(first.metadata.creationTimestamp < second.metadata.creationTimestamp, "the holder went first");
  });

  it("for a nova option, but not on a cordoned node", async () => {
    await kubectl(["cordon", node1.name]);
    await assertForetold({ nova: { ...(labConfig.nova as Config), reservedMemoryMiB: 600 } }, ["nova-compute@node2"]);
  });

  it("for a libvirtd option, on the same node", async () => {
    await assertForetold({ libvirt: { conf: { libvirtd: { max_workers: 41 } } } }, ["libvirt@node2"]);
  });

  it("none for a QEMU option in a fleet that is rolled by hand", async () => {
    await kubectl(["uncordon", node1.name]);
    await assertForetold({ libvirt: { conf: { qemu: { max_files: 4096 } } }, rollout: { manual: true } }, []);
  });

  it("for turning the exporter off", async () => {
    await assertForetold({ monitoring: { exporter: { enabled: false } } }, both("libvirt-exporter"));
  });

  it("for a revert, which spares the pods that the changes never reached", async () => {
    changes = {};
    await assertForetold(reverted, [...both("keepalived"), "libvirt@node2", "nova-compute@node2"]);
  });
});
