// The other files show the doctor the faults that they cause anyway. These are the rest.
import assert from "node:assert/strict";
import {
  apply,
  computectl,
  control,
  diagnoses,
  ensureDeployed,
  exporter,
  Guest,
  healthyFleet,
  holders,
  keepalived,
  kubectl,
  libvirt,
  node1,
  node2,
  node3,
  novaCompute,
  sickNote,
  vips,
} from "../drivers";
import { waitFor } from "../../support/wait";

describe("computectl doctor", () => {
  let guest: Guest;

  before(async () => {
    await ensureDeployed();
    guest = await Guest.start(node1, "patient");
  });

  after(async () => {
    await guest.destroy();
    await healthyFleet();
  });

  it("prints a table and nothing else for a healthy fleet", async () => {
    const { nodes } = await healthyFleet();
    const { code, stdout } = await computectl(["doctor", "--stack=lab"]);

    assert.equal(code, 0);
    assert.match(
      stdout,
      /^POOL +NODE +LIBVIRT .*\ndefault +node1 +(ready +){5}\S+ +1 .*\ndefault +node2 +(ready +){5}\S+ +0 .*\n$/,
    );
    const notAfter = await libvirt.exec(node1, [
      "openssl",
      "x509",
      "-noout",
      "-enddate",
      "-in",
      "/etc/pki/qemu/libvirtd/server-cert.pem",
    ]);
    assert.equal(Date.parse(nodes[0].certificateExpires), Date.parse(notAfter.split("=")[1]));
    for (const { address } of Object.values(vips)) {
      const named = nodes.filter(({ addresses }) => addresses.includes(address));
      assert.deepEqual(
        named.map(({ name }) => name),
        (await holders(address)).map(({ name }) => name),
      );
    }
  });

  it("finds a virtual address that nobody holds, and gives a command that works", async () => {
    const inBoth = (command: string) =>
      Promise.all([node1, node2].map((node) => keepalived.exec(node, [command, sickNote])));
    await inBoth("touch");
    try {
      const { next } = await diagnoses("address-unheld", "addresses", /FAULT on node1, FAULT on node2/);
      assert.match(await control.sh(next), /Entering FAULT STATE/);
    } finally {
      await inBoth("rm");
    }
    await keepalived.ready(node2);
  });

  it("finds ready containers in a pod that is not", async () => {
    const silence = "OUTPUT --protocol tcp --dport 6443 --jump DROP";
    const unready = JSON.stringify({ status: { conditions: [{ type: "Ready", status: "False" }] } });
    await node2.sh(`iptables --insert ${silence}`);
    try {
      // What Kubernetes does when a kubelet goes silent, and what this one now cannot take back.
      await kubectl(["patch", "pod", await novaCompute.podName(node2), "--subresource=status", "--patch", unready]);
      await diagnoses("stale-readiness", node2, /kubelet/);
    } finally {
      await node2.sh(`iptables --delete ${silence}`);
    }
    await novaCompute.ready(node2);
  });

  it("blames a refused certificate request, and not the daemons that wait for it", async () => {
    const admission = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name: "freeze" } };
    const requests = { apiGroups: ["cert-manager.io"], apiVersions: ["*"], resources: ["certificaterequests"] };
    const matchConstraints = { resourceRules: [{ ...requests, operations: ["CREATE"] }] };
    const validations = [{ expression: "false", message: "no certificates this week" }];
    await apply(
      { ...admission, kind: "ValidatingAdmissionPolicy", spec: { matchConstraints, validations } },
      {
        ...admission,
        kind: "ValidatingAdmissionPolicyBinding",
        spec: { policyName: "freeze", validationActions: ["Deny"] },
      },
    );
    try {
      const request = { apiVersion: "cert-manager.io/v1", kind: "CertificateRequest", metadata: { name: "trial" } };
      const trial = JSON.stringify({ ...request, spec: { request: "AAAA", issuerRef: { name: "none" } } });
      const isRefused = (error: unknown) => String(error).includes("this week");
      await waitFor("the policy to take effect", () =>
        kubectl(["create", "--dry-run=server", "-f-"], trial).then(() => false, isRefused),
      );
      await node2.sh("rm /etc/pki/qemu/current");
      await libvirt.delete(node2);

      await diagnoses("certificate", node2, /refused.*no certificates this week/);
    } finally {
      await kubectl(["delete", "validatingadmissionpolicy,validatingadmissionpolicybinding", "freeze"]);
    }
  });

  it("finds a node whose pool does not exist", async () => {
    await node3.label({ "openstack-compute/pool": "dnese", "openstack-compute-node": "enabled" });
    try {
      await diagnoses("no-pod", node3, /the pool that its label names/);
    } finally {
      await node3.label({ "openstack-compute/pool": null, "openstack-compute-node": null });
      await exporter.gone(node3);
    }
  });
});
