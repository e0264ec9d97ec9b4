// @ts-check
// Every entry point runs as one bundle in dist/, which starts several times faster than its hundreds of modules.
// This file is JavaScript because it runs before anything is compiled.
const { createHash } = require("node:crypto");
const { existsSync, readFileSync } = require("node:fs");
const { join } = require("node:path");

const bundler = join(__dirname, "tools/bundle/main.ts");

/**
 * Runs a source file or a library from its bundle. A checkout first rebuilds that if it must; a package has no bundler.
 * @type {(entry: string) => unknown}
 */
function load(entry) {
  if (existsSync(bundler) && !isCurrent(bundleOf(entry))) build(entry);
  return require(bundleOf(entry));
}

/** @type {(entry: string) => string} */
function bundleOf(entry) {
  return join(__dirname, "dist", `${entry.replace(/^\W+|\.[jt]s$/g, "").replaceAll("/", "-")}.js`);
}

/** @type {(content: Buffer) => string} */
function digest(content) {
  return createHash("sha256").update(content).digest("base64");
}

/** @type {(file: string) => string | null} */
function digestOf(file) {
  return existsSync(file) ? digest(readFileSync(file)) : null;
}

/**
 * A bundle's first line is a comment with the digest of every file that it was made from, and null for each
 * absent one that an import would have preferred.
 * @type {(bundle: string) => boolean}
 */
function isCurrent(bundle) {
  try {
    const text = readFileSync(bundle);
    const sources = JSON.parse(text.toString("utf8", "//".length, text.indexOf("\n")));
    return Object.entries(sources).every(([file, made]) => digestOf(join(__dirname, file)) === made);
  } catch {
    return false;
  }
}

/** @type {(entry: string) => void} */
function build(entry) {
  const { spawnSync } = require("node:child_process");
  const { status, stderr } = spawnSync(process.execPath, ["--require=tsx/cjs", bundler, entry], { cwd: __dirname });
  if (status !== 0) throw new Error(`Cannot build ${entry}. ${stderr}`);
}

module.exports = { load, bundleOf, digest, digestOf };
