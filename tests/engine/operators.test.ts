// The rollout against the real API server, without the engine.
import assert from "node:assert/strict";
import { type RollOptions, rollByHand } from "../../lib/hypervisors/roll/roll";
import { planOf } from "../../components/compute-stack/plan";
import { parseStack } from "../../components/compute-stack/schema";
import { connect } from "../../lib/kube/client";
import { isReady } from "../../lib/kube/pods";
import { labels } from "../../lib/labels";
import { baseConfig } from "../support/fake-cluster";
import { SpareCluster } from "../support/spare-cluster";
import { StandInNodes } from "../support/stand-in-nodes";
import { waitFor } from "../support/wait";

describe("operators on the real API server", () => {
  const spare = new SpareCluster();
  const both = { "openstack-compute-node": "enabled", "openstack-control-plane": "enabled" };
  const nodes = new StandInNodes(spare, ["node1", "node2"], both);
  const kubectl = (...args: string[]) => spare.kubectl("--namespace=openstack", ...args);
  const plan = planOf(
    parseStack({
      ...baseConfig,
      monitoring: { exporter: { enabled: false } },
      nodes: { drainGuard: false },
      rollout: { settleSeconds: 0, timeoutSeconds: 120 },
    }),
  );
  let fewestReady: Record<string, number> = {};

  async function operate(
    command: string,
    choice: RollOptions,
    { kubeconfig = spare.kubeconfig, takeOver = false } = {},
  ) {
    const real = await connect({ context: spare.context, kubeconfig }, "openstack");
    // No kubelet could answer the question about guests.
    const client = { ...real, exec: () => Promise.resolve("[]") };
    const warnings: string[] = [];
    const own = { client, command, takeOver, progress: () => undefined, warn: (text: string) => warnings.push(text) };
    return { ...(await rollByHand({ ...plan.rollout, ...own }, choice)), warnings };
  }

  before(async () => {
    await kubectl("create", "namespace", "openstack");
    await spare.create(...plan.manifests.filter(({ kind }) => kind === "ServiceAccount" || kind === "DaemonSet"));
    await waitFor("six pods", () => nodes.started.length === 6);
    await kubectl("wait", "--for=condition=Ready", "pods", "--all");
    nodes.observe = (pods) => {
      for (const app of Object.keys(fewestReady)) {
        const ready = pods.filter((pod) => pod.metadata.labels[labels.app] === app && isReady(pod));
        fewestReady[app] = Math.min(fewestReady[app], ready.length);
      }
    };
  });
  beforeEach(() => {
    [nodes.started, nodes.startSeconds] = [[], 3];
    fewestReady = { keepalived: 2, libvirt: 2, "nova-compute": 2 };
  });
  const oneEach = { keepalived: 1, libvirt: 1, "nova-compute": 1 };

  it("take turns when they start together, and the second is told who has the Lease", async () => {
    const refusals: string[] = [];
    async function insist(node: string) {
      for (;;) {
        const { error } = await operate(`roll ${node}`, { nodes: [node], force: true });
        if (!error) return;
        assert.match(error, /is held by .* running `roll node\d` since/);
        refusals.push(error);
      }
    }
    await Promise.all([insist("node1"), insist("node2")]);
    assert.ok(refusals.length > 0);
    assert.deepEqual([nodes.started.length, fewestReady], [6, oneEach]);
  });

  it("stop when another takes over, who first waits for the node that they left down", async () => {
    nodes.startSeconds = 600;
    const first = operate("roll node1", { nodes: ["node1"], force: true });
    await waitFor("the first restart", () => nodes.started.length > 0);
    const second = operate("roll node2", { nodes: ["node2"], force: true }, { takeOver: true });
    assert.match((await first).error, /taken over by .* running `roll node2`/);
    // Longer than the second leaves the first to stop.
    nodes.startSeconds = 24;
    await kubectl("wait", "--for=condition=Ready", "pods", "--all", "--timeout=60s");
    nodes.startSeconds = 0;

    assert.equal((await second).error, undefined);
    assert.deepEqual(nodes.started, ["keepalived@node1", "keepalived@node2", "libvirt@node2", "nova-compute@node2"]);
    assert.equal(fewestReady.keepalived, 1);
  });

  describe("with a new image", () => {
    const setImage = (image: string) =>
      kubectl("set", "image", "daemonset/compute-nova-default", `nova-compute=${image}`);
    beforeEach(() => ([nodes.pullers, nodes.startSeconds] = [[], 0]));

    it("have each node pull it first, and leave no pod behind", async () => {
      await setImage("example.com/nova:2");
      assert.deepEqual(await operate("roll", {}).then(({ error, warnings }) => [error, warnings]), [undefined, []]);
      assert.deepEqual(
        nodes.pullers.map(({ spec }) => [spec.nodeName, ...spec.containers.map(({ image }) => image)]),
        ["node1", "node2"].map((node) => [node, "example.com/nova:2"]),
      );
      assert.equal(await kubectl("get", "pods", "--output=name", `--selector=${labels.app}=image-pull`), "");
    });

    it("are told which rights they lack, and touch no pod until they have just those", async () => {
      await kubectl("create", "serviceaccount", "old");
      const rights = { list: "nodes,pods,events,daemonsets,controllerrevisions", get: "nodes,secrets", delete: "pods" };
      for (const [verb, resources] of Object.entries(rights)) {
        await kubectl("create", "clusterrole", `old-${verb}`, `--verb=${verb}`, `--resource=${resources}`);
        await kubectl(
          "create",
          "clusterrolebinding",
          `old-${verb}`,
          `--clusterrole=old-${verb}`,
          "--serviceaccount=openstack:old",
        );
      }
      const kubeconfig = await spare.kubeconfigFor((await kubectl("create", "token", "old")).trim());
      await setImage("example.com/nova:3");

      const { error } = await operate("roll", { nodes: ["node1"] }, { kubeconfig });

      const lacking =
        "watch nodes, watch pods, create pods, get pods/exec, create pods/exec, watch events, watch daemonsets, " +
        "create leases, get leases, update leases";
      assert.deepEqual([/may not (.*), which/.exec(error)?.[1], nodes.started], [lacking, []]);

      for (const [index, right] of lacking.split(", ").entries()) {
        const [verb, resource] = right.split(" ");
        const [role, binding] = resource === "nodes" ? ["clusterrole", "clusterrolebinding"] : ["role", "rolebinding"];
        await kubectl("create", role, `new-${index}`, `--verb=${verb}`, `--resource=${resource}`);
        await kubectl("create", binding, `new-${index}`, `--${role}=new-${index}`, "--serviceaccount=openstack:old");
      }
      const second = await operate("roll", { nodes: ["node1"] }, { kubeconfig });
      assert.deepEqual([second.error, second.warnings, nodes.started], [undefined, [], ["nova-compute@node1"]]);
    });
  });
});
