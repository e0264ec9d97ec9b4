import assert from "node:assert/strict";
import { baseConfig, FakeCluster, useOwnClock } from "../../../support/fake-cluster";
import { libvirtChange, novaChange, on, plain, preview } from "../../../support/rollout";

const keepalivedChange = { keepalived: { ...baseConfig.keepalived, waitSeconds: 7 } };
const brokenImage = { images: { libvirt: "example.com/bad:1" } };
const neverReady = (_app, _node, { spec }) => (spec.containers[0].image.includes("/bad") ? "no answer" : undefined);

describe("the rollout", () => {
  useOwnClock();

  it("touches nothing that is current", async () => {
    const cluster = new FakeCluster(plain(3), 2);
    assert.equal(await cluster.roll(), undefined);
    assert.deepEqual([cluster.deleted, cluster.warned], [[], []]);
  });

  it("goes node by node over all pools, libvirt before nova, and shows where it is", async () => {
    const pools = { dense: {} };
    const cluster = new FakeCluster(["default", "dense", "default"], 0, { pools });

    assert.equal(await cluster.apply({ pools, ...libvirtChange, ...novaChange }).roll(), undefined);

    assert.deepEqual(
      cluster.deleted,
      [1, 2, 3].flatMap((node) => [...on("libvirt", node), ...on("nova-compute", node)]),
    );
    assert.equal(cluster.mostNodesDown, 1);
    assert.ok(cluster.progress.includes("Step 2 of 3, node node2: restarting nova-compute"));
  });

  for (const [behaviour, pools, most] of [
    ["has one budget for all pools", { a: {}, b: {} }, 3],
    ["lets no pool raise the budget", { a: { rollout: { nodesAtOnce: 9 } }, b: { rollout: { nodesAtOnce: 9 } } }, 3],
    ["lets a pool lower its share", { a: { rollout: { nodesAtOnce: 1 } }, b: { rollout: { nodesAtOnce: 1 } } }, 2],
  ] as const) {
    it(behaviour, async () => {
      const cluster = new FakeCluster(["a", "b", "a", "b", "a", "b", "a"], 0, { pools });
      await cluster.apply({ pools, rollout: { nodesAtOnce: 3 }, ...libvirtChange }).roll();
      assert.deepEqual([cluster.deleted.length, cluster.mostNodesDown], [7, most]);
    });
  }

  it("leaves a pool that is rolled by hand, and says so", async () => {
    const pools = { pets: { rollout: { manual: true } } };
    const cluster = new FakeCluster(["pets", "default"], 0, { pools });
    await cluster.apply({ pools, ...libvirtChange }).roll();
    assert.deepEqual(cluster.deleted, on("libvirt", 2));
    assert.match(cluster.warned.join(), /1 outdated pods are left running/);
  });

  it("restarts keepalived first, alone whatever the budget, and the holder last", async () => {
    const cluster = new FakeCluster(plain(3), 3);
    cluster.holders.add("node1");
    await cluster.apply({ ...keepalivedChange, rollout: { nodesAtOnce: 3 } }).roll();
    assert.deepEqual([cluster.deleted, cluster.mostNodesDown], [on("keepalived", 2, 3, 1), 1]);

    await cluster.apply(novaChange).roll();
    assert.deepEqual(cluster.deleted, [...on("keepalived", 2, 3, 1), ...on("nova-compute", 1, 2, 3)]);
  });

  it("does not wait for a broken daemon that a revert is about to delete", async () => {
    const cluster = new FakeCluster(plain(2), 2);
    cluster.fault = (app) => (app === "keepalived" ? "no such interface" : undefined);
    assert.match(await cluster.roll(), /no such interface/);
    cluster.undeclared = ["compute-keepalived"];
    assert.equal(await cluster.roll(), undefined);
  });

  it("spares a node whose taint would keep the next pod off it, and fails after the others", async () => {
    const cluster = new FakeCluster(plain(2));
    cluster.machines.get("node1").taints = [{ key: "maintenance", effect: "NoSchedule" }];
    assert.match(await cluster.apply(libvirtChange).roll(), /\nNode node1 has a taint .* Remove the taint/);
    assert.deepEqual(cluster.deleted, on("libvirt", 2));
    assert.match(cluster.warned.join(), /Skipped node node1, which has a taint/);
  });

  it("spares the holder while its only standby is down", async () => {
    const cluster = new FakeCluster(plain(2), 2);
    cluster.holders.add("node1");
    cluster.machines.get("node2").dead = true;
    cluster.fault = (_app, node) => (node === "node2" ? "its node is dead" : undefined);
    assert.match(await cluster.apply(keepalivedChange).roll(), /Node node1 holds .* Bring a standby back/);
    assert.deepEqual(cluster.deleted, []);
    assert.match(cluster.warned.join(), /node1, which holds the virtual addresses/);
  });

  it("stops where a new libvirt leaves nova unready", async () => {
    const cluster = new FakeCluster(plain(3));
    cluster.onDelete = () => (cluster.fault = (app) => (app === "nova-compute" ? "no heartbeat" : undefined));
    assert.match(await cluster.apply(libvirtChange).roll(), /stopped at node node1: .*no heartbeat/);
    assert.deepEqual(cluster.deleted, on("libvirt", 1));
  });

  it("leaves the holder alone when a standby fails", async () => {
    const cluster = new FakeCluster(plain(2), 2);
    cluster.holders.add("node1");
    cluster.fault = neverReady;
    assert.match(await cluster.apply({ images: { keepalived: "example.com/bad:1" } }).roll(), /stopped at node node2/);
    assert.deepEqual(cluster.deleted, on("keepalived", 2));
  });

  it("stops at the first node that fails, goes no further next time, and recovers on a revert", async () => {
    const cluster = new FakeCluster(plain(3));
    cluster.fault = neverReady;

    assert.match(await cluster.apply(brokenImage).roll(), /node node1: after 900 s, compute-libvirt-.*no answer/);
    assert.deepEqual(cluster.deleted, on("libvirt", 1));
    assert.match(await cluster.roll(), /stopped at node node1/);
    assert.deepEqual(cluster.deleted, []);

    assert.equal(await cluster.apply({}).roll(), undefined);
    assert.deepEqual(cluster.deleted, on("libvirt", 1));
  });

  it("resumes once the cause is mended, and until then touches no healthy node", async () => {
    const cluster = new FakeCluster(plain(5));
    cluster.fault = (app, node) =>
      app === "libvirt" && node === "node2" && cluster.deleted.length > 0 ? "full disk" : undefined;
    assert.match(await cluster.apply({ ...libvirtChange, rollout: { nodesAtOnce: 2 } }).roll(), /node node2/);
    const reached = cluster.deleted;
    assert.deepEqual(reached.slice(0, 2), on("libvirt", 1, 2));

    cluster.fault = (app, node) => (app === "libvirt" && node === "node2" ? "full disk" : undefined);
    assert.match(await cluster.roll(), /full disk/);
    assert.deepEqual(cluster.deleted, []);

    cluster.fault = () => undefined;
    assert.equal(await cluster.roll(), undefined);
    assert.deepEqual([...reached, ...cluster.deleted], on("libvirt", 1, 2, 3, 4, 5));
  });

  for (const [app, change] of [
    ["nova-compute", novaChange],
    ["libvirt", libvirtChange],
  ] as const) {
    it(`restarts one ${app} in a fleet that is unready, however often it runs`, async () => {
      const cluster = new FakeCluster(plain(6)).apply({ ...change, rollout: { nodesAtOnce: 2 } });
      cluster.fault = (daemon) => (daemon === "nova-compute" ? "no RabbitMQ" : undefined);

      assert.match(await cluster.roll(), /node node1: .*no RabbitMQ\n.*cordon node1`/);
      assert.deepEqual(cluster.deleted, on(app, 1));
      assert.match(await cluster.roll(), /no RabbitMQ/);
      assert.deepEqual(cluster.deleted, []);
    });
  }

  it("does every node before it fails for a drain guard that the cluster refuses", async () => {
    const cluster = new FakeCluster(plain(3)).apply(novaChange);
    cluster.fault = (daemon) => (daemon === "drain-agent" ? "a policy refuses its pod" : undefined);
    assert.match(await cluster.roll(), /compute-drain-agent-\S+ is not ready: .*a policy refuses its pod/);
    assert.deepEqual(cluster.deleted, on("nova-compute", 1, 2, 3));
  });

  it("deletes the finished pods of the drain guard of 0.2.0, and no other", async () => {
    const cluster = new FakeCluster(plain(2));
    for (const app of ["drain-guard", "other"]) {
      const metadata = { name: `compute-${app}-node1`, labels: { "app.kubernetes.io/name": app } };
      await cluster.createPod({ metadata, spec: { nodeName: "node1", containers: [] } });
    }
    assert.equal(await cluster.roll(), undefined);
    assert.deepEqual(
      [cluster.pullers.map(({ metadata }) => metadata.name), cluster.deleted],
      [["compute-other-node1"], []],
    );
  });

  it("skips and reports nodes that are dead or cordoned, one that dies on the way too", async () => {
    const cluster = new FakeCluster(plain(5)).apply(libvirtChange);
    cluster.machines.get("node1").dead = cluster.machines.get("node2").cordoned = true;
    cluster.onDelete = () => (cluster.machines.get("node4").dead = true);

    assert.equal(await cluster.roll(), undefined);

    assert.deepEqual(cluster.deleted, on("libvirt", 3, 5));
    assert.deepEqual(
      cluster.warned.map((warning) => /node\d, which [^.]+/.exec(warning)[0]),
      ["node1, which is not ready", "node2, which is cordoned", "node4, which is not ready"],
    );
  });

  it("stops when a node dies under its new pod", async () => {
    const cluster = new FakeCluster(plain(2)).apply(libvirtChange);
    cluster.onDelete = (node) => (cluster.machines.get(node).dead = true);
    cluster.fault = (_app, node) => (cluster.machines.get(node).dead ? "lost" : undefined);
    assert.match(await cluster.roll(), /stopped at node node1/);
    assert.deepEqual(cluster.deleted, on("libvirt", 1));
  });

  it("outlasts an API server that is away for a moment", async () => {
    const cluster = new FakeCluster(plain(2)).apply(libvirtChange);
    const deletePod = cluster.deletePod.bind(cluster);
    const back = Date.now() + 30_000;
    cluster.deletePod = (pod) => (Date.now() < back ? Promise.reject(new Error("refused")) : deletePod(pod));
    assert.equal(await cluster.roll(), undefined);
    assert.deepEqual(cluster.deleted, on("libvirt", 1, 2));
  });

  describe("under an identity that lacks a right", () => {
    for (const right of ["delete pods", "create pods", "watch nodes", "create pods/exec", "update leases"]) {
      it(`names \`${right}\` at once, and touches no pod`, async () => {
        const [cluster, start] = [new FakeCluster(plain(2), 2).apply(libvirtChange), Date.now()];
        cluster.denied = [right];
        assert.match(await cluster.roll(), new RegExp(`may not ${right}, which the rollout needs`));
        assert.deepEqual([cluster.deleted, Date.now() - start < 5000], [[], true]);
      });
    }

    it("names the Secret in which it could not see a rotation", async () => {
      const cluster = new FakeCluster(plain(1)).apply(libvirtChange);
      cluster.secrets.set("nova-keystone-user", "forbidden");
      assert.match(await cluster.roll(), /may not get secrets\/nova-keystone-user/);
      assert.deepEqual(cluster.deleted, []);
    });
  });

  describe("with nodes that it skips", () => {
    it("fails if it reaches none, and stays due", async () => {
      const cluster = new FakeCluster(plain(2)).apply(libvirtChange);
      cluster.machines.get("node1").dead = cluster.machines.get("node2").cordoned = true;
      assert.match(await cluster.roll(), /Node node2 is cordoned. No node of libvirt can be reached/);
      assert.match((await preview(cluster)).due, /2 pods on node1, node2/);
    });

    it("passes while only a dead node is left, and rolls that once it is back", async () => {
      const cluster = new FakeCluster(plain(2)).apply(libvirtChange);
      cluster.machines.get("node1").dead = true;
      assert.deepEqual([await cluster.roll(), await cluster.roll()], [undefined, undefined]);
      assert.equal((await preview(cluster)).due, undefined);
      cluster.machines.get("node1").dead = false;
      assert.deepEqual([await cluster.roll(), cluster.deleted], [undefined, on("libvirt", 1)]);
    });

    it("keeps a tainted node due, so that the next update fails too, until it is cordoned", async () => {
      const cluster = new FakeCluster(plain(2)).apply(libvirtChange);
      cluster.machines.get("node1").taints = [{ key: "maintenance", effect: "NoSchedule" }];
      await cluster.roll();
      const { due, left } = await preview(cluster);
      assert.match(`${due} ${left.join()}`, /^1 pod on node1 .*has a taint .* The update will fail/);
      cluster.machines.get("node1").cordoned = true;
      assert.deepEqual([(await preview(cluster)).due, await cluster.roll()], [undefined, undefined]);
    });
  });
});
