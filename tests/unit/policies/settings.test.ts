import assert from "node:assert/strict";
import { parseSettings, policies } from "../../../policies/checks";
import { daemonSet, findings, granting, PRIVILEGED } from "./support";

const grant = {
  namespace: "tools",
  workload: "DaemonSet/agent",
  containers: ["main"],
  nodeSelector: {},
  allow: ["privileged"],
  reason: "a test",
};

describe("the grants file", () => {
  it("has these policies, all mandatory but one", () => {
    assert.deepEqual(parseSettings({}).levels, {
      "node-selector": "mandatory",
      "privileged-scope": "mandatory",
      "helm-release": "mandatory",
      "image-digest": "advisory",
      "secret-access": "mandatory",
      "plain-credentials": "mandatory",
      "ca-key-rotation": "mandatory",
      "host-network-dns": "mandatory",
      "hypervisor-surge": "mandatory",
      "nested-mounts": "mandatory",
    });
  });

  const faults: [what: string, file: unknown, message: RegExp][] = [
    ["a misspelt policy", { "privilegd-scope": "advisory" }, /did you mean "privileged-scope"/],
    ["a misspelt property", { "privileged-scope": { grant: [] } }, /privileged-scope: "grant" .* "grants"/],
    ["a misspelt built-in grant", { "privileged-scope": { builtIn: { keepalive: false } } }, /mean "keepalived"/],
    ["a misspelt privilege", granting({ ...grant, allow: ["hostPid"] }), /grants.0.allow.0: .* mean "hostPID"/],
    ["a host path without access", granting({ ...grant, allow: ["hostPath:/dev"] }), /hostPath:\/PATH:ro\|rw/],
    ["a misspelt level", { "image-digest": "off" }, /image-digest.enforcementLevel: .*"disabled"/],
    ["a grant without a reason", granting({ ...grant, reason: " " }), /grants.0.reason: must say why/],
    ["a workload without a kind", granting({ ...grant, workload: "agent" }), /like "DaemonSet\/name"/],
    ["a grant for all namespaces", granting({ ...grant, namespace: "*" }), /one namespace/],
    [
      "a label that no node can have",
      granting({ ...grant, nodeSelector: { a: "b " } }),
      /nodeSelector.a: is not a value/,
    ],
    ["an empty selector", { "node-selector": { approved: { all: {} } } }, /would approve every node/],
    ["a workload exempt from privileged-scope", { "privileged-scope": { exempt: [] } }, /"exempt" is not known/],
    ["a list", [], /top level: .*expected object/],
  ];
  for (const [what, file, message] of faults) {
    it(`refuses ${what}`, () => assert.throws(() => parseSettings(file), message));
  }

  it("lists a bounded number of faults, and refuses a huge file at once", () => {
    const many = (count: number) => granting(...Array(count).fill({}));
    assert.throws(() => parseSettings(many(100)), /(\n.*){50}\n {2}and 550 more\.$/);
    assert.throws(() => parseSettings(many(50_000)), /over 50000 values/);
  });

  it("warns of an unknown kind or privilege and of a placeholder, and keeps their meaning", () => {
    const allow = ["hostPort:http", "capability:CAP_net admin", "hostPort:443", "capability:BPF", "hostPath:/a b:ro"];
    const odd = { ...grant, workload: "Deamonset/agent", allow, reason: "why it is needed" };
    const exempt = [{ namespace: "a", object: "Configmap/b", reason: "why it is safe" }];
    const { warnings, grants } = parseSettings({ ...granting(grant, odd), "plain-credentials": { exempt } });
    assert.deepEqual(
      warnings.map((warning) => warning.split(":")[0]),
      [
        ...["workload", "allow.0", "allow.1", "reason"].map((field) => `privileged-scope.grants.1.${field}`),
        ...["object", "reason"].map((field) => `plain-credentials.exempt.0.${field}`),
      ],
    );
    assert.deepEqual(grants[1], odd);
  });

  it("reports all faults together", () => {
    assert.throws(() => parseSettings({ a: {}, "helm-release": { b: 1 } }), /(?=.*"a" is not)(?=.*"b" is not)/s);
  });

  it("lets a policy's level win over `all`, and blocks on remediate", () => {
    const { levels } = parseSettings({ all: "remediate", "helm-release": { enforcementLevel: "advisory" } });
    const others = policies.filter(({ name }) => name !== "helm-release").map(({ name }) => levels[name]);
    assert.deepEqual([levels["helm-release"], new Set(others)], ["advisory", new Set(["mandatory"])]);
    assert.deepEqual(findings("privileged-scope", daemonSet({}, PRIVILEGED), { all: "disabled" }), []);
  });

  it("keeps the default exemptions under the sections that the engine fills in, until one is changed", () => {
    const exempt = (section: object) => parseSettings({ "image-digest": section }).exemptions["image-digest"]?.length;
    const sections = [{ enforcementLevel: "advisory" }, { enforcementLevel: "mandatory" }, { exempt: [] }];
    assert.deepEqual(sections.map(exempt), [1, 0, 0]);
  });

  it("adds its own grants to the built-in ones", () => {
    assert.deepEqual(parseSettings(granting(grant)).grants, [grant, ...parseSettings({}).grants]);
  });

  it("exempts the object that a violation suggests, from that policy alone", () => {
    const object = daemonSet({ hostNetwork: true, nodeSelector: {} });
    const message = findings("host-network-dns", object)[0]?.message ?? "";
    const file = { "host-network-dns": { exempt: [JSON.parse(message.slice(message.indexOf("{")))] } };
    assert.deepEqual(findings("host-network-dns", object, file), []);
    assert.equal(findings("node-selector", object, file).length, 1);
    for (const metadata of [{ name: "agent2" }, { namespace: "other" }]) {
      assert.equal(findings("host-network-dns", daemonSet({ hostNetwork: true }, {}, metadata), file).length, 1);
    }
  });
});
