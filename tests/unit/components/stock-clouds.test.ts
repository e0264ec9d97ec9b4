import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { render } from "../../../components/compute-stack/plan";
import { parseStack } from "../../../components/compute-stack/schema";
import { settingsIn } from "../../../components/compute-stack/stack-file";

const objectsOf = (settings: object) => render(parseStack({ cluster: { context: "test" }, ...settings }));
const controlPlane = { consoleUrl: "https://example.com/" };

describe("a stock Atmosphere cloud", () => {
  const stacks = {
    "the README": /```yaml\n(config:.*?)```/s.exec(readFileSync("README.md", "utf8"))[1],
    "the example": readFileSync("examples/Pulumi.atmosphere.yaml", "utf8"),
  };
  for (const [name, text] of Object.entries(stacks)) {
    it(`keeps its issuers, its UUID and its local disks under ${name}, which needs nothing of Kubernetes 1.30`, () => {
      const objects = objectsOf(settingsIn(text));
      const clashing = objects.filter(
        ({ kind, metadata }) => /Admission/.test(kind) || /^libvirt-/.test(metadata.name),
      );
      assert.deepEqual(clashing, []);
      assert.match(JSON.stringify(objects), /457eb676-33da-42ec-9a8c-9293d545c337/);
      assert.match(JSON.stringify(objects), /images_type = qcow2/);
    });
  }
});

describe("a profile", () => {
  const confOf = (profile: string, nova = {}) => {
    const credentials = { transportUrl: { secret: "a", key: "b" }, keystone: { secret: "c" } };
    const objects = objectsOf({ controlPlane: { ...controlPlane, ...credentials, profile }, nova });
    return objects.find(({ data }) => data?.["nova.conf"]).data["nova.conf"];
  };
  const billing = /usage_audit = true\n.*usage_audit_period = hour\n.*notify_on_state_change = vm_and_task_state/is;

  it("has what that cloud's own hypervisors have for billing and for failed builds", () => {
    assert.match(confOf("openstack-helm"), billing);
    assert.match(confOf("atmosphere"), billing);
    assert.match(confOf("atmosphere"), /consecutive_build_service_disable_threshold = 0/);
    assert.doesNotMatch(confOf("custom"), /usage_audit|notify_on|consecutive/);
  });

  it("gives way to the stack's own options", () => {
    assert.match(confOf("atmosphere", { conf: { DEFAULT: { instance_usage_audit: false } } }), /usage_audit = false/i);
  });
});

describe("a Certificate", () => {
  it("spells durations as cert-manager 1.12's webhook stores them", () => {
    const issuers = { certificateDuration: "2m", ca: { duration: "90m61s", renewBefore: "300s" } };
    const certificates = objectsOf({ controlPlane, issuers }).filter(({ kind }) => kind === "Certificate");
    const spellings = new Set(certificates.flatMap(({ spec }) => [spec.duration, spec.renewBefore ?? []].flat()));
    assert.deepEqual([...spellings].sort(), ["1h31m1s", "5m0s", "87600h0m0s"]);
  });
});
