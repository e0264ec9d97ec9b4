import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { render } from "../../../components/compute-stack/plan";
import { parseStack } from "../../../components/compute-stack/schema";
import { checkout } from "../../../tools/scratch-project";
import { withUuids } from "../../golden/format";
import { stacks } from "../../golden/stacks";

const modules = readdirSync(join(checkout, "components"), { recursive: true, encoding: "utf8" }).filter((file) =>
  /\/scripts\/\w+_settings\.py$/.test(file),
);

function faults(json: string, module: string, type = "Settings"): string[] {
  const folders = ["lib/workload/scripts", ...modules.map((file) => join("components", dirname(file)))];
  const output = execFileSync("python3", ["-B", "tests/support/settings_types.py", module, type], {
    cwd: checkout,
    env: { ...process.env, PYTHONPATH: folders.join(delimiter) },
    input: json,
    encoding: "utf8",
  });
  return output.split("\n").filter(Boolean);
}

describe("settings.json", () => {
  let configMaps;

  before(() => {
    const objects = Object.values(stacks).flatMap((settings) => render(parseStack(withUuids(settings))));
    configMaps = objects.filter(({ kind }) => kind === "ConfigMap");
  });

  /** Those of the golden stacks, for the daemon that has this script. */
  function filesBeside(script: string): string[] {
    const daemon = configMaps.find(({ data }) => script in data).metadata.name.replace(/\.scripts$/, "");
    const own = configMaps.filter(({ metadata }) => metadata.name.startsWith(daemon));
    const files = own.flatMap(({ data }) => data["settings.json"] ?? []);
    assert.ok(files.length > 0);
    return [...new Set<string>(files)];
  }

  for (const file of modules) {
    it(`has the type that ${file} gives it`, () => {
      for (const json of filesBeside(basename(file))) assert.deepEqual(faults(json, basename(file, ".py")), []);
    });
  }

  it("has what the gate reads in keepalived's pod", () => {
    for (const json of filesBeside("run-keepalived.sh")) assert.deepEqual(faults(json, "pod", "GateSettings"), []);
  });

  it("is faulted for a missing key, an unknown key and a wrong type, at any depth", () => {
    const [json] = filesBeside("libvirt_settings.py");
    const changes = { uid: true, hostName: "long", gate: { agnet: "a=b" }, hugepages: [2], ceph: { a: { user: "a" } } };
    assert.deepEqual(faults(JSON.stringify({ ...JSON.parse(json), ...changes }), "libvirt_settings"), [
      "settings.gate.services is missing",
      "settings.gate.agnet is unknown",
      `settings.hostName is "long", not one of ('fqdn', 'short')`,
      "settings.uid is true, not int",
      "settings.hugepages[0] is 2, not str",
      "settings.ceph.a.origin is missing",
    ]);
  });
});
