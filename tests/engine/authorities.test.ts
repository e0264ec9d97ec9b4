// The runbook for the CAs, with the real cert-manager and without the engine.
import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { issuersManifests } from "../../components/issuers/manifests";
import { parseIssuers } from "../../components/issuers/schema";
import { inOrder, printable } from "../../lib/workload/manifest";
import { kubernetesBinaries } from "../../tools/toolchain";
import { run } from "../../tools/toolchain/run";
import { cluster } from "../support/cluster";
import { ensureNamespace } from "../support/deployment";
import { blockOf } from "../support/manual";
import { waitFor } from "../support/wait";

describe("the CAs, when their runbook is followed", () => {
  const namespace = "authorities";
  let cwd: string;

  async function follow(heading: string, index: number): Promise<void> {
    const PATH = [await kubernetesBinaries(), process.env.PATH].join(delimiter);
    const env = {
      ...process.env,
      ...cluster.env,
      PATH,
      CONTEXT: cluster.context,
      NAMESPACE: namespace,
      CA: "libvirt-api-ca",
    };
    await run("bash", ["-ec", blockOf("operations.md", heading, index)], { cwd, env });
  }

  const certificateIn = (secret: string) =>
    waitFor(`the Secret ${secret}`, async () => {
      const { data } = await cluster.get(namespace, `secret/${secret}`);
      return new X509Certificate(atob(data["tls.crt"]));
    });

  async function issue(name: string): Promise<X509Certificate> {
    const spec = {
      secretName: name,
      commonName: name,
      issuerRef: { name: "libvirt-api" },
      privateKey: { algorithm: "ECDSA" },
    };
    await cluster.apply([
      { apiVersion: "cert-manager.io/v1", kind: "Certificate", metadata: { name, namespace }, spec },
    ]);
    return certificateIn(name);
  }

  before(async () => {
    cwd = mkdtempSync(join(tmpdir(), "openstack-compute-authorities-"));
    await ensureNamespace(namespace);
    const settings = parseIssuers({ namespace, issuers: { admissionPolicy: false } });
    await cluster.apply(inOrder(issuersManifests(settings)).map(printable));
    await cluster.kubectl("wait", "--for=condition=Ready", "--timeout=2m", "issuers", "--all", "-n", namespace);
  });
  after(() => rmSync(cwd, { recursive: true }));

  it("sign with another key once one is replaced, and with the old one again after a restore", async () => {
    const { publicKey } = await certificateIn("libvirt-api-ca");
    await follow("Backing up the CAs", 0);
    assert.equal(statSync(join(cwd, "libvirt-api-ca.yaml")).mode & 0o077, 0);

    await follow("Replacing a CA", 0);
    assert.equal((await issue("after-replacing")).verify(publicKey), false);

    await follow("Backing up the CAs", 1);
    assert.equal((await issue("after-restoring")).verify(publicKey), true);
  });
});
