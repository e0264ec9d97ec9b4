import assert from "node:assert/strict";
import product from "../../../package.json";
import pack from "../../../policies/package.json";

describe("the pack's own package.json", () => {
  it("has the product's version, and asks for the libraries that the tests ran with", () => {
    const tested = { ...product.peerDependencies, ...product.dependencies, ...product.devDependencies };
    assert.equal(pack.version, product.version);
    assert.deepEqual({ ...tested, ...pack.dependencies }, tested);
  });
});
