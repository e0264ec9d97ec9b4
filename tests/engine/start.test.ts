import assert from "node:assert/strict";
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkout } from "../../tools/scratch-project";
import { run } from "../../tools/toolchain/run";
import { cluster } from "../support/cluster";
import { devConfig, devDaemonSets } from "../support/deployment";
import { Stack } from "../support/stack";
import { assertTraceNamesSource } from "../support/stack-trace";

describe("npm start", () => {
  it("renders the dev configuration afresh under the pack, whatever KUBECONFIG says, and dirties nothing", async () => {
    const rendered = join(checkout, "rendered");
    await mkdir(rendered, { recursive: true });
    await writeFile(join(rendered, "daemonset-openstack-stale.yaml"), "");
    const status = () => run("git", ["status", "--porcelain"], { cwd: checkout });
    const before = await status();

    // As on a new machine: ts-node's cache there would hide a program or a pack that does not compile.
    const TMPDIR = await mkdtemp(join(tmpdir(), "first-start-"));
    const env = { ...process.env, ...cluster.env, TMPDIR };
    const output = await run("npm", ["start"], { cwd: checkout, env }).finally(() => rm(TMPDIR, { recursive: true }));
    assert.match(output, /✅ openstack-compute@/);
    assert.ok(output.includes(`The manifests are in ${rendered}`));
    const files = await readdir(rendered, { recursive: true });
    assert.deepEqual(
      files.flatMap((file) => /daemonset-openstack-(.*)\.yaml$/.exec(file)?.[1] ?? []).sort(),
      devDaemonSets,
    );
    assert.equal(await status(), before);
  });
});

describe("the program", () => {
  it("has stack traces that point at its sources", async () => {
    const stack = await Stack.create({ config: { ...devConfig, cluster: { renderTo: "unused" } }, pack: false });
    await assertTraceNamesSource(stack.directory, async (env) => {
      Object.assign(stack.env, env);
      return (await stack.attempt("preview")).output;
    }).finally(() => stack.remove());
  });
});

describe("the language host", () => {
  it("fails, and does not hang, when the settings are too large to start the pack with", async () => {
    const stack = await Stack.create({ config: { namespace: "x".repeat(200_000) } });
    const { code, output } = await stack.attempt("preview").finally(() => stack.remove());
    assert.notEqual(code, 0);
    assert.match(output, /argument list too long/);
  });
});

describe("the toolchain's cache", () => {
  let home: string;
  beforeEach(async () => (home = await mkdtemp(join(tmpdir(), "cache-"))));
  afterEach(() => rm(home, { recursive: true }));

  /** Asks for one entry from a new process. Making it takes `body`, and leaves a line in the file `attempts`. */
  function ask(body: string): Promise<string> {
    const script = `
      const fs = require("node:fs");
      new (require("./tools/toolchain/cache.ts").CacheEntry)("entry", [])
        .ensure(async (directory) => {
          fs.mkdirSync(directory);
          fs.appendFileSync(process.env.XDG_CACHE_HOME + "/attempts", "attempt\\n");
          ${body};
        })
        .then(console.log);`;
    const env = { ...process.env, XDG_CACHE_HOME: home };
    return run(process.execPath, ["--require=tsx/cjs", "--eval", script], { cwd: checkout, env });
  }
  const attempts = async () => (await readFile(join(home, "attempts"), "utf8")).split("\n").length - 1;

  it("makes an entry once when several processes ask for it together", async () => {
    const slowly = 'await require("node:timers/promises").setTimeout(1000)';
    const folders = await Promise.all([ask(slowly), ask(slowly), ask(slowly)]);
    assert.equal(new Set(folders).size, 1);
    assert.equal(await attempts(), 1);
  });

  it("does not keep what a failed attempt left", async () => {
    await assert.rejects(ask('throw new Error("no space left")'), /no space left/);
    await ask("");
    assert.equal(await attempts(), 2);
  });
});
