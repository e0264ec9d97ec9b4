import assert from "node:assert/strict";
import * as pulumi from "@pulumi/pulumi";
import { CephSecrets, Issuers, Keepalived, Libvirt, Monitoring, NovaCompute } from "../../../components";
import { controlPlane, vip, volumes } from "./stacks";

const generated = "11111111-2222-4333-8444-555555555555";

/** Runs a program under mocks, and returns its resources' inputs by type and name. */
async function resourcesOf(program: () => pulumi.Output<unknown>[]) {
  const resources = new Map();
  const newResource = ({ type, name, inputs }) => {
    resources.set(`${type.split(":").at(-1)} ${name}`, inputs);
    return { id: name, state: { ...inputs, result: generated } };
  };
  await pulumi.runtime.setMocks({ newResource, call: ({ inputs }) => inputs });
  const done = pulumi.all(program());
  await new Promise((resolve) => done.apply(resolve));
  return resources;
}

describe("the components in someone else's program", () => {
  it("wire together by hand, with a generated UUID and a key that is an Output", async () => {
    const resources = await resourcesOf(() => {
      const issuers = new Issuers("pki");
      const ceph = new CephSecrets("ceph", { ceph: { volumes: { ...volumes, key: pulumi.secret("AAAA\n") } } });
      const after = { dependsOn: [issuers, ceph] };
      const nova = { disks: { type: "ceph", ceph: "volumes" } } as const;
      return [
        new Libvirt("virt", { issuers: issuers.signers, ceph: ceph.clients }, after).applied,
        new NovaCompute("nova", { controlPlane, nova, ceph: ceph.clients, pools: { dense: {} } }, after).applied,
      ];
    });

    assert.equal(resources.get("ConfigMap virt/compute-libvirt-default").data["ceph-volumes.uuid"], generated);
    assert.ok(resources.get("ConfigMap nova/compute-nova-dense").data["nova-ceph.conf"].includes(generated));
    assert.deepEqual(resources.get("Secret ceph/compute-ceph").stringData.value, { volumes: "AAAA" });
  });

  it("each work alone", async () => {
    const resources = await resourcesOf(() => [
      new Libvirt("a", { issuers: { api: { name: "api" }, vnc: { name: "vnc" } } }).applied,
      new NovaCompute("b", { controlPlane }).applied,
      new Keepalived("c", { namespace: "edge", keepalived: { instances: { vip } } }).applied,
      new Monitoring("d", {}).applied,
    ]);

    assert.deepEqual([...resources.keys()].filter((key) => key.startsWith("DaemonSet")).sort(), [
      "DaemonSet a/compute-libvirt-default",
      "DaemonSet b/compute-nova-default",
      "DaemonSet c/compute-keepalived",
      "DaemonSet d/compute-exporter",
    ]);
    assert.equal(resources.get("DaemonSet c/compute-keepalived").metadata.namespace, "edge");
  });

  it("say so when an Output stands where a plain value must", () => {
    for (const args of [
      { namespace: pulumi.output("a") },
      { nodes: pulumi.output({}) },
      { nodes: { selector: pulumi.output({}) } },
      { nodes: { uid: pulumi.output(1) } },
    ]) {
      assert.throws(() => new Monitoring("e", args), /: is a secret or an Output/);
    }
  });
});
