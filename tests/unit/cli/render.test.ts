import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { parseAllDocuments } from "yaml";
import { readStack } from "../../../cli/stack-file";
import { render } from "../../../components/compute-stack/plan";
import { parseStack } from "../../../components/compute-stack/schema";
import { UnreadableInput } from "../../../lib/input";
import { inProject } from "../../support/project";

const dev = readFileSync("Pulumi.dev.yaml", "utf8");

function computectl(args: string[], input?: string) {
  return spawnSync(process.execPath, ["cli/computectl.js", ...args], { input, encoding: "utf8", maxBuffer: 2 ** 26 });
}

const renderText = (text: string, ...flags: string[]) => computectl(["render", "--config", "-", ...flags], text);

describe("computectl render", () => {
  it("prints the same objects as YAML documents and as a JSON List, with the unknown UUID marked", () => {
    const { stdout } = computectl(["render", "--stack", "dev"]);
    const documents = parseAllDocuments(stdout, { version: "1.1" }).map((document) => document.toJS());
    assert.deepEqual(documents, JSON.parse(renderText(dev, "--json").stdout).items);
    assert.equal(documents.filter(({ kind }) => kind === "DaemonSet").length, 5);
    assert.match(stdout, /ceph-volumes.uuid: "<placeholder: /);
  });

  it("exits 1 with every problem and no manifest", () => {
    const broken = dev.replace("routerId: 51", "routerid: 51");
    const { status, stdout, stderr } = renderText(broken);
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, /keepalived.instances.api.routerid: is not a setting; did you mean "routerId"\?/);
    assert.doesNotMatch(stderr, /^\s+at /m);
    assert.equal(JSON.parse(renderText(broken, "--json").stdout).problems.length, 2);
  });

  it("exits 2 on wrong usage and on what it cannot read", () => {
    assert.deepEqual([computectl(["render"]).status, computectl(["render", "--stack", "absent"]).status], [2, 2]);
  });
});

describe("a stack file that a command reads", () => {
  const rendered = async (text: string): Promise<string> =>
    JSON.stringify(render(parseStack(await inProject({ "Pulumi.a.yaml": text }, () => readStack("Pulumi.a.yaml")))));

  it("may have a byte order mark, CRLF, an unquoted release and another project's key", async () => {
    const saved = `\uFEFF${dev.replace('"2025.2"', "2025.2")}  kubernetes:context: other\n`.replaceAll("\n", "\r\n");
    assert.equal(await rendered(saved), await rendered(dev));
  });

  it("may have an encrypted credential, which is taken as unknown", async () => {
    const objects = await rendered(
      dev.replace("{ secret: cinder-volume-rbd-keyring, key: key }", "{ secure: v1:marker }"),
    );
    assert.match(objects, /"volumes":"<placeholder: secret>"/);
    assert.doesNotMatch(objects, /marker/);
  });

  it("is refused for what Pulumi would misread, and for a secret that would reach a ConfigMap", async () => {
    const changes = [
      ["routerId: 51", "routerId: 051", /keepalived.instances.api.routerId: .*octal/],
      ["{ openstack-compute-node: enabled }", "{ bought: 2025-01-01 }", /nodes.selector.bought: looks like a date/],
      ["disks:", "conf: { DEFAULT: { console_host: { secure: v1:a } } }\n    disks:", /console_host: is a secret/],
    ] as const;
    for (const [right, wrong, message] of changes) {
      await assert.rejects(rendered(dev.replace(right, wrong)), message);
    }
  });

  it("is unreadable with more settings than Pulumi could start the program with, or bad YAML, and is not quoted", async () => {
    const faults = [
      [`${dev}  openstack-compute:pools: { a: ${"marker".repeat(22_000)} }\n`, /over 128 KiB of settings/],
      ["config:\n  a: [marker\n", /not valid YAML/],
      ["config:\n  a: *marker\n", /Pulumi.a.yaml:2/],
    ] as const;
    for (const [text, message] of faults) {
      const error = await rendered(text).catch((thrown: unknown) => thrown);
      assert.ok(error instanceof UnreadableInput);
      assert.match(error.message, message);
      assert.doesNotMatch(error.message, /marker/);
    }
  });
});
