import assert from "node:assert/strict";
import { type ChildProcess, execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { SpareCluster } from "../support/spare-cluster";
import { Stack } from "../support/stack";
import { StandInNodes } from "../support/stand-in-nodes";
import { waitFor } from "../support/wait";

const program = join(__dirname, "fleets-program");

function assertSaysOnce(output: string, text: RegExp) {
  // The lines of progress repeat it, and the Automation API's error has all output twice.
  const diagnostics = output.split("\nDiagnostics:").at(-1);
  assert.equal(diagnostics.match(new RegExp(text, "g"))?.length, 1, output);
  assert.doesNotMatch(output, /^\s+at /m);
}

describe("failures in a program with two ComputeStacks", () => {
  const spare = new SpareCluster();
  const nodes = new StandInNodes(spare, ["east1", "west1", "west2"], { role: "gateway" });
  let stack: Stack;
  let other: Stack;
  let edits = 0;

  /** Each call gives the pods another config. */
  const site = (name: string, more: object = {}) => ({
    cluster: { context: spare.context, kubeconfig: spare.kubeconfig },
    namespace: name,
    createNamespace: true,
    keepalived: {
      nodeSelector: { role: "gateway", site: name },
      env: { EDIT: String(++edits) },
      instances: { api: { interface: "eth0", routerId: 51, addresses: ["192.0.2.10/24"] } },
    },
    rollout: { settleSeconds: 0 },
    ...more,
  });
  const stopping = () => site("east", { rollout: { settleSeconds: 0, timeoutSeconds: 2 } });
  const moved = () => site("east", { namespace: "elsewhere" });
  const resources = async () =>
    JSON.parse(await stack.export())
      .deployment.resources.map(({ urn }) => urn)
      .sort();
  let deployed: string[];
  let caller: ChildProcess;

  /** The caller must end with 0 and say nothing of its own, however the updates end. */
  async function inline(options: object, ...stacks: Stack[]) {
    const script = ["--require", require.resolve("tsx/cjs"), join(program, "inline.ts"), JSON.stringify(options)];
    const ended = promisify(execFile)(process.execPath, [...script, ...stacks.map(({ directory }) => directory)], {
      cwd: stack.directory,
      env: stack.env,
      timeout: 240_000,
    });
    caller = ended.child;
    const { stdout, stderr } = await ended;
    assert.equal(stderr, "");
    return JSON.parse(stdout);
  }

  before(async () => {
    const grants = {
      "node-selector": { approved: { keepalived: { role: "gateway" } } },
      "privileged-scope": { namespace: ["east", "west", "north", "elsewhere"] },
    };
    await spare.kubectl("label", "nodes", "east1", "site=east");
    await spare.kubectl("label", "nodes", "west1", "west2", "site=west");
    [stack, other] = await Promise.all([1, 2].map(() => Stack.create({ program, pack: false, grants })));
    await stack.configure({ spare: true, sites: { east: site("east"), west: site("west") } });
    await stack.up("--skip-preview");
    deployed = await resources();
    nodes.dead.add("east1");
  });
  after(() => Promise.all([stack.remove(), other.remove()]));
  beforeEach(() => (nodes.started = []));
  // No test declares the spare resource, and some leave out a whole ComputeStack.
  afterEach("nothing is deleted", async () => assert.deepEqual(await resources(), deployed));

  it("lets one rollout finish after the other has stopped, and then fails", async () => {
    await stack.configure({ sites: { east: stopping(), west: site("west", { rollout: { settleSeconds: 6 } }) } });
    const { code, output } = await stack.attempt("up", "--skip-preview");
    assert.notEqual(code, 0);
    assertSaysOnce(output, /error: The rollout stopped at node east1/);
    assert.deepEqual(nodes.started.sort(), ["keepalived@west1", "keepalived@west2"]);
    assert.deepEqual(JSON.parse(await stack.export()).deployment.pending_operations ?? [], []);
  });

  it("fails with a stopped rollout, although told to continue on errors", async () => {
    await stack.configure({ sites: { east: stopping() } });
    const { code, output } = await stack.attempt("up", "--skip-preview", "--continue-on-error");
    assert.notEqual(code, 0);
    assertSaysOnce(output, /The rollout stopped at node east1/);
  });

  describe("that is inline", () => {
    it("gives a hard stop's text and override, and lets another stack's update succeed beside it", async () => {
      await stack.configure({ sites: { east: moved() } });
      await other.configure({ sites: { north: site("north") } });
      const [stopped, passed] = await inline({}, stack, other);
      assert.deepEqual([stopped.failed, passed.failed], [true, false], passed.output);
      assertSaysOnce(stopped.output, /Hard stop: namespace changes from east to elsewhere/);
      assert.match(stopped.output, /add to the ComputeStack's arguments allowChangeFrom: \{"namespace": "east"\}/);
      assert.doesNotMatch(stopped.output, /pulumi config set|Duplicate/);
    });

    it("gives a stopped rollout's text", async () => {
      await stack.configure({ sites: { east: stopping() } });
      const [{ failed, output }] = await inline({}, stack);
      assert.ok(failed);
      assertSaysOnce(output, /The rollout stopped at node east1/);
    });

    it("ends the rollout when its caller aborts the update", async () => {
      await stack.configure({ sites: { west: site("west", { rollout: { settleSeconds: 30 } }) } });
      const ended = inline({}, stack);
      await waitFor("the first restart", () => nodes.started.length > 0);
      caller.kill("SIGUSR2");
      assert.ok((await ended)[0].failed);
      assert.equal(nodes.started.length, 1);
    });

    it("gives the text of a wait for a CA", async () => {
      await spare.kubectl("label", "nodes", "west1", "openstack-compute-node=enabled");
      const hypervisors = {
        controlPlane: { consoleUrl: "https://console.example.com/" },
        nodes: { drainGuard: false },
        issuers: { rotation: { api: { generation: 2 } } },
        rollout: { settleSeconds: 0, timeoutSeconds: 10 },
      };
      await other.configure({ sites: { north: site("north", hypervisors) } });
      const [{ failed, output }] = await inline({}, other);
      assert.ok(failed);
      assertSaysOnce(output, /taking up the stack's CAs, but .* west1 cannot be asked/);
    });

    const cases = {
      "a stopped rollout, although told to continue on errors": [
        stopping,
        { continueOnError: true },
        /The rollout stopped at/,
      ],
      "a hard stop that --target passes over": [
        moved,
        { target: ["**:DaemonSet::**"] },
        /Hard stop: namespace changes/,
      ],
      "an Output that turns out wrong": [
        () => site("east", { cluster: { context: "" } }),
        {},
        /cluster.context: is empty/,
      ],
    } as const;
    for (const [what, [east, options, text]] of Object.entries(cases)) {
      it(`ends the update at ${what}`, async () => {
        await stack.configure({ sites: { east: east() } });
        const [{ failed, output }] = await inline(options, stack);
        assert.ok(failed);
        assert.match(output, text);
      });
    }
  });
});
