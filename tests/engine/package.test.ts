import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { appendFile, cp, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { devDependencies } from "../../package.json";
import { checkout } from "../../tools/scratch-project";
import { pulumiEnvironment } from "../../tools/toolchain";
import { run } from "../../tools/toolchain/run";
import { cluster } from "../support/cluster";
import { ensureNamespace } from "../support/deployment";
import { type GitServer, serveGit } from "../support/git-server";
import { exampleStack } from "../support/languages";
import { buildPackage, npm, npmEnvironment, tarballOf, unpack } from "../support/package";
import { Stack, succeeded } from "../support/stack";
import { assertTraceNamesSource } from "../support/stack-trace";
import { copyCheckout } from "../support/working-copy";

const installed = "node_modules/openstack-compute";

describe("outside the checkout", () => {
  let home: string;
  let repository: string;

  before(async () => {
    home = await mkdtemp(join(tmpdir(), "package-"));
    repository = join(home, "repository");
    await copyCheckout(repository);
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    for (const args of [["init"], ["add", "."], [...identity, "commit", "--no-gpg-sign", "--message=All"]])
      await run("git", args, { cwd: repository });
  });
  after(() => rm(home, { recursive: true }));

  /** Installs the package into a copy of one of consumers/, and gives that a stack under the shipped pack. */
  async function consumer(name: string, ...source: string[]): Promise<Stack> {
    const directory = join(home, name);
    await cp(join(__dirname, "consumers", name), directory, { recursive: true });
    await npm(directory, "install", ...source, `typescript@${devDependencies.typescript}`);
    await ensureNamespace(name);
    return Stack.create({
      program: directory,
      directory,
      config: { "openstack-compute:cluster": { context: cluster.context }, "openstack-compute:namespace": name },
      pack: `${installed}/policies`,
      grants: { "privileged-scope": { namespace: name } },
      env: cluster.env,
    });
  }

  const computectl = ({ directory, env }: Stack, ...args: string[]) =>
    run(join(directory, "node_modules/.bin/computectl"), args, { cwd: directory, env });
  const daemonSetsIn = async (namespace: string) =>
    (await cluster.list(namespace, "daemonsets")).map(({ metadata }) => metadata?.name);
  const filesOf = async ({ directory }: Stack) =>
    (await readdir(join(directory, installed), { recursive: true })).sort();

  async function assertRendersAsTheCheckout(stack: Stack): Promise<void> {
    const args = ["render", "--config", join(checkout, "examples/Pulumi.mixed-fleet.yaml")];
    assert.equal(await computectl(stack, ...args), await run(join(checkout, "cli/computectl.js"), args));
  }

  async function assertRefusesUngranted(stack: Stack): Promise<void> {
    await rm(stack.grantsFile, { force: true });
    const { code, output } = await stack.pulumi(["preview"]);
    assert.notEqual(code, 0);
    assert.match(output, /save this as grants.test.json:\s+\{"privileged-scope":\{"namespace":"[a-z-]+"\}\}/);
  }

  /** Adds the Pulumi package to the YAML example, and deploys and destroys that. */
  async function assertDeploysFromYaml(namespace: string, source: string, env = {}): Promise<void> {
    const options = { pack: false, env: { ...cluster.env, ...env } } as const;
    const stack = await exampleStack("yaml", cluster.context, options);
    try {
      await ensureNamespace(namespace);
      const program = join(stack.directory, "Pulumi.yaml");
      await writeFile(
        program,
        (await readFile(program, "utf8")).replace(/^ +(?=release:)/m, `$&namespace: ${namespace}\n$&`),
      );
      await writeFile(stack.grantsFile, JSON.stringify({ "privileged-scope": { namespace } }));
      succeeded(await stack.pulumi(["package", "add", source]));
      await stack.up("--skip-preview");
      assert.ok((await daemonSetsIn(namespace)).includes("compute-nova-pinned"));
      await stack.destroy("--skip-preview", "--exclude-protected");
      assert.deepEqual(await daemonSetsIn(namespace), []);
    } finally {
      await stack.remove();
    }
  }

  describe("the package from npm pack", () => {
    let stack: Stack;

    before(async () => {
      stack = await consumer("whole-stack", "--ignore-scripts", await buildPackage(home));
    });

    it("leaves Pulumi's SDKs to the project", async () => {
      const manifest = JSON.parse(await readFile(join(stack.directory, installed, "package.json"), "utf8"));
      const sdksIn = (names: object) => Object.keys(names).filter((name) => name.startsWith("@pulumi/"));
      assert.deepEqual([sdksIn(manifest.dependencies), sdksIn(manifest.peerDependencies).length], [[], 4]);
    });

    it("holds no sources, tests or tools", async () => {
      const unwanted = /^(tests|tools|bench|dist\/index)\b|(?<!\.d)\.ts$/;
      assert.deepEqual(
        (await filesOf(stack)).filter((file) => unwanted.test(file)),
        [],
      );
    });

    it("deploys a ComputeStack, with its types checked, under the shipped pack", async () => {
      assert.match((await stack.up("--skip-preview")).output, /✅ openstack-compute@/);
      const expected = [
        "compute-drain-agent-default",
        "compute-exporter",
        "compute-libvirt-default",
        "compute-nova-default",
      ];
      assert.deepEqual(await daemonSetsIn("whole-stack"), expected);
    });

    it("deploys from YAML", () => assertDeploysFromYaml("from-tarball", join(stack.directory, installed, "plugin")));

    it("renders what the checkout renders", () => assertRendersAsTheCheckout(stack));

    it("has the libraries of every command", async () => {
      assert.match(await computectl(stack, "--help"), /adopt/);
    });

    it("knows its version", async () => {
      const { version } = JSON.parse(await readFile(join(checkout, "package.json"), "utf8"));
      assert.equal((await computectl(stack, "--version")).trim(), version);
    });

    it("has every script that goes into a pod, with the pod or with a command", async () => {
      const listed = await run("git", ["ls-files", "--", "cli", "components", "lib"], { cwd: checkout });
      const scripts = listed.split("\n").filter((file) => /\.(py|sh|pl)$/.test(file));
      const shipped = await filesOf(stack);
      assert.ok(scripts.some((file) => file.startsWith("lib/hypervisors/")));
      assert.deepEqual(
        scripts.filter((file) => !shipped.includes(`dist/${file}`)),
        [],
      );
    });

    it("has stack traces that point at the sources", async () => {
      const crashing =
        (...command: string[]) =>
        (env: object) =>
          run(command[0], command.slice(1), { cwd: stack.directory, env: { ...stack.env, ...env } }).then(
            () => assert.fail("it passed"),
            ({ stdout, stderr }) => stdout + stderr,
          );
      await assertTraceNamesSource(home, crashing("pulumi", "preview"));
      const render = ["render", "--config", join(checkout, "Pulumi.dev.yaml")];
      await assertTraceNamesSource(home, crashing("node_modules/.bin/computectl", ...render));
    });

    it("has a pack that works wherever `pulumi policy publish` would take it, as the checkout does", async () => {
      // Pulumi runs `npm pack` in the pack's folder, and `npm install` where it unpacks that.
      const published = join(home, "published");
      // Without the grants file, it refuses privileges in this namespace.
      const assertJudges = async () =>
        assert.match(
          (await stack.pulumi(["preview", "--policy-pack", published])).output,
          /\[mandatory\].* privileged-scope/,
        );
      for (const folder of [join(stack.directory, installed, "policies"), join(repository, "policies")]) {
        for (const file of existsSync(published) ? await readdir(published) : [])
          if (file !== "node_modules") await rm(join(published, file), { recursive: true });
        await unpack(await tarballOf(folder, home), published);
        await npm(published, "install", "--ignore-scripts");
        await assertJudges();
      }
      // ts-node then compiles this file alone, and takes the others from its cache.
      await appendFile(join(published, "model/names.ts"), `// ${randomUUID()}\n`);
      await assertJudges();
    });

    it("has an impact that finds the pack and the cluster", async () => {
      stack.env.PULUMI_NODEJS_TRANSPILE_ONLY = "true";
      // Without the grants file, privileges in this namespace are refused.
      await rm(stack.grantsFile);
      const { stdout } = await computectl(stack, "impact", "--stack", stack.name, "--json").then(
        () => assert.fail("the preview passed"),
        (error: { stdout: string }) => error,
      );
      const { violations, warnings } = JSON.parse(stdout) as { violations: { policy: string }[]; warnings: string[] };
      assert.equal(violations[0]?.policy, "privileged-scope");
      assert.doesNotMatch(warnings.join("\n"), /could not be read/);
    });

    it("runs the policies with no flag", () => assertRefusesUngranted(stack));
  });

  describe("the package from a git URL", () => {
    let stack: Stack;
    before(async () => (stack = await consumer("one-component", `git+${pathToFileURL(repository).href}`)));

    it("deploys one component from an ES module, with its types checked, under the shipped pack", async () => {
      await npm(stack.directory, "exec", "--no", "tsc");
      assert.match((await stack.up("--skip-preview")).output, /✅ openstack-compute@/);
      assert.deepEqual(await daemonSetsIn("one-component"), ["compute-keepalived"]);
    });

    it("renders what the checkout renders", () => assertRendersAsTheCheckout(stack));

    it("runs the policies with no flag", () => assertRefusesUngranted(stack));
  });

  describe("the Pulumi package from a git URL", () => {
    let server: GitServer;
    before(async () => (server = await serveGit(repository, home)));
    after(() => server.close());

    it("compiles itself when it is added, deploys from YAML, and has SDKs that ask for the same commit", async () => {
      const commit = (await run("git", ["rev-parse", "HEAD"], { cwd: repository })).trim();
      const source = `${server.origin}/acme/openstack-compute.git/plugin@${commit}`;
      // Pulumi keeps its clone in its home.
      const env = { ...npmEnvironment, ...server.env, PULUMI_HOME: join(home, "pulumi") };
      await assertDeploysFromYaml("from-git", source, env);

      const options = { cwd: home, env: { ...(await pulumiEnvironment()), ...env } };
      const schema = JSON.parse(await run("pulumi", ["package", "get-schema", source], options));
      assert.equal(schema.version, `0.0.0-x${commit}`);
    });
  });

  describe("a project from pulumi new, under a name of its own", () => {
    let pulumi: (...args: string[]) => Promise<string>;
    let project: string;

    before(async () => {
      project = join(home, "cloud");
      await mkdir(project);
      const env = {
        ...(await pulumiEnvironment()),
        ...cluster.env,
        ...npmEnvironment,
        // The SDKs' scripts would download providers.
        npm_config_ignore_scripts: "true",
        PULUMI_BACKEND_URL: pathToFileURL(home).href,
        PULUMI_CONFIG_PASSPHRASE: "scratch",
      };
      pulumi = (...args) => run("pulumi", ["--non-interactive", ...args], { cwd: project, env });
      await pulumi("new", repository, "--yes", "--name=cloud", "--stack=dev");
    });

    it("previews the dev stack under the pack", async () => {
      const file = join(project, "Pulumi.dev.yaml");
      const elsewhere = (await readFile(file, "utf8")).replace("context: dev", `renderTo: ${join(home, "rendered")}`);
      await writeFile(file, elsewhere);
      const output = await pulumi("preview", "--policy-pack", "policies");
      assert.match(output, /✅ openstack-compute@/);
      assert.match(output, /DaemonSet .*compute-nova-default +create/);
    });

    it("refuses a setting that went under that name, where it would do nothing", async () => {
      await pulumi("config", "set", "release", "2026.1");
      await assert.rejects(pulumi("preview"), ({ stdout }: { stdout: string }) =>
        stdout.includes("is set as cloud:release, which nothing reads; move it to openstack-compute:release"),
      );
    });
  });
});
