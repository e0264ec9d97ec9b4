import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { join } from "node:path";
import { run } from "../../tools/toolchain/run";
import { cluster } from "../support/cluster";
import { Deployment } from "../support/deployment";
import { waitFor } from "../support/wait";

describe("a certificate request with the agent's own identity", () => {
  const deployment = new Deployment("admission");
  const { namespace } = deployment;
  let agent: string[];
  let request: string;

  /** An ordinary request, as the agent makes it, with `changes` to its spec. */
  function ask(name: string, changes: object, ...flags: string[]): Promise<string> {
    const usages = ["digital signature", "key encipherment", "server auth"];
    const spec = { request, usages, duration: "720h", issuerRef: { name: "libvirt-api" }, ...changes };
    const metadata = { name, namespace };
    return cluster.create({ apiVersion: "cert-manager.io/v1", kind: "CertificateRequest", metadata, spec }, ...flags);
  }

  before(async () => {
    await deployment.up();
    const token = await cluster.kubectl("create", "token", "compute-libvirt", "--namespace", namespace);
    agent = [`--token=${token.trim()}`];
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"];
    const keyFile = join(deployment.stack.directory, "node.key");
    request = btoa(await run("openssl", ["req", "-new", ...key, "-keyout", keyFile, "-subj", "/CN=node1"]));
    // The API server learns of a new admission policy through a watch.
    await waitFor("the admission policy to take effect", () =>
      ask("compute-libvirt-probe", { isCA: true }, ...agent, "--dry-run=server").then(
        () => false,
        (error: unknown) => String(error).includes("denied request"),
      ),
    );
  });

  for (const issuer of ["libvirt-api", "libvirt-vnc"]) {
    it(`is signed by ${issuer} when it is an ordinary one`, async () => {
      const name = `compute-${issuer}-node1`;
      await ask(name, { issuerRef: { name: issuer } }, ...agent);
      const signed = await waitFor("the signature", () =>
        cluster.kubectl(
          "get",
          `certificaterequest/${name}`,
          "-n",
          namespace,
          "-o=jsonpath={.status.certificate}",
          ...agent,
        ),
      );
      const certificate = new X509Certificate(atob(signed));
      const ca = new X509Certificate((await deployment.secret(`${issuer}-ca`))["tls.crt"] ?? "");
      assert.ok(certificate.verify(ca.publicKey));
      assert.equal(certificate.ca, false);
      await cluster.kubectl("delete", `certificaterequest/${name}`, "-n", namespace, "--wait=false", ...agent);
    });
  }

  const refusals: [what: string, changes: object, reason: RegExp][] = [
    ["for a CA", { isCA: true }, /may not ask for a CA/],
    ["for a long life", { duration: "720h1s" }, /duration of at most 720h/],
    ["when it leaves its life to the issuer", { duration: undefined }, /duration of at most 720h/],
    ["on another issuer", { issuerRef: { name: "compute-self-signed" } }, /may only ask the issuers/],
    [
      "on a ClusterIssuer of the same name",
      { issuerRef: { name: "libvirt-api", kind: "ClusterIssuer" } },
      /may only ask/,
    ],
    ["for signing certificates", { usages: ["server auth", "cert sign"] }, /must ask for the usage/],
    [
      "for a client of consoles",
      { issuerRef: { name: "libvirt-vnc" }, usages: ["server auth", "client auth"] },
      /may be a client only/,
    ],
  ];
  for (const [what, changes, reason] of refusals) {
    it(`is refused ${what}`, () => assert.rejects(ask("compute-libvirt-refused", changes, ...agent), reason));
  }

  it("cannot read the CA's key instead", () =>
    assert.rejects(cluster.kubectl("get", "secret/libvirt-api-ca", "-n", namespace, ...agent), /Forbidden/));

  it("is held to rules that do not bind an administrator", async () => {
    assert.match(await ask("intermediate", { isCA: true }, "--dry-run=server"), /created/);
  });
});
