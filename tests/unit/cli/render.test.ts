import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { parseAllDocuments } from "yaml";

const dev = readFileSync("Pulumi.dev.yaml", "utf8");

function computectl(args: string[], input?: string) {
  return spawnSync(process.execPath, ["cli/computectl.js", ...args], { input, encoding: "utf8", maxBuffer: 2 ** 26 });
}

const renderText = (text: string, ...flags: string[]) => computectl(["render", "--config", "-", ...flags], text);

describe("computectl render", () => {
  let clean: string;

  before(() => {
    clean = computectl(["render", "--stack", "dev"]).stdout;
  });

  it("prints the same objects as YAML documents and as a JSON List, with the unknown UUID marked", () => {
    const documents = parseAllDocuments(clean, { version: "1.1" }).map((document) => document.toJS());
    assert.deepEqual(documents, JSON.parse(renderText(dev, "--json").stdout).items);
    assert.equal(documents.filter(({ kind }) => kind === "DaemonSet").length, 4);
    assert.match(clean, /ceph-volumes.uuid: "<placeholder: /);
  });

  it("reads a file with a byte order mark, CRLF, an unquoted release and another project's key as the clean one", () => {
    const saved = `\uFEFF${dev.replace('"2025.2"', "2025.2")}  kubernetes:context: other\n`.replaceAll("\n", "\r\n");
    assert.equal(renderText(saved).stdout, clean);
  });

  it("takes an encrypted credential as unknown", () => {
    const { stdout } = renderText(
      dev.replace("{ secret: cinder-volume-rbd-keyring, key: key }", "{ secure: v1:marker }"),
    );
    assert.match(stdout, /volumes: "<placeholder: secret>"/);
    assert.doesNotMatch(stdout, /marker/);
  });

  it("refuses what Pulumi would misread and a secret that would reach a ConfigMap", () => {
    const changes = [
      ["routerId: 51", "routerId: 051", /keepalived.instances.api.routerId: .*octal/],
      ["{ openstack-compute-node: enabled }", "{ bought: 2025-01-01 }", /nodes.selector.bought: looks like a date/],
      ["disks:", "conf: { DEFAULT: { console_host: { secure: v1:a } } }\n    disks:", /console_host: is a secret/],
    ] as const;
    for (const [right, wrong, message] of changes) {
      assert.match(renderText(dev.replace(right, wrong)).stderr, message);
    }
  });

  it("refuses more settings than Pulumi could start the program with", () => {
    const { status, stderr } = renderText(`${dev}  openstack-compute:pools: { a: ${"x".repeat(131_072)} }\n`);
    assert.equal(status, 2);
    assert.match(stderr, /over 128 KiB of settings/);
  });

  it("exits 1 with every problem and no manifest", () => {
    const broken = dev.replace("routerId: 51", "routerid: 51");
    const { status, stdout, stderr } = renderText(broken);
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, /keepalived.instances.api.routerid: is not a setting; did you mean "routerId"\?/);
    assert.doesNotMatch(stderr, /^\s+at /m);
    assert.equal(JSON.parse(renderText(broken, "--json").stdout).problems.length, 2);
  });

  it("exits 2 on wrong usage and on what it cannot read, without quoting the file", () => {
    const results = [
      computectl(["render"]),
      computectl(["render", "--stack", "absent"]),
      renderText("config:\n  a: [marker\n"),
      renderText("config:\n  a: *marker\n"),
    ];
    assert.deepEqual(
      results.map(({ status }) => status),
      [2, 2, 2, 2],
    );
    for (const { stderr } of results) assert.doesNotMatch(stderr, /marker/);
  });
});
