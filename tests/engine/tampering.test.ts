import assert from "node:assert/strict";
import { join } from "node:path";
import { cluster } from "../support/cluster";
import { devConfig, ensureNamespace } from "../support/deployment";
import { type Operation, Stack } from "../support/stack";

const cases = [
  ["a forbidden privileged container", "privileged", "privileged-scope"],
  ["a missing node selector", "unconfined", "node-selector"],
] as const;

for (const [what, mistake, policy] of cases) {
  describe(`${what} in the product's own DaemonSet`, () => {
    const namespace = `tampered-${mistake}`;
    let stack: Stack;

    function assertRefused({ code, violations, output }: Operation): void {
      assert.notEqual(code, 0);
      const verdicts = violations.map((violation) => `${violation.enforcementLevel} ${violation.policyName}`);
      assert.ok(verdicts.includes(`mandatory ${policy}`), output);
    }

    before(async () => {
      await ensureNamespace(namespace);
      stack = await Stack.create({
        program: join(__dirname, "tampered-program"),
        config: { mistake, stack: { namespace, cluster: devConfig.cluster, keepalived: devConfig.keepalived } },
        grants: { "privileged-scope": { namespace } },
        env: cluster.env,
      });
    });
    after(() => stack.remove());

    it("fails the preview", async () => assertRefused(await stack.attempt("preview")));

    it("is never created, even by up --skip-preview", async () => {
      assertRefused(await stack.attempt("up", "--skip-preview"));
      assert.deepEqual(await cluster.list(namespace, "daemonsets"), []);
    });
  });
}
