import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { checkout } from "../../tools/scratch-project";

const source = "lib/workload/snapshot.ts";

/** Gives `crash` the variables under which reading the pods' scripts throws. Its output must name that line of source. */
export async function assertTraceNamesSource(folder: string, crash: (env: object) => Promise<string>): Promise<void> {
  const fault = join(folder, "fault.cjs");
  await writeFile(
    fault,
    `const fs = require("node:fs"), real = fs.readdirSync;
     fs.readdirSync = (path, ...rest) => {
       if (String(path).endsWith("scripts")) throw new TypeError("a planted fault");
       return real(path, ...rest);
     };`,
  );
  const lines = (await readFile(join(checkout, source), "utf8")).split("\n");
  const line = lines.findIndex((text) => text.includes("readdirSync(")) + 1;
  const output = await crash({ NODE_OPTIONS: `--require=${fault}` });
  assert.ok(output.includes(`${source}:${line}:`), output);
}
