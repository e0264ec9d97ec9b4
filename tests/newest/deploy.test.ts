// What a user gets today. It is not in the engine tier, because a release upstream can fail it with no change here.
import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { clean } from "semver";
import { peerDependencies } from "../../package.json";
import { condaEnvironment, pulumiEnvironment } from "../../tools/toolchain";
import { run } from "../../tools/toolchain/run";
import { cluster } from "../support/cluster";
import { devConfig, devDaemonSets, ensureNamespace } from "../support/deployment";
import { Stack } from "../support/stack";
import { assertTraceNamesSource } from "../support/stack-trace";
import { copyCheckout } from "../support/working-copy";

/** The newest line with long-term support. Raise it each October. */
const nodeMajor = 26;
const sdks = Object.keys(peerDependencies);

describe(`a new clone, with Node ${nodeMajor} and the newest of Pulumi's SDKs`, () => {
  let home: string;
  let stack: Stack;

  before(async () => {
    home = await mkdtemp(join(tmpdir(), "newest-"));
    const clone = join(home, "clone");
    const [bin] = await Promise.all([condaEnvironment("node", [`nodejs=${nodeMajor}`]), copyCheckout(clone)]);
    const PATH = [bin, (await pulumiEnvironment()).PATH].join(delimiter);
    const npm = (...args: string[]) => run("npm", args, { cwd: clone, env: { ...process.env, PATH } });
    await npm("install", "--include=dev", "--ignore-scripts", "--no-audit", ...sdks.map((name) => `${name}@latest`));
    for (const name of sdks) {
      const { version } = JSON.parse(await readFile(join(clone, "node_modules", name, "package.json"), "utf8"));
      assert.equal(clean(version), (await npm("view", name, "version")).trim(), name);
      console.log(`    ${name} ${version}`);
    }
    await ensureNamespace("openstack");
    const options = { program: clone, directory: join(home, "stack"), pack: join(clone, "policies") };
    stack = await Stack.create({ ...options, config: devConfig, env: { ...cluster.env, PATH } });
  });
  after(() => rm(home, { recursive: true }));

  it("deploys the dev stack under the pack, both on that Node, and then has nothing to change", async () => {
    const [probe, versions] = [join(home, "probe.cjs"), join(home, "versions")];
    await writeFile(probe, `require("node:fs").appendFileSync(${JSON.stringify(versions)}, process.version + "\\n");`);
    stack.env.NODE_OPTIONS = `--require=${probe}`;
    assert.match((await stack.up("--skip-preview")).output, /✅ openstack-compute@/);
    assert.match(await readFile(versions, "utf8"), new RegExp(`^(v${nodeMajor}\\.\\S+\\n){2,}$`));

    const daemonSets = await cluster.list("openstack", "daemonsets");
    assert.deepEqual(
      daemonSets.map(({ metadata }) => metadata?.name),
      devDaemonSets,
    );
    await stack.preview("--expect-no-changes");
  });

  it("has stack traces that point at the sources", () =>
    assertTraceNamesSource(home, async (env) => {
      Object.assign(stack.env, env);
      return (await stack.attempt("preview")).output;
    }));
});
