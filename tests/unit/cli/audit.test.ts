import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { stringify } from "yaml";
import { daemonSet, granting, PRIVILEGED, suggestedGrant } from "../policies/support";

const computectl = resolve(__dirname, "../../../cli/computectl.js");

describe("computectl audit", () => {
  const folder = mkdtempSync(join(tmpdir(), "audit-"));
  const write = (name: string, content: string) => writeFileSync(join(folder, name), content);
  const audit = (args: string[], input = "") =>
    spawnSync(process.execPath, [computectl, "audit", ...args], { cwd: folder, input, encoding: "utf8" });

  before(() => write("my agent.yaml", stringify(daemonSet({}, { image: "example.com/agent", ...PRIVILEGED }))));
  after(() => rmSync(folder, { recursive: true }));

  it("exits 1 with the findings as JSON, and 0 once the suggested grant leaves only an advisory", () => {
    const refused = audit(["--json", "my agent.yaml"]);
    const [advisory, { message, ...finding }] = JSON.parse(refused.stdout).findings;
    assert.equal(refused.status, 1);
    assert.equal(advisory.level, "advisory");
    assert.deepEqual(finding, {
      policy: "privileged-scope",
      check: "privileged",
      level: "mandatory",
      file: "my agent.yaml",
      line: 15,
      kind: "DaemonSet",
      name: "agent",
      container: "main",
    });

    write("grants.json", `\uFEFF${JSON.stringify(granting(suggestedGrant({ message })))}\r\n`);
    const allowed = audit(["--grants", "grants.json", "my agent.yaml"]);
    assert.equal(allowed.status, 0);
    assert.match(
      allowed.stdout,
      /^my agent.yaml:13: advisory \[image-digest\] .*\n1 object checked: 0 mandatory, 1 adv/,
    );
  });

  it("writes SARIF for the policy that was asked for", () => {
    const [{ results }] = JSON.parse(audit(["--sarif", "--only", "privileged-scope", "my agent.yaml"]).stdout).runs;
    const physicalLocation = { artifactLocation: { uri: "my%20agent.yaml" }, region: { startLine: 15 } };
    assert.equal(results.length, 1);
    assert.deepEqual(
      [results[0].ruleId, results[0].level, results[0].locations],
      ["privileged-scope", "error", [{ physicalLocation }]],
    );
  });

  it("reads standard input, and keeps a name from forging a line", () => {
    const { status, stdout } = audit(["-"], JSON.stringify(daemonSet({}, PRIVILEGED, { name: "a\nb\u001b[2J" })));
    assert.equal(status, 1);
    assert.match(stdout, /^-:1: mandatory .* tools\/a\\u000ab\\u001b\[2J, .*\n1 object checked/);
  });

  const faults: [what: string, args: string[], message: RegExp][] = [
    ["a missing file", ["absent.yaml"], /^absent.yaml: ENOENT/],
    ["an oversized file", ["huge.yaml"], /^huge.yaml: larger than 64 MiB/],
    ["empty input", ["-"], /^-: empty, so nothing was checked/],
    ["a misspelt --only", ["--only", "privileged", "-"], /Choose from node-selector, privileged-scope/],
    ["a misspelt policy", ["--grants", "typo.json", "-"], /^typo.json: .*did you mean "node-selector"/s],
    ["grants that are not JSON", ["--grants", "comma.json", "-"], /^comma.json:3: not JSON/],
  ];
  before(() => {
    write("huge.yaml", "");
    truncateSync(join(folder, "huge.yaml"), 2 ** 30);
    write("typo.json", '{ "node-selectors": "advisory" }');
    write("comma.json", '{\n  "all": "advisory",\n}');
  });
  for (const [what, args, message] of faults) {
    it(`exits 2 on ${what}`, () => {
      const { status, stdout, stderr } = audit(args);
      assert.deepEqual([status, stdout], [2, ""]);
      assert.match(stderr, message);
    });
  }
});
