import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { kubernetesVersion, oldKubernetesVersion } from "../../tools/toolchain";
import { run } from "../../tools/toolchain/run";
import { CertificateAgents } from "../support/certificate-agents";
import { SpareCluster } from "../support/spare-cluster";
import { Stack } from "../support/stack";
import { waitFor } from "../support/wait";

/** A webhook has the message in its name. */
const saying = (words: string) => new RegExp(`a hypervisor ${words}`.replaceAll(" ", "[ -]"), "i");

const refusals: [what: string, changes: object, reason: string][] = [
  ["for a CA", { isCA: true }, "may not ask for a CA"],
  ["for a long life", { duration: "720h1s" }, "must ask for at most 720h"],
  ["when it leaves its life to the issuer", { duration: undefined }, "must ask for at most 720h"],
  ["on another issuer", { issuerRef: { name: "compute-self-signed" } }, "may ask only the issuers"],
  [
    "on a ClusterIssuer of the same name",
    { issuerRef: { name: "libvirt-api", kind: "ClusterIssuer" } },
    "may ask only",
  ],
  ["on an external issuer of the same name", { issuerRef: { name: "libvirt-api", group: "a.test" } }, "may ask only"],
  ["for signing certificates", { usages: ["server auth", "cert sign"] }, "must ask for the usages"],
  ["for any purpose", { usages: undefined }, "must ask for the usages"],
  [
    "for a client of consoles",
    { issuerRef: { name: "libvirt-vnc" }, usages: ["server auth", "client auth"] },
    "may be a client only",
  ],
];

for (const version of new Set([kubernetesVersion, oldKubernetesVersion])) {
  const isRecent = Number(version.split(".")[1]) >= 30;

  describe(`a certificate request with a hypervisor's token, on Kubernetes ${version},`, () => {
    const spare = new SpareCluster({ version });
    const agents = new CertificateAgents(spare);
    const kubectl = (...args: string[]) => spare.kubectl("--namespace=openstack", ...args);
    const [node1, node2] = ["node1.rack-a", "node2.rack-a"];
    const own = `compute-libvirt-api.${node1}`;
    const as = async (node: string) => `--token=${await agents.tokenOf(node)}`;
    let stack: Stack;
    let request: string;

    /** An ordinary request, as the agent makes it, with `changes` to its spec. */
    async function ask(name: string, changes: object, ...flags: string[]): Promise<string> {
      const usages = ["digital signature", "key encipherment", "server auth"];
      const spec = { request, usages, duration: "720h", issuerRef: { name: "libvirt-api" }, ...changes };
      const [file, kind] = [join(stack.directory, "request.json"), "CertificateRequest"];
      await writeFile(file, JSON.stringify({ apiVersion: "cert-manager.io/v1", kind, metadata: { name }, spec }));
      return kubectl("create", "--filename", file, ...flags);
    }
    const tryAs = async (node: string, name: string, changes = {}) =>
      ask(name, changes, await as(node), "--dry-run=server");
    const withdraw = async (node: string, name: string) =>
      kubectl("delete", `certificaterequest/${name}`, "--wait=false", await as(node));
    const apiPin = async () =>
      JSON.parse(await kubectl("get", "configmap/compute-authorities", "-o=jsonpath={.data.api\\.json}"))[0].name;

    before(async () => {
      await kubectl("create", "namespace", "openstack");
      stack = await Stack.create();
      const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "/dev/null"];
      request = btoa(await run("openssl", ["req", "-new", ...key, "-subj", "/CN=node1"]));
    });
    after(() => stack.remove());

    for (const admissionPolicy of isRecent ? [true, false] : [false]) {
      describe(admissionPolicy ? "under the admission policy," : "under the webhooks,", () => {
        before(async () => {
          await stack.configure({
            cluster: { context: spare.context, kubeconfig: spare.kubeconfig },
            controlPlane: { profile: "atmosphere", consoleUrl: "https://console.example.com/" },
            issuers: { admissionPolicy },
          });
          await stack.up("--skip-preview");
          // The API server learns of either through a watch.
          await waitFor("the rules to take effect", () =>
            tryAs(node1, own, { isCA: true }).then(
              () => false,
              (error: unknown) => String(error).includes(admissionPolicy ? "denied request" : "calling webhook"),
            ),
          );
        });

        it("leaves the next update nothing to do", () => stack.preview("--expect-no-changes"));

        it("is signed when the real agent makes it, which leaves only its pins", async () => {
          assert.deepEqual(await agents.tend(`agent-${admissionPolicy}.rack-a`), []);
          assert.doesNotMatch(await kubectl("get", "certificaterequests", "-o=name"), /compute-libvirt-/);
        });

        for (const [what, changes, reason] of refusals) {
          it(`is refused ${what}`, () => assert.rejects(tryAs(node1, own, changes), saying(reason)));
        }

        it("is refused under a name that is no hypervisor's", () =>
          assert.rejects(tryAs(node1, "octavia-client"), saying("may make only its own")));

        it("can be made and withdrawn under the name that a pod of 0.2.0 gives it", async () => {
          await ask("compute-libvirt-api-node1-0123456789", {}, await as(node1));
          await withdraw(node1, "compute-libvirt-api-node1-0123456789");
        });

        it("cannot be the removal of someone else's", async () => {
          await ask("someones", {});
          await assert.rejects(withdraw(node1, "someones"), saying("may delete only its own"));
          await kubectl("delete", "certificaterequest/someones");
        });

        it("can replace a CA's pin only while that is not signed, and only from that CA's issuer", async () => {
          const pin = await apiPin();
          await assert.rejects(withdraw(node1, pin), saying("may delete only its own"));

          await kubectl("delete", `certificaterequest/${pin}`);
          await assert.rejects(tryAs(node1, pin, { issuerRef: { name: "libvirt-vnc" } }), saying("may make only its"));
          await ask(pin, { request: btoa("no issuer signs this") }, await as(node1));
          await withdraw(node2, pin);
        });

        if (isRecent) {
          for (const name of [own, "compute-libvirt-vnc-node1-0123456789"]) {
            it(`named ${name} is out of another node's reach`, async () => {
              await assert.rejects(tryAs(node2, name), saying("may make only its own"));
              await ask(name, {}, await as(node1));
              await assert.rejects(withdraw(node2, name), saying("may delete only its own"));
              await withdraw(node1, name);
            });
          }

          it("is out of reach of a node whose name is a part of that node's", async () => {
            for (const node of ["node1", "rack-a"]) {
              await assert.rejects(tryAs(node, own), saying("may make only its own"));
            }
          });
        }

        it("cannot read the CA's key instead", async () => {
          await assert.rejects(kubectl("get", "secret/libvirt-api-ca", await as(node1)), /Forbidden/);
        });

        it("is held to rules that do not bind an administrator", async () => {
          assert.match(await ask("intermediate", { isCA: true }, "--dry-run=server"), /created/);
        });
      });
    }
  });
}
