import assert from "node:assert/strict";
import { join } from "node:path";
import { cluster } from "../support/cluster";
import { type Operation, Stack } from "../support/stack";
import { HYPERVISORS } from "../unit/policies/support";

const program = join(__dirname, "policy-program");

describe("the policy pack, under the real engine and on someone else's program", () => {
  const stacks: Stack[] = [];

  async function stackOf(scenario: string, grants: object): Promise<Stack> {
    // The pack tells the engine its port on standard output, where colour codes have broken it before.
    const env = { ...cluster.env, FORCE_COLOR: "1" };
    const stack = await Stack.create({ program, config: { scenario }, grants, env });
    stacks.push(stack);
    return stack;
  }

  before(() => cluster.apply([{ apiVersion: "v1", kind: "Namespace", metadata: { name: "shapes" } }]));
  after(() => Promise.all(stacks.map((stack) => stack.remove())));

  describe("a first preview, with an unknown value in every pod", () => {
    let preview: Operation;
    const violationsOf = (name: string) =>
      preview.violations.filter(({ message }) => new RegExp(` shapes/${name}[,:]`).test(message));
    const verdictsOf = (name: string) => violationsOf(name).map((v) => `${v.enforcementLevel} ${v.policyName}`);

    before(async () => {
      const scope = { namespace: "shapes", reason: "a test" };
      const grant = { workload: "Pod/granted", containers: ["forbidden"], nodeSelector: HYPERVISORS };
      const stack = await stackOf("shapes", {
        "image-digest": "disabled",
        "privileged-scope": { grants: [{ ...scope, ...grant, allow: ["privileged"] }] },
        "helm-release": { exempt: [{ ...scope, object: "Release/allowed-release" }] },
      });
      preview = await stack.attempt("preview");
    });

    it("fails, and waives nothing as an advisory", () => {
      assert.notEqual(preview.code, 0);
      assert.deepEqual(new Set(preview.violations.map((v) => v.enforcementLevel)), new Set(["mandatory"]));
    });

    const shapes = [
      ...["pod", "init", "ephemeral", "pod-template", "controller", "replica-set", "deployment", "stateful-set"],
      ...["daemon-set", "job", "cron-job", "patch", "custom", "custom-patch"],
      ...["group", "old-group", "kustomize", "chart", "old-chart"],
    ];
    for (const name of shapes) {
      it(`catches the forbidden container in ${name}`, () => {
        assert.deepEqual(verdictsOf(name), ["mandatory privileged-scope"], preview.output);
        // Second in its list where it follows the container with the unknown value.
        const index = ["init", "ephemeral"].includes(name) ? 0 : 1;
        const expected = new RegExp(`container forbidden: \\S+\\[${index}\\].securityContext.privileged needs`);
        assert.match(violationsOf(name)[0]?.message ?? "", expected);
      });
    }

    it("refuses a Helm Release", () => assert.deepEqual(verdictsOf("release"), ["mandatory helm-release"]));

    it("lets through what the grants file names", () => {
      for (const name of ["granted", "allowed-release"]) {
        assert.ok(preview.changes.some((change) => change.name === name));
        assert.deepEqual(verdictsOf(name), []);
      }
    });

    it("refuses an unknown that a check needs", () => {
      assert.match(violationsOf("unknown-privilege")[0]?.message ?? "", /privileged is not known/);
      assert.ok(verdictsOf("unknown-spec").includes("mandatory privileged-scope"));
      assert.ok(verdictsOf("unknown-spec").includes("mandatory node-selector"));
    });

    it("does not print the credential that it finds", () => {
      assert.deepEqual(verdictsOf("leak"), ["mandatory plain-credentials"]);
      assert.ok(!JSON.stringify(preview.violations).includes("marker-password"));
    });
  });

  for (const [name, policy] of [
    ["privileged", "privileged-scope"],
    ["unconfined", "node-selector"],
  ] as const) {
    it(`never creates the ${name} DaemonSet, with --skip-preview and every policy set to remediate`, async () => {
      const stack = await stackOf(name, { all: "remediate", "image-digest": "disabled" });
      const update = await stack.attempt("up", "--skip-preview");
      assert.notEqual(update.code, 0);
      assert.deepEqual(
        update.violations.map((v) => v.policyName),
        [policy],
        update.output,
      );
      assert.equal(await cluster.get("shapes", `daemonset/${name}`), undefined);
    });
  }

  it("stops at a misspelt policy or property, before any resource", async () => {
    const stack = await stackOf("privileged", { "node-selectr": "advisory", "privileged-scope": { grant: [] } });
    const { code, output, changes } = await stack.attempt("up", "--skip-preview");
    assert.notEqual(code, 0);
    assert.match(output, /"node-selectr" is not known; did you mean "node-selector"/);
    assert.match(output, /privileged-scope: "grant" is not known; did you mean "grants"/);
    assert.doesNotMatch(output, /^\s+at /m);
    assert.deepEqual(changes, []);
  });
});
