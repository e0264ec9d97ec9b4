// tests/engine/guard.test.ts tries these objects on real API servers.
import assert from "node:assert/strict";
import { planOf } from "../../../../components/compute-stack/plan";
import { parseStack } from "../../../../components/compute-stack/schema";
import { rightsIn } from "../../../../components/compute-stack/hard-stops/pod-needs";
import { inOrder } from "../../../../lib/workload/manifest";
import { outdatedBy, rendered, stack } from "../stacks";

const off = { nodes: { drainGuard: false } };
const namespaceOf = (changes: object) => rendered(changes).objects.find(({ kind }) => kind === "Namespace").metadata;

describe("the drain guard", () => {
  it("gives the right to make pods only in a restricted namespace that has no Secret", () => {
    const { objects } = rendered({ images: { pullSecrets: ["registry"] } });
    const { name, labels } = namespaceOf({});
    const makers = objects.filter(({ rules }) =>
      rules?.some(({ resources, verbs }) => resources.includes("pods") && verbs.includes("create")),
    );
    assert.deepEqual(
      makers.map(({ kind, metadata }) => [kind, metadata.namespace]),
      [["Role", name]],
    );
    assert.equal(labels["pod-security.kubernetes.io/enforce"], "restricted");
    assert.deepEqual(
      objects.filter(({ metadata }) => metadata.namespace === name).map(({ kind }) => kind),
      ["PodDisruptionBudget", "Role", "RoleBinding"],
    );
  });

  it("gives that right after its limits are there, and so takes it away before them", () => {
    const all = inOrder(planOf(parseStack(stack())).parts.flatMap(({ manifests }) => manifests));
    const role = all.find(({ kind, metadata }) => kind === "Role" && metadata.namespace === "openstack-drain-guard");
    assert.deepEqual(
      inOrder(role.after).map(({ kind }) => kind),
      ["Namespace", "PodDisruptionBudget", "ValidatingWebhookConfiguration"],
    );
  });

  it("has a valid namespace of its own beside any stack's", () => {
    const names = [51, 52, 63].map((length) => namespaceOf({ namespace: "n".repeat(length) }).name);
    assert.equal(new Set(names).size, 3);
    for (const name of names) assert.match(name, /^[a-z0-9-]{51}-drain-guard$/);
  });

  it("leaves nothing when it is off, and takes no right or restart from another pod", () => {
    const { objects } = rendered(off);
    assert.deepEqual(
      objects.filter(({ metadata }) => metadata.name.includes("drain")),
      [],
    );
    assert.deepEqual(
      outdatedBy(off, {}).filter((name) => !name.includes("drain")),
      [],
    );
    assert.equal(rightsIn(objects), rightsIn(rendered({}).objects));
  });
});
