import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { cluster } from "../support/cluster";
import { Deployment, devDaemonSets } from "../support/deployment";
import type { Operation } from "../support/stack";

/** What the engine puts in place of a value that it does not know yet. */
const unknownValue = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

function unknownsIn(value: unknown, path: string): string[] {
  if (value === unknownValue) return [path];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => unknownsIn(child, `${path}.${key}`));
}

describe("the dev configuration, from nothing and with no grants file", () => {
  const dev = new Deployment("openstack", { grants: undefined });
  let preview: Operation;
  let previewEffect: string[];
  let up: Operation;

  before(async () => {
    previewEffect = await dev.effectOf(async () => (preview = await dev.stack.preview()));
    up = await dev.up();
  });

  // Other tests preview in this namespace, and would take them for another stack's.
  after(() => cluster.kubectl("delete", "daemonsets,configmaps", "--all", "--namespace", dev.namespace));

  it("previews without a violation or an advisory, and makes nothing", () => {
    assert.match(preview.output, /✅ openstack-compute@/);
    assert.deepEqual(preview.violations, []);
    assert.deepEqual(
      previewEffect.filter((effect) => effect.includes("compute")),
      [],
    );
  });

  it("knows all of each pod template at that preview, but for the hash of a generated UUID", () => {
    const steps = preview.events.flatMap((event) => event.resourcePreEvent?.metadata ?? []);
    const daemonSets = steps.filter(({ type }) => type.endsWith(":DaemonSet")).map((step) => step.new?.inputs ?? {});
    assert.deepEqual(daemonSets.map(({ metadata }) => metadata.name as string).sort(), devDaemonSets);
    assert.deepEqual(daemonSets.flatMap((inputs) => unknownsIn(inputs, inputs.metadata.name)).sort(), [
      "compute-libvirt-default.spec.template.metadata.annotations.openstack-compute/hash",
      "compute-nova-default.spec.template.metadata.annotations.openstack-compute/hash",
    ]);
  });

  it("makes every daemon", async () => {
    assert.deepEqual(await dev.daemonSets(), devDaemonSets);
  });

  it("has cert-manager issue two CAs that do not trust each other", async () => {
    const caOf = async (name: string) => new X509Certificate((await dev.secret(name))["tls.crt"] ?? "");
    const [api, vnc] = [await caOf("libvirt-api-ca"), await caOf("libvirt-vnc-ca")];
    for (const ca of [api, vnc]) assert.ok(ca.ca && ca.verify(ca.publicKey), `${ca.subject} is a self-signed CA`);
    assert.ok(!api.verify(vnc.publicKey) && !vnc.verify(api.publicKey));
  });

  it("starts libvirt's DaemonSet only after both issuers are ready", () => {
    const timeline = up.events.map(({ resourcePreEvent: started, resOutputsEvent: ended }) =>
      started ? `start ${started.metadata.urn}` : `end ${ended?.metadata.urn}`,
    );
    const position = (pattern: RegExp) => timeline.findIndex((entry) => pattern.test(entry));
    for (const issuer of [/^end .*:Issuer::.*libvirt-api$/, /^end .*:Issuer::.*libvirt-vnc$/]) {
      assert.ok(position(issuer) >= 0 && position(issuer) < position(/^start .*:DaemonSet::.*libvirt-default$/));
    }
  });

  it("changes nothing at a second up, at a refresh, or at an up after that", async () => {
    const effect = await dev.effectOf(async () => {
      await dev.stack.up("--skip-preview", "--expect-no-changes");
      await dev.stack.refresh("--skip-preview", "--expect-no-changes");
      await dev.stack.preview("--expect-no-changes");
    });
    assert.deepEqual(effect, []);
  });

  describe("beside a second stack in another namespace", () => {
    const other = new Deployment("region-two");

    it("shares no object, CA or UUID with it, and outlives it", async () => {
      const effect = await dev.effectOf(async () => {
        await other.stack.up();
        assert.deepEqual(await other.daemonSets(), devDaemonSets);
        assert.notDeepEqual(await other.uuids(), await dev.uuids());
        assert.notDeepEqual(await other.secret("libvirt-api-ca"), await dev.secret("libvirt-api-ca"));
        await other.stack.destroy("--skip-preview", "--exclude-protected");
      });
      assert.deepEqual(effect, []);
      // This also covers the objects outside the namespace.
      await dev.stack.refresh("--skip-preview", "--expect-no-changes");
    });
  });
});
