// The drain guard on the real API server, under the real kubectl. nova and libvirt are the unit tier's models.
import assert from "node:assert/strict";
import { run } from "../../cli/run";
import { planOf } from "../../components/compute-stack/plan";
import { markByHand } from "../../lib/guard";
import { connect } from "../../lib/kube/client";
import { labels } from "../../lib/labels";
import { previewRollout, roll } from "../../lib/rollout/rollout";
import { FakeCloud } from "../support/fake-cloud";
import { FakeCluster } from "../support/fake-cluster";
import { SpareCluster } from "../support/spare-cluster";
import { StandInNodes } from "../support/stand-in-nodes";
import { waitFor } from "../support/wait";

describe("the drain guard", () => {
  const spare = new SpareCluster();
  const selector = { "openstack-compute-node": "enabled", [labels.owner]: "stack" };
  const nodes = new StandInNodes(spare, ["node1", "node2"], selector);
  const model = new FakeCluster(["default", "default"], 0, {
    nodes: { selector, drainGuard: true },
    monitoring: { exporter: { enabled: false } },
  });
  const cloud = new FakeCloud(model);
  const { manifests, rollout } = planOf(model.settings);
  const kubectl = (line: string) => spare.kubectl("--namespace=openstack", ...line.split(" "));
  const refused =
    /node1 is a hypervisor and may have guests.* Run `computectl drain node1`.* `kubectl annotate .*node1/;

  async function computectl(...words: string[]) {
    // No kubelet could answer the questions about guests.
    const client = { ...(await connect(spare, "openstack")), exec: model.exec };
    let said = "";
    const stream = { write: (text: string) => (said += text) };
    const io = {
      stdout: stream,
      stderr: stream,
      signal: new AbortController().signal,
      catchInterrupt: () => undefined,
    };
    const code = await run([...words, "--context", "test"], {
      ...io,
      connect: async () => client,
      session: cloud.session,
    });
    assert.equal(code, 0, said);
  }

  before(async () => {
    await kubectl("create namespace openstack");
    const isNeeded = ({ kind, metadata }) =>
      /ServiceAccount|DaemonSet/.test(kind) || /(guard|deployed)$/.test(metadata.name);
    await spare.create(...manifests.filter(isNeeded));
    await waitFor("four pods", () => nodes.started.length === 4);
    await kubectl("wait --for=condition=Ready pods --all");
    await waitFor("the policy to take effect", () =>
      kubectl("label node node1 openstack-compute-node- --dry-run=server").then(() => false, String),
    );
  });

  const guardPodsHaveEnded = () =>
    kubectl("wait --for=jsonpath={.status.phase}=Succeeded pods -l app.kubernetes.io/name=drain-guard");

  it("has the rollout give each hypervisor a pod to refuse the eviction of, once", async () => {
    const client = await connect(spare, "openstack");
    assert.match((await previewRollout(client, rollout)).due, /^the drain guard's pod on node1.*node2$/);
    await roll({ ...rollout, client, command: "pulumi up", progress: () => undefined, warn: () => undefined });
    await guardPodsHaveEnded();
    assert.equal((await previewRollout(client, rollout)).due, undefined);
    await waitFor("the policy to take effect", () =>
      kubectl("drain node1 --ignore-daemonsets --dry-run=server").then(() => false, String),
    );
  });

  it("fails kubectl drain before computectl drain, passes it after, and fails it again after resume", async () => {
    const drain = "drain node1 --ignore-daemonsets";
    await assert.rejects(kubectl(drain), refused);
    assert.equal(await kubectl("get node node1 -o jsonpath={.spec.unschedulable}"), "");

    await computectl("drain", "node1");
    assert.match(await kubectl(drain), /node1 drained/);
    await assert.rejects(kubectl("drain node2 --ignore-daemonsets"), /computectl drain node2/);

    // Still cordoned, so that only the eviction can be refused.
    await computectl("resume", "node1");
    await guardPodsHaveEnded();
    await assert.rejects(kubectl(drain), refused);
    await kubectl("uncordon node1");
  });

  it("keeps the hypervisor's labels on, but lets a handover and other changes through", async () => {
    const label = (change: string) => kubectl(`label node node1 --overwrite ${change} --dry-run=server`);
    for (const change of ["openstack-compute-node-", "openstack-compute-node=no", `${labels.owner}-`]) {
      await assert.rejects(label(change), /Run `computectl retire node1`/);
    }
    for (const change of [`${labels.owner}=none`, `${labels.pool}=other`]) await label(change);
  });

  it("has a way past, which is the one that a stopped rollout advises", async () => {
    await kubectl(markByHand(["node1"]).replace("kubectl ", ""));
    assert.match(await kubectl("drain node1 --ignore-daemonsets"), /node1 cordoned.*node1 drained/s);
  });

  it("leaves a node alone that is not ready, or no hypervisor", async () => {
    const status = { conditions: [{ type: "Ready", status: "Unknown" }] };
    await kubectl(`patch node node2 --subresource=status --patch=${JSON.stringify({ status })}`);
    assert.match(await kubectl("drain node2 --ignore-daemonsets"), /node2 cordoned.*node2 drained/s);

    const ready = { conditions: [{ type: "Ready", status: "True" }] };
    await spare.create({ apiVersion: "v1", kind: "Node", metadata: { name: "other" }, status: ready });
    assert.match(await kubectl("cordon other"), /cordoned/);
    await kubectl(`label node other ${labels.owner}=stack openstack-compute-node=enabled`);
  });
});
