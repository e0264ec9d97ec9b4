import assert from "node:assert/strict";
import fc from "fast-check";
import { type RandomPod, randomPods } from "./random-pods";
import { findings, granting, suggestedGrant } from "./support";

const refusals = (pod: object, grantsFile = {}) => findings("privileged-scope", pod, grantsFile);

describe("the grants that violations suggest", () => {
  const refused = fc
    .sample(randomPods, { seed: 20, numRuns: 2500 })
    .map((pod) => ({ pod, grants: refusals(pod).map(suggestedGrant) }))
    .filter(({ grants }) => grants.length > 0);

  function assertStillRefused(pod: RandomPod, changed: object, grantsFile: object) {
    assert.equal(refusals(changed, grantsFile).length, refusals(pod).length, JSON.stringify(changed));
  }

  it("allow the pod", () => {
    assert.ok(refused.length > 1000, `only ${refused.length} pods were refused`);
    for (const { pod, grants } of refused) {
      assert.deepEqual(refusals(pod, granting(...grants)), [], JSON.stringify(pod));
    }
  });

  it("allow no other container: not in another workload, in another namespace, or on other nodes", () => {
    for (const { pod, grants } of refused) {
      const file = granting(...grants);
      assertStillRefused(pod, { ...pod, metadata: { ...pod.metadata, name: "random-2" } }, file);
      assertStillRefused(pod, { ...pod, metadata: { ...pod.metadata, namespace: "baseline-2" } }, file);
      if ("nodeSelector" in pod.spec) {
        assertStillRefused(pod, { ...pod, spec: { ...pod.spec, nodeSelector: { disk: "hdd" } } }, file);
      }
    }
  });

  it("allow no other container in the same pod", () => {
    for (const { pod, grants } of refused) {
      for (const name of new Set(grants.flatMap(({ containers }) => containers))) {
        const renamed = JSON.parse(JSON.stringify(pod).replaceAll(`${name}"`, `${name}-twin"`));
        const left = refusals(renamed, granting(...grants)).flatMap((finding) => suggestedGrant(finding).containers);
        assert.deepEqual([...new Set(left)], [`${name}-twin`], JSON.stringify(pod));
      }
    }
  });

  it("name only containers that need them", () => {
    for (const { pod, grants } of refused) {
      for (const name of new Set(grants.flatMap(({ containers }) => containers))) {
        const others = grants
          .map((grant) => ({ ...grant, containers: grant.containers.filter((container) => container !== name) }))
          .filter(({ containers }) => containers.length > 0);
        assert.notDeepEqual(refusals(pod, granting(...others)), [], JSON.stringify(pod));
      }
    }
  });
});
