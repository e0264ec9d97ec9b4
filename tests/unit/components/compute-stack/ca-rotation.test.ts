import assert from "node:assert/strict";
import { awaitNodes, earlySteps } from "../../../../components/compute-stack/ca-rotation";
import { factsOf } from "../../../../components/compute-stack/hard-stops/facts";
import { labels } from "../../../../lib/labels";
import { authoritiesOf } from "../../../../lib/settings/authorities";
import { findingsBetween, planFor } from "../previews";
import { controlPlane } from "../stacks";

const stackWith = (issuers: object, more = {}) =>
  planFor({ cluster: { context: "test" }, controlPlane, issuers, ...more });
const at = (step: string, more = {}) => stackWith({ rotation: { vnc: { generation: 2, step } } }, more);
const stages = { first: stackWith({}), trust: at("trust"), sign: at("sign"), done: at("done") };
const signersAt = (stage: string) => stages[stage].hypervisors[0].issuers;

/** Each node has followed the stage that it is given, or has one of the other faults. */
function fleetOf(nodes: Record<string, string>, mayExec = true) {
  const report = (state: string) => {
    const [stage, flaw] = state.split(" ");
    if (stage === "0.2.0") return { trouble: "" };
    if (stage === "crashed") throw new Error("container not found");
    const trust = (["api", "vnc"] as const).map((purpose) => {
      const trusted = authoritiesOf(signersAt(stage), purpose).map(({ name }) => name);
      return { purpose, signer: trusted[0], trusted, loaded: !flaw };
    });
    return { trouble: flaw ? "a guest hangs" : "", trust };
  };
  const status = (state: string) => ({
    conditions: [{ type: "Ready", status: state === "dead" ? "Unknown" : "True" }],
  });
  return {
    may: async () => mayExec,
    nodes: async () => Object.entries(nodes).map(([name, state]) => ({ metadata: { name }, status: status(state) })),
    pods: async () =>
      Object.keys(nodes).flatMap((nodeName) =>
        ["libvirt", "nova-compute"].map((app) => ({ metadata: { labels: { [labels.app]: app } }, spec: { nodeName } })),
      ),
    exec: async ({ metadata, spec }) => {
      assert.equal(metadata.labels[labels.app], "libvirt");
      return JSON.stringify(report(nodes[spec.nodeName]));
    },
  };
}

async function verdictOn(from, to, fleet, { certificates = [], isPreview = false } = {}): Promise<string> {
  const open = async () => ({
    fleet: fleet ?? assert.fail("the fleet was asked"),
    reader: { whole: async () => certificates },
  });
  const findings = await earlySteps(to, { applied: factsOf(from), wanted: factsOf(to), isPreview, open });
  return findings.map(({ severity, message }) => `${severity}: ${message}`).join("\n");
}

describe("replacing a CA", () => {
  it("goes one step forward or back at a time", () => {
    const all = Object.values(stages);
    for (const [i, from] of all.entries()) {
      for (const [j, to] of all.entries()) {
        assert.equal(findingsBetween(from, to).length, Number(Math.abs(i - j) > 1), `from ${i} to ${j}`);
      }
    }
  });

  it("outdates no pod, and keeps the old CA's objects as they are until the end", () => {
    const objects = ({ manifests }) => manifests.filter(({ kind }) => /^(Issuer|Certificate)$/.test(kind));
    const names = (plan) =>
      objects(plan)
        .map(({ metadata }) => metadata.name)
        .filter((name) => name.includes("vnc"));
    for (const plan of Object.values(stages)) assert.deepEqual(plan.daemonSets, stages.first.daemonSets);
    for (const object of objects(stages.first)) {
      assert.deepEqual(
        objects(stages.sign).find(({ metadata }) => metadata.name === object.metadata.name),
        object,
      );
    }
    assert.deepEqual(names(stages.done), ["libvirt-vnc-2-ca", "libvirt-vnc-2"]);
  });

  it("keeps the names by which nodes and clusters know a CA", () => {
    const names = (stage: string) => authoritiesOf(signersAt(stage), "vnc").map(({ name }) => name);
    const [old, next] = ["compute-ca-vnc-1-6b4619bd", "compute-ca-vnc-2-a8411e19"];
    assert.deepEqual(Object.keys(stages).map(names), [[old], [old, next], [next, old], [next]]);
  });

  it("names the next step until it is done", () => {
    assert.match(stages.trust.warnings.join(), /console proxy trust both CAs.* from libvirt-vnc-2.*\.vnc\.step sign`/);
    assert.match(stages.sign.warnings.join(), /still trust the old one.*\.vnc\.step done`/);
    assert.deepEqual(stages.done.warnings, []);
  });

  const [a, b] = [{ name: "a" }, { name: "b", kind: "ClusterIssuer" }];
  for (const [old, next] of [
    [undefined, a],
    [a, undefined],
    [b, a],
    [a, a],
    [undefined, undefined],
  ]) {
    it(`from ${old?.name ?? "own"} to ${next?.name ?? "own"} begins with the commands that the hard stop gives`, () => {
      const before = stackWith({ api: old });
      const [{ message }] = findingsBetween(before, stackWith({ api: next, rotation: { api: { generation: 2 } } }));
      const api = {};
      for (const [, path, value] of message.matchAll(/issuers\.rotation\.api\.(\S+) (\S+)$/gm)) {
        const [key, below] = path.split(".");
        api[key] = below ? { ...api[key], [below]: value } : value;
      }
      assert.equal(api.step, "trust");
      assert.deepEqual(findingsBetween(before, stackWith({ api: next, rotation: { api } })), []);
    });
  }

  it("refuses a step without a CA to replace, and an old issuer that is the other purpose's", () => {
    assert.throws(() => stackWith({ rotation: { api: { step: "trust" } } }), /api\.generation.*must be 2 or more/);
    const api = { generation: 2, step: "sign", from: { name: "libvirt-vnc" } };
    assert.throws(() => stackWith({ rotation: { api } }), /is the issuer of the API too/);
  });

  describe("asks the fleet", () => {
    it("only before a step that it could be unready for", async () => {
      assert.equal(await verdictOn(stages.first, stages.trust, undefined), "");
      assert.equal(await verdictOn(stages.sign, stages.sign, undefined), "");
      assert.equal(await verdictOn(stages.trust, stages.sign, fleetOf({ a: "trust", b: "trust" })), "");
      assert.equal(await verdictOn(stages.sign, stages.done, fleetOf({ a: "sign" })), "");
    });

    const early: [from: string, to: string, state: string, reason: RegExp][] = [
      ["trust", "sign", "first", /b does not trust libvirt-vnc-2 yet\./],
      ["trust", "sign", "trust unloaded", /b has new certificates that its guests have not loaded \(a guest hangs\)/],
      ["trust", "sign", "dead", /b is not ready/],
      ["trust", "sign", "crashed", /b cannot be asked \(container not found\)/],
      ["trust", "sign", "0.2.0", /b has a libvirt pod of an earlier release/],
      ["sign", "done", "trust", /b still has the other CA's vnc certificate/],
      ["trust", "first", "sign", /b still has the other CA's vnc certificate/],
    ];
    for (const [from, to, state, reason] of early) {
      it(`and stops the step from ${from} to ${to} for a node that is ${state}`, async () => {
        const verdict = await verdictOn(stages[from], stages[to], fleetOf({ a: from, b: state }));
        assert.match(
          verdict,
          /^error: Hard stop: issuers\.vnc .*\nIt is too early for this step, and consoles would fail:\n {2}b /,
        );
        assert.match(verdict, reason);
      });
    }

    it("and goes on without a node only when it is told to", async () => {
      const allowed = at("sign", { allowChangeFrom: { "issuers.vnc": "own,own@2" } });
      assert.match(await verdictOn(stages.trust, allowed, fleetOf({ a: "dead" })), /^warning: Hard stop overridden/);
    });

    it("and stops while a client's Certificate names the old issuer", async () => {
      const certificate = (name, issuer, usage) => ({
        metadata: { name },
        spec: { issuerRef: { name: issuer }, usages: [usage] },
      });
      const certificates = [
        certificate("proxy", "libvirt-vnc", "client auth"),
        certificate("moved", "libvirt-vnc-2", "client auth"),
        certificate("web", "libvirt-vnc", "server auth"),
      ];
      const named = async (from, to) =>
        (await verdictOn(stages[from], stages[to], fleetOf({ a: from }), { certificates })).match(/Certificate \w+/g);
      assert.deepEqual(await named("trust", "sign"), ["Certificate proxy"]);
      assert.deepEqual(await named("sign", "done"), ["Certificate proxy"]);
      assert.equal(await named("sign", "trust"), null);
    });

    it("and only a preview gets by without the right to", async () => {
      const verdict = (isPreview) => verdictOn(stages.trust, stages.sign, fleetOf({}, false), { isPreview });
      assert.match(await verdict(true), /^warning: Not checked/);
      assert.match(await verdict(false), /^error: .*may not exec/);
    });
  });

  describe("ends an update", () => {
    async function wait(stage: string, fleet): Promise<string[]> {
      const warned = [];
      await awaitNodes(fleet, signersAt(stage), 0, { progress: () => undefined, warn: (line) => warned.push(line) });
      return warned;
    }

    it("when the nodes have followed, and names those that cannot", async () => {
      const nodes = { a: "done", b: "sign", c: "dead", d: "0.2.0" };
      const fleet = fleetOf(nodes);
      const exec = (pod) => fleet.exec(pod).finally(() => pod.spec.nodeName === "b" && (nodes.b = "done"));
      const warned = await wait("done", { ...fleet, exec });
      assert.deepEqual(
        warned.map((line) => /: (\w) /.exec(line)[1]),
        ["c", "d"],
      );
    });

    it("with an error while a live node still trusts the old CA", () =>
      assert.rejects(
        wait("done", fleetOf({ a: "done", b: "sign" })),
        /but b still trusts another vnc CA\. They keep trying/,
      ));
  });
});
