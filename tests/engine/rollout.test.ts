import assert from "node:assert/strict";
import { join } from "node:path";
import { checkout } from "../../tools/scratch-project";
import { SpareCluster } from "../support/spare-cluster";
import { type Config, type Operation, Stack } from "../support/stack";
import { StandInNodes } from "../support/stand-in-nodes";
import { waitFor } from "../support/wait";

const changed = ({ changes }: Operation) => changes.map(({ op, name }) => `${op} ${name}`);

describe("the rollout under the engine", () => {
  const spare = new SpareCluster();
  const nodes = new StandInNodes(spare, ["node1", "node2"], { "openstack-compute-node": "enabled" });
  const kubectl = (...args: string[]) => spare.kubectl("--namespace=openstack", ...args);
  let stack: Stack;

  const configure = (config: Config = {}) =>
    stack.configure({
      cluster: { context: spare.context, kubeconfig: spare.kubeconfig },
      controlPlane: { profile: "atmosphere", consoleUrl: "https://console.example.com/" },
      monitoring: { exporter: { enabled: false } },
      nodes: { drainGuard: false },
      ...config,
      rollout: { settleSeconds: 0, ...config.rollout },
    });
  const workers = { libvirt: { conf: { libvirtd: { max_workers: 37 } } } };

  /** Kubernetes' times are whole seconds, and a write counts only if it is later than the pod. */
  async function nextSecond() {
    const now = Math.floor(Date.now() / 1000);
    await waitFor("the next second", () => Date.now() / 1000 >= now + 1);
  }

  async function rotate(value: string) {
    await nextSecond();
    const patch = JSON.stringify({ stringData: { TRANSPORT_URL: value } });
    await kubectl("patch", "secret/nova-rabbitmq-user", "--patch", patch);
  }

  before(async () => {
    await kubectl("create", "namespace", "openstack");
    await kubectl("create", "secret", "generic", "nova-rabbitmq-user", "--from-literal=TRANSPORT_URL=first");
    stack = await Stack.create({ pack: false, env: { PULUMI_EXPERIMENTAL: "true" } });
    await configure();
    await stack.up("--skip-preview");
    assert.equal(nodes.started.length, 4);
  });
  after(() => stack.remove());
  beforeEach(() => (nodes.started = []));

  describe("that stopped at the first node", () => {
    it("fails again at the same pod, although nothing has changed", async () => {
      nodes.broken = true;
      await configure({ ...workers, rollout: { timeoutSeconds: 10 } });
      for (const attempt of [1, 2]) {
        const { code, output } = await stack.attempt("up", "--skip-preview");
        assert.notEqual(code, 0, `attempt ${attempt}`);
        assert.match(output, /The rollout stopped at node node1/);
      }
      assert.deepEqual(nodes.started, ["libvirt@node1"]);
      nodes.broken = false;
      await configure(workers);
      // It has the time limit, which is now the usual one again.
      await stack.up("--skip-preview", "--target", "**compute-deployed");
      await kubectl("wait", "--for=condition=Ready", "pods", "--all");
    });

    it("shows in a preview", async () => {
      const preview = await stack.preview();
      assert.deepEqual(changed(preview), ["update compute-rollout"]);
      assert.match(preview.output, /Due for the rollout of `pulumi up`: 1 pod on node2 \(libvirt, outdated\)/);
    });

    it("does not go on in a refresh that runs the program", async () => {
      await stack.refresh("--run-program", "--skip-preview");
      assert.deepEqual(nodes.started, []);
    });

    it("does not go on in an update of something else", async () => {
      await stack.up("--skip-preview", "--target", "**ServiceAccount::**");
      assert.deepEqual(nodes.started, []);
    });

    it("is no change while the node is cordoned, but a warning", async () => {
      await kubectl("cordon", "node2");
      const preview = await stack.preview().finally(() => kubectl("uncordon", "node2"));
      assert.deepEqual(changed(preview), []);
      assert.match(preview.output, /warning: The rollout skips 1 pod on node2: the node is cordoned/);
    });

    it("goes on in the next update, also from a saved plan, and leaves no change behind", async () => {
      const plan = join(stack.directory, "plan.json");
      await stack.preview("--save-plan", plan);
      await stack.up("--skip-preview", "--plan", plan);
      assert.deepEqual(nodes.started, ["libvirt@node2"]);
      await stack.preview("--expect-no-changes");
    });
  });

  describe("after a Secret was rotated", () => {
    before(() => rotate("second"));

    it("says that it cannot know, under an identity that may read no Secret", async () => {
      await kubectl("apply", "--filename", join(checkout, "deploy/preview-rbac.yaml"));
      const kubeconfig = await spare.kubeconfigFor((await kubectl("create", "token", "compute-preview")).trim());
      await configure({ ...workers, cluster: { context: spare.context, kubeconfig } });
      const { output } = await stack.preview().finally(() => configure(workers));
      assert.match(output, /Not checked: whether .*nova-rabbitmq-user were rotated/);
    });

    it("warns in a preview and fails the update, under an identity that lacks what the rollout needs", async () => {
      const rights = ["--verb=patch", "--resource=daemonsets"];
      await kubectl("create", "role", "writer", ...rights);
      await kubectl("create", "rolebinding", "writer", "--role=writer", "--serviceaccount=openstack:compute-preview");
      const kubeconfig = await spare.kubeconfigFor((await kubectl("create", "token", "compute-preview")).trim());
      await configure({ ...workers, cluster: { context: spare.context, kubeconfig } });
      try {
        assert.match((await stack.preview()).output, /warning: This identity may not .*delete pods/);
        const { code, output } = await stack.attempt("up", "--skip-preview");
        assert.notEqual(code, 0);
        assert.match(output, /error: This identity may not .*delete pods.* No pod was touched/);
      } finally {
        await configure(workers);
      }
    });

    it("shows the pods in a preview, and restarts them in an update", async () => {
      const { output } = await stack.up();
      assert.match(output, /2 pods on node1, node2 \(nova-compute, as Secret nova-rabbitmq-user was rotated\)/);
      assert.deepEqual(nodes.started, ["nova-compute@node1", "nova-compute@node2"]);
    });
  });

  describe("after a referenced ConfigMap was changed", () => {
    it("restarts the pods that read it", async () => {
      await kubectl("create", "configmap", "site", "--from-literal=level=1");
      await configure({ libvirt: { ...workers.libvirt, env: { LEVEL: { configMap: "site", key: "level" } } } });
      await stack.up("--skip-preview");
      nodes.started = [];
      await nextSecond();
      await kubectl("patch", "configmap/site", "--patch", JSON.stringify({ data: { level: "2" } }));
      await stack.up("--skip-preview");
      assert.deepEqual(nodes.started, ["libvirt@node1", "libvirt@node2"]);
    });
  });

  describe("in a destroy that runs the program", () => {
    it("restarts nothing", async () => {
      await rotate("third");
      await stack.destroy("--run-program", "--exclude-protected", "--skip-preview");
      assert.deepEqual(nodes.started, []);
    });
  });
});
