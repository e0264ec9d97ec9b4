import assert from "node:assert/strict";
import { parseStack } from "../../../components/compute-stack/schema";
import { withNulls } from "../../../plugin/unset";
import { baseConfig } from "../../support/fake-cluster";

describe("the package's `unset`", () => {
  const nova = { vtpm: true, podLabels: { "example.com/team": "a", tier: "b" } };
  const parsed = (unset: unknown, pools = {}) => parseStack(withNulls({ ...baseConfig, nova, pools, unset }));

  it("takes values from a pool, and leaves the pool's others and the fleet's", () => {
    const unset = ["pools.gpu.nova.vtpm", 'pools.gpu.nova.podLabels["example.com/team"]'];
    const { nova: fleet, pools } = parsed(unset, { gpu: { nova: { postCopy: true } } });
    const { vtpm, podLabels, postCopy } = pools.gpu.nova;
    assert.deepEqual([Boolean(vtpm), podLabels, postCopy], [false, { tier: "b" }, true]);
    assert.deepEqual([fleet.vtpm, fleet.podLabels], [true, nova.podLabels]);
  });

  it("refuses a path that leads to nothing", () => {
    assert.throws(() => parsed(["pools.gpu.nova.vtmp"], { gpu: {} }), /pools\.gpu\.nova\.vtmp: .*"vtpm"/);
    assert.throws(() => parsed(["pools.gpu.nova.postCopy"], { gpu: {} }), /pools\.gpu\.nova\.postCopy: /);
  });

  it("makes no pool of a misspelt name", () => {
    assert.throws(() => parsed(["pools.gup.nova.vtpm"], { gpu: {} }), /unset\[0\]: .*no pool gup/);
  });

  it("refuses a path that the arguments also set, or that leads through a value", () => {
    for (const path of ["nova.vtpm", "nova", "nova.vtpm.more"])
      assert.throws(() => parsed([path]), /unset\[0\]: takes away .* also give a value/);
  });

  it("refuses what is no list of paths", () => {
    for (const unset of ["nova.vtpm", [""], [".nova"], ["nova..vtpm"], ["nova[0]"], ['nova["a"]b'], [1]])
      assert.throws(() => parsed(unset), /unset(\[0\])?: (must be|is empty)/, JSON.stringify(unset));
  });
});
