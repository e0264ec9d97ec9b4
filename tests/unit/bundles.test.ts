import assert from "node:assert/strict";
import { cp, mkdir, mkdtemp, readFile, rm, stat, symlink, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { checkout } from "../../tools/scratch-project";
import { run } from "../../tools/toolchain/run";

describe("an entry point's bundle", () => {
  let root: string;

  async function write(files: Record<string, string>) {
    for (const [name, text] of Object.entries(files)) {
      await mkdir(dirname(join(root, name)), { recursive: true });
      await writeFile(join(root, name), text);
    }
  }
  const library = (name: string, version: string) => ({
    [`node_modules/${name}/package.json`]: JSON.stringify({ name, version }),
    [`node_modules/${name}/index.js`]: `exports.version = "${name} ${version}";`,
  });
  const start = async () =>
    (await run(process.execPath, ["--eval", 'require("./load").load("./main.ts")'], { cwd: root })).trim();

  beforeEach(async () => {
    root = await mkdtemp(join(tmpdir(), "bundles-"));
    for (const part of ["load.js", "tsconfig.json", "tools/bundle", "tools/run-main.ts"])
      await cp(join(checkout, part), join(root, part), { recursive: true });
    await write({
      "main.ts": 'import { word } from "./feature/word"; console.log(word);',
      "feature/word.ts": 'export const word: string = "old";',
      ...library("early", "1"),
      ...library("late", "1"),
    });
    for (const tool of ["tsx", "esbuild"])
      await symlink(join(checkout, "node_modules", tool), join(root, "node_modules", tool));
  });
  afterEach(() => rm(root, { recursive: true }));

  it("serves several processes that start together, and is then left alone", async () => {
    assert.deepEqual(await Promise.all([start(), start(), start()]), ["old", "old", "old"]);
    const built = await stat(join(root, "dist/main.js"));
    assert.equal(await start(), "old");
    assert.equal((await stat(join(root, "dist/main.js"))).ino, built.ino);
  });

  it("follows an edit that keeps the file's size and time", async () => {
    const source = join(root, "feature/word.ts");
    await utimes(source, 0, 0);
    assert.equal(await start(), "old");
    await writeFile(source, (await readFile(source, "utf8")).replace("old", "new"));
    await utimes(source, 0, 0);
    assert.equal(await start(), "new");
  });

  it("follows a new file that takes an import from a folder", async () => {
    await write({ "main.ts": 'import "./feature";', "feature/index.ts": 'console.log("folder");' });
    assert.equal(await start(), "folder");
    await write({ "feature.ts": 'console.log("file");' });
    assert.equal(await start(), "file");
  });

  it("never stands in for a source that is broken or gone", async () => {
    await start();
    await write({ "feature/word.ts": "export const word =" });
    await assert.rejects(start(), /feature\/word\.ts:1:19: ERROR/);
    await rm(join(root, "feature/word.ts"));
    await assert.rejects(start(), /Could not resolve "\.\/feature\/word"/);
  });

  it("follows a new version of a library, and keeps one that is imported late apart", async () => {
    await write({
      "main.ts": 'import { version } from "early"; import("late").then((late) => console.log(version, late.version));',
    });
    assert.equal(await start(), "early 1 late 1");
    await write({ ...library("early", "2"), ...library("late", "2") });
    assert.equal(await start(), "early 2 late 2");
    assert.doesNotMatch(await readFile(join(root, "dist/main.js"), "utf8"), /late 2/);
  });

  it("leaves each source its own __dirname", async () => {
    await write({
      "main.ts": 'import { word } from "./feature/word"; console.log(__dirname, word);',
      "feature/word.ts": "export const word = __dirname;",
    });
    assert.equal(await start(), `${root} ${join(root, "feature")}`);
  });
});
