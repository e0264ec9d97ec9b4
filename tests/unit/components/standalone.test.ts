import assert from "node:assert/strict";
import { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { CephSecrets, Issuers, Keepalived, Libvirt, Monitoring, NovaCompute } from "../../../components";
import { generated, resourcesOf } from "./mocks";
import { controlPlane, vip, volumes } from "./stacks";

describe("the components in someone else's program", () => {
  it("wire together by hand, with a generated UUID and a key that is an Output", async () => {
    const resources = await resourcesOf(() => {
      const issuers = new Issuers("pki");
      const ceph = new CephSecrets("ceph", { ceph: { volumes: { ...volumes, key: pulumi.secret("AAAA\n") } } });
      const after = { dependsOn: [issuers, ceph] };
      const nova = { disks: { type: "ceph", ceph: "volumes" } } as const;
      return [
        new Libvirt("virt", { issuers: issuers.signers, ceph: ceph.clients }, after),
        new NovaCompute("nova", { controlPlane, nova, ceph: ceph.clients, pools: { dense: {} } }, after),
      ];
    });

    assert.equal(resources.get("ConfigMap virt/compute-libvirt-default").data["ceph-volumes.uuid"], generated);
    assert.ok(resources.get("ConfigMap nova/compute-nova-dense").data["nova-ceph.conf"].includes(generated));
    assert.deepEqual(resources.get("Secret ceph/compute-ceph").stringData.value, { volumes: "AAAA" });
  });

  it("each work alone", async () => {
    const resources = await resourcesOf(() => [
      new Libvirt("a", { issuers: { api: { name: "api" }, vnc: { name: "vnc" } } }),
      new NovaCompute("b", { controlPlane }),
      new Keepalived("c", { namespace: "edge", keepalived: { instances: { vip } } }),
      new Monitoring("d", {}),
    ]);

    assert.deepEqual([...resources.keys()].filter((key) => key.startsWith("DaemonSet")).sort(), [
      "DaemonSet a/compute-drain-agent-default",
      "DaemonSet a/compute-libvirt-default",
      "DaemonSet b/compute-nova-default",
      "DaemonSet c/compute-keepalived",
      "DaemonSet d/compute-exporter",
    ]);
    assert.equal(resources.get("DaemonSet c/compute-keepalived").metadata.namespace, "edge");
    for (const [key, { spec }] of resources)
      if (key.startsWith("DaemonSet")) assert.equal(spec.updateStrategy.rollingUpdate.maxUnavailable, 1, key);
  });

  it("take a Promise as a credential", async () => {
    const ceph = { volumes: { ...volumes, key: Promise.resolve("AAAA") } };
    const resources = await resourcesOf(() => new CephSecrets("ceph", { ceph }));
    assert.deepEqual(resources.get("Secret ceph/compute-ceph").stringData.value, { volumes: "AAAA" });
  });

  it("use the provider that they are given", async () => {
    const resources = await resourcesOf(() => new Monitoring("d", {}, { providers: [new Provider("mine")] }));
    assert.match(resources.get("DaemonSet d/compute-exporter").provider, /::mine::/);
  });

  it("say so when an Output stands where a plain value must", () => {
    for (const args of [
      { namespace: pulumi.output("a") },
      { namespace: Promise.resolve("a") },
      { nodes: pulumi.output({}) },
      { nodes: { selector: pulumi.output({}) } },
      { nodes: { uid: pulumi.output(1) } },
    ]) {
      assert.throws(() => new Monitoring("e", args), /: is a secret or an Output/);
    }
  });
});
