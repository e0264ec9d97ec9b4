import assert from "node:assert/strict";
import { baseConfig, FakeCluster, useOwnClock } from "../../../support/fake-cluster";
import { on, plain, preview } from "../../../support/rollout";

describe("the outdated pods", () => {
  useOwnClock();

  describe("after a write to a referenced Secret", () => {
    const written = (fieldsV1: object) => ({
      creationTimestamp: new Date(0),
      managedFields: [{ time: new Date(), fieldsV1 }],
    });

    for (const [what, secret, fields, restarted] of [
      ["a password", "nova-keystone-user", { "f:data": { "f:OS_PASSWORD": {} } }, on("nova-compute", 1, 2)],
      ["an applied URL", "nova-rabbitmq-user", { "f:stringData": { "f:TRANSPORT_URL": {} } }, on("nova-compute", 1, 2)],
      ["a key that no pod reads", "nova-keystone-user", { "f:data": { "f:other": {} } }, []],
      ["a label", "nova-keystone-user", { "f:metadata": { "f:labels": {} } }, []],
      ["a Ceph key", "keyring", { "f:data": { "f:key": {} } }, []],
    ] as const) {
      it(`restarts ${restarted.length > 0 ? "its readers, once," : "nothing"} for ${what}`, async () => {
        const cluster = new FakeCluster(plain(2), 2);
        cluster.secrets.set(secret, written(fields));
        await cluster.roll();
        assert.deepEqual(cluster.deleted, restarted);
        await cluster.roll();
        assert.deepEqual(cluster.deleted, []);
      });
    }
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
        const { due = "" } = await preview(cluster);
        assert.equal(due.includes(`as ConfigMap ${name} was changed`), restarted.length > 0);
        assert.deepEqual([await cluster.roll(), cluster.deleted], [undefined, restarted]);
        assert.deepEqual([await cluster.roll(), cluster.deleted], [undefined, []]);
      });
    }
  });
});
