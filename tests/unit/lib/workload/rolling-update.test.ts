import assert from "node:assert/strict";
import { planOf } from "../../../../components/compute-stack/plan";
import { parseStack } from "../../../../components/compute-stack/schema";
import { baseConfig } from "../../../support/fake-cluster";

function strategies(config: object) {
  const { daemonSets } = planOf(parseStack({ ...baseConfig, ...config }));
  return Object.fromEntries(
    daemonSets.map(({ metadata, spec: { updateStrategy, minReadySeconds, template } }) => {
      const isTolerant = template.spec.containers[0].env?.some(({ name }) => name === "IGNORE_REMOTE_FAULTS") ?? false;
      return [metadata.name, [updateStrategy.rollingUpdate ?? updateStrategy.type, minReadySeconds, isTolerant]];
    }),
  );
}

describe("a stack's update strategy", () => {
  const [oneByOne, onDelete] = [{ maxUnavailable: 1, maxSurge: 0 }, ["OnDelete", undefined, false]];

  it("leaves every restart to the rollout, where that runs", () => {
    for (const strategy of Object.values(strategies({}))) assert.deepEqual(strategy, onDelete);
  });

  it("has Kubernetes replace a rendered stack's pods one by one, but not a manual pool's", () => {
    const pools = { pets: { rollout: { manual: true } } };
    assert.deepEqual(strategies({ cluster: { renderTo: "out" }, rollout: { settleSeconds: 90 }, pools }), {
      "compute-libvirt-default": [oneByOne, 90, true],
      "compute-drain-agent-default": [oneByOne, 90, true],
      "compute-nova-default": [oneByOne, 90, true],
      "compute-keepalived": [oneByOne, 90, true],
      "compute-exporter": [oneByOne, 90, false],
      "compute-libvirt-pets": onDelete,
      "compute-drain-agent-pets": onDelete,
      "compute-nova-pets": onDelete,
    });
  });
});
