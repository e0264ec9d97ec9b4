// The runbook for an OpenStack upgrade, under the real engine, on nodes whose pods run nothing.
import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { labels } from "../../lib/labels";
import { checkout } from "../../tools/scratch-project";
import { kubernetesBinaries } from "../../tools/toolchain";
import { run } from "../../tools/toolchain/run";
import { blockOf } from "../support/manual";
import { SpareCluster } from "../support/spare-cluster";
import { Stack } from "../support/stack";
import { StandInNodes } from "../support/stand-in-nodes";
import { waitFor } from "../support/wait";

describe("an OpenStack upgrade, when its runbook is followed", () => {
  const spare = new SpareCluster();
  const nodes = new StandInNodes(spare, ["node1", "node2"], { "openstack-compute-node": "enabled" });
  let stack: Stack;

  async function follow(index: number): Promise<string> {
    const env = {
      ...stack.env,
      PATH: [await kubernetesBinaries(), stack.env.PATH].join(delimiter),
      KUBECONFIG: spare.kubeconfig,
      PULUMI_OPTION_SKIP_PREVIEW: "true",
      PULUMI_SKIP_CONFIRMATIONS: "true",
      STACK: stack.name,
      RELEASE: "2025.2",
      NODE: "node2",
    };
    // A real `roll` asks each node for its guests, which only a kubelet could answer.
    const npx = `npx() { shift; node '${join(checkout, "cli/computectl.js")}' "$@" --dry-run; }`;
    const script = `${npx}\n${blockOf("maintenance.md", "An OpenStack upgrade", index)}`;
    return run("bash", ["-ec", script], { cwd: stack.directory, env });
  }

  /** Waits until these are all of nova's pods, each as `node pool release`. */
  const novaRuns = (...expected: string[]) =>
    waitFor(`nova to run as ${expected.join(", ")}`, async () => {
      const listing = await spare.kubectl("get", "pods", "-A", "-ojson", `-l${labels.app}=nova-compute`);
      const found = JSON.parse(listing).items.map(({ metadata, spec }) =>
        [spec.nodeName, metadata.labels[labels.pool], /:(20\d\d\.\d)/.exec(spec.containers[0].image)?.[1]].join(" "),
      );
      assert.deepEqual(found.sort(), expected);
      return true;
    });

  before(async () => {
    await spare.kubectl("create", "namespace", "openstack");
    const config = {
      cluster: { context: spare.context, kubeconfig: spare.kubeconfig },
      release: "2025.1",
      controlPlane: { profile: "atmosphere", consoleUrl: "https://console.example.com/" },
      monitoring: { exporter: { enabled: false } },
      rollout: { settleSeconds: 0 },
    };
    stack = await Stack.create({ pack: false, config });
    symlinkSync(join(checkout, "policies"), join(stack.directory, "policies"));
    await stack.up("--skip-preview");
  });
  after(() => stack.remove());

  it("reaches the canary alone, then the fleet, and ends with a restart of every node", async () => {
    nodes.started = [];
    await follow(0);
    await novaRuns("node1 default 2025.1", "node2 canary 2025.2");
    assert.doesNotMatch(nodes.started.join(), /node1/);

    await follow(1);
    await novaRuns("node1 default 2025.2", "node2 default 2025.2");

    const steps = await follow(2);
    for (const node of ["node1", "node2"]) assert.match(steps, new RegExp(`node ${node}: .*restart nova-compute`));
  });
});
