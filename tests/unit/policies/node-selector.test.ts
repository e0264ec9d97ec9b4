import assert from "node:assert/strict";
import { UNKNOWN } from "../../../policies/model/field";
import { daemonSet, findings, HYPERVISORS } from "./support";

const COMPUTE = "openstack-compute-node";
const term = (key: string, operator: string, ...values: string[]) => ({
  matchExpressions: [{ key, operator, values }],
});
const required = (...nodeSelectorTerms: object[]) => ({
  nodeSelector: undefined,
  affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
});
const hypervisors = term(COMPUTE, "In", "enabled");
const checks = (object: object, file = {}, isPatch = false) =>
  findings("node-selector", object, file, isPatch).map(({ check }) => check);

describe("node-selector", () => {
  const confined = {
    "an approved selector": {},
    "a narrower selector": { nodeSelector: { ...HYPERVISORS, pool: "dense" } },
    "required affinity": required(hypervisors),
    "terms that each name approved nodes": required(hypervisors, term("openstack-control-plane", "In", "enabled")),
    "a selector, however loose the affinity": { ...required(term("zone", "Exists")), nodeSelector: HYPERVISORS },
  };
  for (const [what, spec] of Object.entries(confined)) {
    it(`accepts ${what}`, () => assert.deepEqual(checks(daemonSet(spec)), []));
  }

  const preference = [{ weight: 1, preference: hypervisors }];
  const loose = {
    "no selector": { nodeSelector: undefined },
    "the right key with another value": { nodeSelector: { [COMPUTE]: "disabled" } },
    "one loose term among the ORed ones": required(hypervisors, term("zone", "In", "a")),
    "an empty list of terms": required(),
    "a second value": required(term(COMPUTE, "In", "enabled", "disabled")),
    Exists: required(term(COMPUTE, "Exists")),
    NotIn: required(term(COMPUTE, "NotIn", "enabled")),
    "a mere preference": {
      nodeSelector: undefined,
      affinity: { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: preference } },
    },
    "an unknown value": { nodeSelector: { [COMPUTE]: UNKNOWN } },
  };
  for (const [what, spec] of Object.entries(loose)) {
    it(`refuses ${what}`, () => assert.deepEqual(checks(daemonSet(spec)), ["nodeSelector"]));
  }

  it("refuses nodeName, with or without a selector", () => {
    assert.deepEqual(checks(daemonSet({ nodeName: "n1" })), ["nodeName"]);
    assert.deepEqual(checks(daemonSet({ nodeName: "n1", nodeSelector: {} })), ["nodeName", "nodeSelector"]);
  });

  it("judges a pod that the scheduler has placed by its selector", () => {
    const running = (spec: object) => ({
      kind: "Pod",
      spec: { nodeName: "n1", ...spec },
      status: { phase: "Running" },
    });
    assert.deepEqual(checks(running({ nodeSelector: HYPERVISORS })), []);
    assert.deepEqual(checks(running({})), ["nodeSelector"]);
  });

  it("needs every label of an approved selector, which replaces the default of its name", () => {
    const file = { "node-selector": { approved: { hypervisors: { role: "compute", site: "a" } } } };
    assert.deepEqual(
      checks(daemonSet({ ...required(term("site", "In", "a")), nodeSelector: { role: "compute" } }), file),
      [],
    );
    assert.deepEqual(checks(daemonSet({ nodeSelector: { role: "compute" } }), file), ["nodeSelector"]);
    assert.deepEqual(checks(daemonSet(), file), ["nodeSelector"]);
  });

  it("refuses an unconfined patch that is complete enough to create its object", () => {
    const { spec, ...head } = daemonSet({ nodeSelector: undefined });
    const patches = [
      { ...head, spec: { ...spec, selector: { matchLabels: { app: "agent" } } } },
      { apiVersion: "batch/v1", kind: "Job", spec },
      { apiVersion: "v1", kind: "Pod", ...spec.template },
    ];
    for (const patch of patches) assert.deepEqual(checks(patch, {}, true), ["nodeSelector"]);
    assert.deepEqual(checks({ apiVersion: "v1", kind: "Pod", metadata: { labels: { a: "b" } } }, {}, true), []);
  });

  it("tells a custom kind that makes pods from one that only has such a kind's name", () => {
    const custom = { ...daemonSet({ nodeSelector: undefined }), apiVersion: "example.com/v1" };
    assert.deepEqual(checks(custom), ["nodeSelector"]);
    assert.deepEqual(checks({ ...custom, kind: "Deployment", spec: { region: "a" } }), []);
  });

  it("lets a patch leave placement alone, but not change it", () => {
    assert.deepEqual(checks(daemonSet({ nodeSelector: undefined }), {}, true), []);
    assert.deepEqual(checks(daemonSet({ nodeSelector: { [COMPUTE]: "no" } }), {}, true), ["nodeSelector"]);
    assert.deepEqual(checks(daemonSet(required(term("zone", "Exists"))), {}, true), ["nodeSelector"]);
  });
});
