import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { stringify } from "yaml";
import { daemonSet, granting, PRIVILEGED, suggestedGrant } from "../policies/support";

const computectl = resolve(__dirname, "../../../cli/computectl.js");

describe("computectl audit", () => {
  const folder = mkdtempSync(join(tmpdir(), "audit-"));
  const write = (name: string, content: string) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  };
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
    assert.match(allowed.stderr, /^grants.json: warning: .*reason: is still the placeholder/);
    assert.match(
      allowed.stdout,
      /^my agent.yaml:13: advisory \[image-digest\] .*\n1 object checked: 0 mandatory, 1 adv/,
    );
  });

  it("writes SARIF for the policy that was asked for", () => {
    const [{ results, tool }] = JSON.parse(
      audit(["--sarif", "--only", "privileged-scope", "my agent.yaml"]).stdout,
    ).runs;
    const physicalLocation = { artifactLocation: { uri: "my%20agent.yaml" }, region: { startLine: 15 } };
    assert.equal(results.length, 1);
    assert.match(results[0].message.text, /containers\\\[0\\\].* \{\{"namespace"/);
    assert.ok(tool.driver.rules.every(({ fullDescription, help }) => fullDescription.text && help.text));
    const rule = (name: string) => tool.driver.rules.find(({ id }) => id === name);
    assert.deepEqual(
      ["privileged-scope", "secret-access", "nested-mounts", "image-digest"].map(
        (name) => rule(name).properties["security-severity"],
      ),
      ["9.5", "8.0", "5.5", "2.0"],
    );
    assert.match(rule("privileged-scope").helpUri, /^https:.*pod-security-standards/);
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

  describe("on a repository", () => {
    before(() => {
      write("repo/apps/agent.yml", stringify(daemonSet({}, PRIVILEGED, { namespace: undefined })));
      write("repo/apps/kustomization.yaml", "resources: [agent.yml]");
      write("repo/chart/Chart.yaml", "apiVersion: v2\nname: chart");
      write("repo/chart/templates/pod.yaml", "kind: Pod\nmetadata:\n  name: {{ .Release.Name }}");
      write("repo/mkdocs.yml", "emoji: !!python/name:a.b");
      write("repo/src/job.yaml", "kind: Job\nmetadata:\n  name: {{ .Name }}");
      write("repo/node_modules/pod.json", "{ kind");
      write("repo/README.md", "kind: Pod");
    });

    it("checks the manifests in all folders, and notes each other file", () => {
      const { status, stdout, stderr } = audit(["--namespace", "tools", "repo"]);
      assert.equal(status, 1);
      assert.match(stdout, /^repo\/apps\/agent.yml:\d+: mandatory .* tools\/agent.*\n1 object checked/);
      assert.deepEqual(stderr.match(/\w+\.ya?ml(?=: skipped)/g), [
        "kustomization.yaml",
        "Chart.yaml",
        "pod.yaml",
        "mkdocs.yml",
        "job.yaml",
      ]);
    });

    it("goes on past a manifest that it must refuse, whatever it looks like, and exits 2", () => {
      write("odd/merge.yaml", "kind: Pod\nspec:\n  ! <<: { hostPID: true }");
      write("odd/spelt.yaml", '"\\x6bind": Pod\nspec:\n  ! <<: { hostPID: true }');
      write("odd/twice.yaml", "kind: Pod\nnote: a\nnote: like a {{ template }}");
      const { status, stdout } = audit(["--json", "odd", "repo"]);
      const { findings, unreadable } = JSON.parse(stdout);
      assert.deepEqual([status, findings.length, unreadable.length], [2, 1, 3]);
    });
  });

  const faults: [what: string, args: string[], message: RegExp][] = [
    ["a missing file", ["absent.yaml"], /^absent.yaml: ENOENT/],
    ["an oversized file", ["huge.yaml"], /^huge.yaml: larger than 64 MiB/],
    ["empty input", ["-"], /^-: empty, so nothing was checked/],
    ["a misspelt --only", ["--only", "privileged", "-"], /Choose from node-selector, privileged-scope/],
    ["a misspelt policy", ["--grants", "typo.json", "-"], /^typo.json: .*did you mean "node-selector"/s],
    ["a repeated key in the grants", ["--grants", "twice.json", "-"], /^twice.json:3: repeats a key/],
    ["an empty List, which kubectl also prints when it fails", ["list.yaml"], /^list.yaml: empty/],
    ["grants that are not JSON", ["--grants", "comma.json", "-"], /^comma.json:3: not JSON/],
  ];
  before(() => {
    write("huge.yaml", "");
    truncateSync(join(folder, "huge.yaml"), 2 ** 30);
    write("typo.json", '{ "node-selectors": "advisory" }');
    write("twice.json", '{"all"\n: "mandatory",\n"all": "disabled"}');
    write("list.yaml", "kind: List\nitems: []");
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
