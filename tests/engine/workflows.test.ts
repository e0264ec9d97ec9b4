import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "yaml";
import { checkout } from "../../tools/scratch-project";
import { run } from "../../tools/toolchain/run";
import { cluster } from "../support/cluster";
import { devConfig, ensureNamespace } from "../support/deployment";
import { Stack } from "../support/stack";
import { assertTraceNamesSource } from "../support/stack-trace";
import { copyCheckout, shareModules } from "../support/working-copy";

const namespace = "workflows";

describe("the workflows' own steps, in a clone whose stack is deployed", () => {
  let home: string;
  let stack: Stack;

  const grant = (more: object = {}) =>
    writeFile(stack.grantsFile, JSON.stringify({ "privileged-scope": { namespace, ...more } }));

  /** Runs a step as a runner would. Its job has the workflow's name. */
  function step(
    workflow: string,
    name: string,
    more: object = {},
  ): Promise<{ code: number; stdout: string; stderr?: string }> {
    const { jobs } = parse(readFileSync(join(checkout, `.github/workflows/${workflow}.yml`), "utf8"));
    const { run: script, "working-directory": folder } = jobs[workflow].steps.find((one) => one.name === name);
    const cwd = folder?.replace("${{ runner.temp }}", home) ?? stack.directory;
    const env = { ...stack.env, STACK: stack.name, RUNNER_TEMP: home, GITHUB_WORKSPACE: stack.directory, ...more };
    return run("bash", ["-eo", "pipefail", "-c", script], { cwd, env }).then(
      (stdout) => ({ code: 0, stdout }),
      (failure) => failure,
    );
  }

  before(async () => {
    home = await mkdtemp(join(tmpdir(), "workflows-"));
    const clone = join(home, "clone");
    await copyCheckout(clone);
    await shareModules(clone);
    await ensureNamespace(namespace);
    stack = await Stack.create({
      program: clone,
      directory: clone,
      config: { ...devConfig, namespace },
      env: cluster.env,
    });
    await grant();
    await stack.up("--skip-preview");
  });
  after(() => rm(home, { recursive: true }));

  describe("Preview", () => {
    const scriptsIn = async (folder: string, extension: string) =>
      (await readdir(join(folder, "components"), { recursive: true })).filter((file) => file.endsWith(extension));

    before(async () => {
      const { code, stderr } = await step("preview", "Compile");
      assert.equal(code, 0, stderr);
    });

    it("compiles into a copy without sources, and never over an older one", async () => {
      assert.deepEqual(await scriptsIn(join(home, "compiled"), ".ts"), []);
      assert.deepEqual(await scriptsIn(stack.directory, ".js"), []);
      const { code, stderr } = await step("preview", "Compile");
      assert.equal(code, 1);
      assert.match(stderr, /may hold older code/);
    });

    it("refuses a source with a JavaScript file beside it, which an update would run in its place", async () => {
      const twin = join(stack.directory, "lib/labels.js");
      await writeFile(twin, "");
      const { code, stderr } = await step("preview", "Compile", { RUNNER_TEMP: join(home, "other") });
      await rm(twin);
      assert.equal(code, 1);
      assert.match(stderr, /An update would run .*labels\.js/);
    });

    it("finds nothing to change in what the sources deployed, whatever pack the environment names", async () => {
      const { code, stderr } = await step("preview", "Preview", { PULUMI_OPTION_POLICY_PACK: "policies" });
      const report = await readFile(join(stack.directory, "impact.md"), "utf8");
      assert.equal(code, 0, report + stderr);
      assert.match(report, /^No changes to stack `test`/);
    });

    it("has stack traces that point at the sources", () =>
      assertTraceNamesSource(home, async (env) => {
        const options = { cwd: join(home, "compiled"), env: { ...stack.env, ...env } };
        return run("pulumi", ["preview", "--stack", stack.name], options).catch(({ stdout }) => stdout);
      }));
  });

  describe("Drift's pulumi policy analyze, with no cluster", () => {
    const analyze = () => step("drift", "Check the policies", { KUBECONFIG: "/dev/null" });

    it("passes with the grants that the stack was deployed with", async () => {
      const { code, stdout, stderr } = await analyze();
      assert.equal(code, 0, stdout + stderr);
      assert.match(stdout, /✅ openstack-compute@/);
    });

    it("fails with narrower ones, names what has lost its grant and the severity, and changes nothing", async () => {
      const state = await stack.export();
      await grant({ builtIn: { keepalived: false } });
      const { code, stdout } = await analyze();
      assert.notEqual(code, 0);
      assert.match(stdout, /\[mandatory\] +\[severity: critical\] +privileged-scope/);
      assert.match(stdout, /needs "capability:NET_ADMIN"/);
      assert.deepEqual(new Set(stdout.match(/(?<=DaemonSet workflows\/)[\w-]+/g)), new Set(["compute-keepalived"]));
      assert.equal(await stack.export(), state);
    });
  });
});
