import assert from "node:assert/strict";
import product from "../../../package.json";
import { parseSettings, policies } from "../../../policies/checks";
import { resourcePolicy } from "../../../policies/crossguard";
import pack from "../../../policies/package.json";

describe("the pack's own package.json", () => {
  it("has the product's version, and asks for the libraries that the tests ran with", () => {
    const tested = { ...product.peerDependencies, ...product.dependencies, ...product.devDependencies };
    assert.equal(pack.version, product.version);
    assert.deepEqual({ ...tested, ...pack.dependencies }, tested);
  });
});

describe("what the pack tells Pulumi", () => {
  const told = policies.map((policy) => resourcePolicy(policy, () => parseSettings({})));

  it("has a display name, a severity, a link and remediation steps for each policy", () => {
    for (const { name, displayName, severity, url, remediationSteps } of told)
      assert.ok(displayName && severity && url?.startsWith("https://") && remediationSteps, name);
  });

  it("maps privileged-scope to the baseline of the Pod Security Standards, check by check", () => {
    const { framework } = told.find(({ name }) => name === "privileged-scope");
    assert.deepEqual([framework.name, framework.reference], ["Pod Security Standards", "baseline"]);
    assert.match(framework.specification, /hostPathVolumes.*windowsHostProcess/);
  });
});
