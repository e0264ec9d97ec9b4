import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { render } from "../../../components/compute-stack/plan";
import { parseStack } from "../../../components/compute-stack/schema";
import { settingsIn } from "../../../components/compute-stack/stack-file";
import { Field, findingsOf, parseSettings, proposalFor, Resource } from "../../../policies/checks";
import { merged } from "../../../policies/grants/proposal";
import { stack, vip } from "../components/stacks";

/** The proposal, which must make the stack pass. */
function proposed(changes: object, file = {}) {
  const resources = render(parseStack(stack(changes))).map((object) => new Resource(new Field(object)));
  const proposal = proposalFor(resources, file);
  const left = findingsOf(resources, parseSettings(merged(file, proposal)));
  assert.deepEqual(
    left.filter(({ level }) => level === "mandatory"),
    [],
  );
  return proposal;
}

describe("the addition to a grants file that a refusal prints", () => {
  it("adds to a list of namespaces, in each of which the built-in grants apply", () => {
    const file = { "privileged-scope": { namespace: ["east", "west"] } };
    for (const namespace of ["east", "west"]) assert.deepEqual(proposed({ namespace }, file), {});
    assert.deepEqual(proposed({ namespace: "north" }, file), { "privileged-scope": { namespace: ["north"] } });
  });

  it("moves the built-in grants to the stack's namespace and nodes, and grants nothing of its own", () => {
    const changes = {
      namespace: "compute",
      nodes: { selector: { role: "compute" } },
      pools: { a: {} },
      keepalived: { nodeSelector: { role: "edge" }, instances: { vip } },
    };
    assert.deepEqual(proposed(changes), {
      "privileged-scope": { namespace: "compute" },
      "node-selector": { approved: { hypervisors: { role: "compute" }, keepalived: { role: "edge" } } },
    });
  });

  it("switches on the built-in grant that fits best, and no other", () => {
    const switchesFor = (nova: object) => proposed({ nova })["privileged-scope"];
    assert.deepEqual(switchesFor({ vtpm: true }), { builtIn: { vtpm: true } });
    assert.deepEqual(switchesFor({ volumes: { iscsi: true } }), { builtIn: { iscsi: true } });
    assert.deepEqual(switchesFor({ volumes: { nvme: true } }), { builtIn: { nvme: true } });
  });

  it("has one grant for all that a container lacks, and nothing that the file has already", () => {
    const mount = (hostPath: string) => ({ hostPath, mountPath: `/host${hostPath}`, containers: ["sshd"] });
    const nova = { extraMounts: { a: mount("/a"), b: mount("/b") } };
    const file = { "privileged-scope": { namespace: "compute" }, "node-selector": "mandatory" };
    const { grants, ...others } = proposed({ namespace: "compute", nova }, file)["privileged-scope"];
    assert.deepEqual(others, {});
    assert.deepEqual(
      grants.map(({ workload, containers, allow }) => [workload, containers, allow]),
      [["DaemonSet/compute-nova-default", ["sshd"], ["hostPath:/a:ro", "hostPath:/b:ro"]]],
    );
  });

  it("is enough for a stack with every setting, also where the file approves other nodes", () => {
    const file = { "node-selector": { approved: { hypervisors: { a: "b" } } } };
    assert.notDeepEqual(proposed(settingsIn(readFileSync("tests/engine/every-setting.yaml", "utf8")), file), {});
  });
});
