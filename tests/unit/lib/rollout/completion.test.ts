import assert from "node:assert/strict";
import { planOf } from "../../../../components/compute-stack/plan";
import { outlookOf } from "../../../../lib/rollout/outlook";
import { baseConfig, FakeCluster, useOwnClock } from "../../../support/fake-cluster";

const plain = (count: number): string[] => Array<string>(count).fill("default");
const on = (app: string, ...nodes: number[]) => nodes.map((node) => `${app}@node${node}`);
const outlook = (cluster: FakeCluster) => outlookOf(cluster, planOf(cluster.settings).rollout);

const libvirtChange = { libvirt: { conf: { libvirtd: { max_workers: 7 } } } };
const exporterChange = { images: { exporter: "example.com/exporter:2" } };

describe("an update succeeds only when it is done", () => {
  useOwnClock();

  describe("with a new exporter", () => {
    const isNew = ({ spec }) => spec.containers[0].image === exporterChange.images.exporter;

    for (const seconds of [0, 30]) {
      it(`stops at the first node, in the next run too, if it crashes after ${seconds} s`, async () => {
        const cluster = new FakeCluster(plain(3)).apply({ ...exporterChange, rollout: { nodesAtOnce: 3 } });
        cluster.crash = (_app, _node, pod) =>
          isNew(pod) && Date.now() >= Number(pod.metadata.creationTimestamp) + seconds * 1000
            ? { message: "unknown flag", finishedAt: new Date() }
            : undefined;

        assert.match(await cluster.roll(), /stopped at node node1: .*exporter.*unknown flag/);
        assert.deepEqual(cluster.deleted, on("libvirt-exporter", 1));
        assert.match(await cluster.roll(), /stopped at node node1: .*unknown flag/);
        assert.deepEqual(cluster.deleted, []);
        assert.deepEqual([await cluster.apply({}).roll(), cluster.deleted], [undefined, on("libvirt-exporter", 1)]);
      });
    }

    async function secondsFor(change: object): Promise<number> {
      const [cluster, start] = [new FakeCluster(plain(10)).apply(change), Date.now()];
      cluster.longestTick = 500;
      assert.equal(await cluster.roll(), undefined);
      return (Date.now() - start) / 1000;
    }

    it("lets it settle on one node only", async () => {
      assert.ok((await secondsFor(exporterChange)) < 120);
    });

    it("adds no time to the nodes after the first", async () => {
      assert.ok((await secondsFor({ ...libvirtChange, ...exporterChange })) < (await secondsFor(libvirtChange)) + 10);
    });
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
      assert.match((await outlook(cluster)).due, /2 pods on node1, node2/);
    });

    it("passes while only a dead node is left, and rolls that once it is back", async () => {
      const cluster = new FakeCluster(plain(2)).apply(libvirtChange);
      cluster.machines.get("node1").dead = true;
      assert.deepEqual([await cluster.roll(), await cluster.roll()], [undefined, undefined]);
      assert.equal((await outlook(cluster)).due, undefined);
      cluster.machines.get("node1").dead = false;
      assert.deepEqual([await cluster.roll(), cluster.deleted], [undefined, on("libvirt", 1)]);
    });

    it("keeps a tainted node due, so that the next update fails too, until it is cordoned", async () => {
      const cluster = new FakeCluster(plain(2)).apply(libvirtChange);
      cluster.machines.get("node1").taints = [{ key: "maintenance", effect: "NoSchedule" }];
      await cluster.roll();
      const { due, left } = await outlook(cluster);
      assert.match(`${due} ${left.join()}`, /^1 pod on node1 .*has a taint .* The update will fail/);
      cluster.machines.get("node1").cordoned = true;
      assert.deepEqual([(await outlook(cluster)).due, await cluster.roll()], [undefined, undefined]);
    });
  });

  describe("after a write to a referenced ConfigMap", () => {
    const config = {
      ceph: { volumes: { ...baseConfig.ceph.volumes, conf: { configMap: "ceph-etc", key: "ceph.conf" } } },
      controlPlane: { ...baseConfig.controlPlane, ca: { configMap: "site", key: "ca" } },
      libvirt: {
        env: { LEVEL: { configMap: "site", key: "level" } },
        extraMounts: { hooks: { configMap: "hooks", mountPath: "/etc/libvirt/hooks" } },
      },
    };
    for (const [name, key, restarted] of [
      ["ceph-etc", "ceph.conf", [...on("libvirt", 1), ...on("nova-compute", 1)]],
      ["ceph-etc", "other", []],
      ["site", "ca", on("nova-compute", 1)],
      ["site", "level", on("libvirt", 1)],
      ["hooks", "qemu", []],
      ["kube-root-ca.crt", "ca.crt", []],
    ] as const) {
      it(`restarts ${restarted.join(" and ") || "nothing"} for ${key} in ${name}, once`, async () => {
        const cluster = new FakeCluster(plain(1), 0, config);
        const managedFields = [{ time: new Date(), fieldsV1: { "f:data": { [`f:${key}`]: {} } } }];
        cluster.configMaps.set(name, { creationTimestamp: new Date(0), managedFields });
        const { due = "" } = await outlook(cluster);
        assert.equal(due.includes(`as ConfigMap ${name} was changed`), restarted.length > 0);
        assert.deepEqual([await cluster.roll(), cluster.deleted], [undefined, restarted]);
        assert.deepEqual([await cluster.roll(), cluster.deleted], [undefined, []]);
      });
    }
  });
});
