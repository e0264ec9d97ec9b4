import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "yaml";
import { render } from "../../../../components/compute-stack/plan";
import { parseStack } from "../../../../components/compute-stack/schema";
import { checkout } from "../../../../tools/scratch-project";
import { abridged, withUuids } from "../../../golden/format";
import { stacks } from "../../../golden/stacks";

const golden = join(checkout, "tests/golden");

/** Objects by kind and name, without what only the engine has: the field manager, and the values of Secrets. */
function comparable(objects) {
  const entries = objects.map(({ metadata, stringData, ...rest }) => {
    const annotations = { ...metadata.annotations, "pulumi.com/patchFieldManager": undefined };
    const object = { ...rest, metadata: { ...metadata, annotations }, secret: Boolean(stringData) };
    return [`${rest.kind} ${metadata.name}`, object];
  });
  return Object.fromEntries(entries);
}

describe("the golden files", () => {
  let recorded: string;

  before(() => {
    recorded = mkdtempSync(join(tmpdir(), "golden-"));
    execFileSync(process.execPath, ["--require=tsx/cjs", join(golden, "record.ts"), recorded]);
  });

  after(() => rmSync(recorded, { recursive: true }));

  for (const [file, settings] of Object.entries(stacks)) {
    it(`${file} is what ComputeStack registers; after an intended change, run \`npm run golden\``, () => {
      assert.equal(readFileSync(join(recorded, file), "utf8"), readFileSync(join(golden, file), "utf8"));
    });

    it(`${file} is what \`render\` gives`, () => {
      const resources = parse(readFileSync(join(golden, file), "utf8"));
      const registered = resources.filter(({ type }) => type.startsWith("kubernetes:")).map(({ inputs }) => inputs);
      assert.ok(registered.some(({ kind }) => kind === "DaemonSet"));
      assert.deepEqual(comparable(render(parseStack(withUuids(settings))).map(abridged)), comparable(registered));
    });
  }
});
