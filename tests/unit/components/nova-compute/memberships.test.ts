import assert from "node:assert/strict";
import { outdatedBy, problemsOf, rendered, stack } from "../stacks";

const nova = "compute-nova-default";
const zones = { nodes: { zoneLabel: "example.com/zone", availabilityZones: true } };
const settingsOf = (changes: object) => JSON.parse(rendered(changes).file(nova, "settings.json"));

describe("zones and aggregates", () => {
  it("leave no trace in the pods and rights of a stack that uses neither, even with a zone label", () => {
    const { objects } = rendered({ nodes: { zoneLabel: "example.com/zone" } });
    // computectl's rollout goes zone by zone.
    const others = objects.filter(({ metadata }) => metadata.name !== "compute-deployed");
    assert.doesNotMatch(JSON.stringify(others), /\/pod\/follow_zone|example.com\/zone|ClusterRole/);
  });

  it("restart only nova, in the pools that have them", () => {
    const fast = (settings: object) => ({ pools: { fast: settings } });
    assert.deepEqual(outdatedBy(fast({}), fast({ nova: { aggregates: ["fast"] } })), ["compute-nova-fast"]);
    assert.deepEqual(outdatedBy({}, zones), [nova]);
  });

  it("tell the pod an empty list from none", () => {
    assert.deepEqual(settingsOf({ nova: { aggregates: [] } }).aggregates, []);
    assert.deepEqual(settingsOf({ nova: { aggregates: ["b", "a", "b"] } }).aggregates, ["a", "b"]);
    assert.deepEqual([settingsOf(zones).aggregates, settingsOf(zones).zoneLabel], [null, "example.com/zone"]);
  });

  it("tell the container that follows the label which one that is", () => {
    const [, , zone] = rendered(zones).pod(nova).containers;
    assert.deepEqual(zone.command.slice(-2), ["/pod/follow_zone.py", "example.com/zone"]);
  });

  it("give the right to watch Nodes only for zones, and its token not to nova's user", () => {
    const { get, pod } = rendered(zones);
    assert.deepEqual(get("ClusterRole", "compute-nova.openstack").rules, [
      { apiGroups: [""], resources: ["nodes"], verbs: ["watch"] },
    ]);
    const { roleRef, subjects } = get("ClusterRoleBinding", "compute-nova.openstack");
    assert.deepEqual([roleRef.kind, subjects[0].name], ["ClusterRole", pod(nova).serviceAccountName]);
    const holders = pod(nova).containers.filter(({ volumeMounts }) =>
      volumeMounts.some(({ name }) => name === "token"),
    );
    assert.deepEqual(
      holders.map(({ name, securityContext }) => [name, securityContext.runAsUser]),
      [
        ["zone", 65534],
        ["network", 65534],
      ],
    );
    assert.equal(rendered({ nova: { aggregates: ["fast"] } }).find("ClusterRole", "compute-nova.openstack"), undefined);
  });

  it("need a label, and names that nova takes", () => {
    assert.match(problemsOf(stack({ nodes: { availabilityZones: true } }))["nodes.zoneLabel"], /is missing/);
    assert.match(problemsOf(stack({ nova: { aggregates: ["fast "] } }))["nova.aggregates[0]"], /aggregate's name/);
  });
});
