import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { readStack } from "../../../../cli/stack-file";
import { planOf } from "../../../../components/compute-stack/plan";
import { parseStack } from "../../../../components/compute-stack/schema";
import { layersFromEngine } from "../../../../components/compute-stack/stack-file";
import { inProject } from "../../../support/project";
import { controlPlane, stack, vip, volumes } from "../stacks";

const base = "cluster: { context: test }\ncontrolPlane: { consoleUrl: 'https://console.example.com/' }\n";
const including = (files: string, more = "") => `config:\n  openstack-compute:include: [base.yaml, ${files}]\n${more}`;

async function read() {
  const layers = await readStack("Pulumi.prod.yaml", "prod");
  return layers.locating(() => planOf(parseStack(layers)).settings);
}

const settingsOf = (files) => inProject({ "base.yaml": base, ...files }, read);
const faultOf = (files) => settingsOf(files).then(assert.fail, ({ message }) => message);
const faultIn = (content) => faultOf({ "Pulumi.prod.yaml": including("a.yaml"), "a.yaml": content });

describe("include", () => {
  it("lays files under the stack in order, each once, and finds each from the file that names it", async () => {
    const { nova } = await settingsOf({
      "Pulumi.prod.yaml": including("shared/a.yaml, shared/b.yaml", "  openstack-compute:nova: { vtpm: false }"),
      "shared/common.yaml": "nova: { vtpm: true, reservedMemoryMiB: 1000, cpu: { extraFlags: [pcid, ssbd] } }",
      "shared/a.yaml":
        "include: [common.yaml]\nnova: { reservedMemoryMiB: 2000, allocationRatios: { cpu: 2, ram: 1 } }",
      "shared/b.yaml": "include: [./common.yaml]\nnova: { allocationRatios: { cpu: 3 }, cpu: { extraFlags: [aes] } }",
    });
    assert.deepEqual([nova.vtpm, nova.reservedMemoryMiB, nova.cpu.extraFlags], [false, 2000, ["aes"]]);
    assert.deepEqual(nova.allocationRatios, { cpu: 3, ram: 1 });
  });

  it("lets null take away a whole key, a pool, and for a pool what another file gives the fleet", async () => {
    const { keepalived, pools } = await settingsOf({
      "Pulumi.prod.yaml": including("a.yaml, b.yaml", "  keepalived: null\n  pools: { old: null }"),
      "a.yaml": { keepalived: { instances: { vip } }, pools: { old: {}, plain: { nova: { vtpm: null } } } },
      "b.yaml": { nova: { vtpm: true } },
    });
    assert.deepEqual([keepalived, Object.keys(pools), pools.plain.nova.vtpm], [undefined, ["plain"], false]);
  });

  it("works among a program's arguments", async () => {
    const parse = () => parseStack(stack({ include: ["a.yaml"] }));
    assert.equal((await inProject({ "a.yaml": "namespace: other" }, parse)).namespace, "other");
  });

  it("reads a file as people save it, and numbers as Pulumi does", async () => {
    const { release, nova } = await settingsOf({
      "Pulumi.prod.yaml": including("a.yaml, empty.yaml"),
      "a.yaml": "\uFEFF---\r\nrelease: 2025.1\r\nnova:\r\n  reservedMemoryMiB: 16_384\r\n---\r\n",
      "empty.yaml": "# Nothing yet.\n",
    });
    assert.deepEqual([release, nova.reservedMemoryMiB], ["2025.1", 16384]);
  });

  it("names the file and line of each problem, through pools and their bases", async () => {
    const message = await faultOf({
      "Pulumi.prod.yaml": including(
        "a.yaml",
        "  pools:\n    gpu:\n      extends: [gen2]\n      tolerations:\n        - {}",
      ),
      "a.yaml": "nodes:\n  uid: 0\npools:\n  gen2:\n    abstract: true\n    nova:\n      vtmp: true\n",
    });
    assert.match(message, /^ {2}nodes.uid: .* \(a.yaml:2\)$/m);
    assert.match(message, /^ {2}pools.gpu.nova.vtmp: .*"vtpm"\? \(a.yaml:7\)$/m);
    assert.match(message, /^ {2}pools.gpu.tolerations\[0\]: .* \(Pulumi.prod.yaml:7\)$/m);
    const mount = "libvirt:\n  extraMounts:\n    a:\n      hostPath: /srv\n      mountPath: /dev\n";
    assert.match(await faultIn(mount), /clashes .* \(a.yaml:5\)$/);
  });

  it("refuses every credential but a reference, and never repeats it", async () => {
    const inside = [
      { ceph: { a: { ...volumes, key: "marker" } } },
      { ceph: { a: { ...volumes, uuid: { secure: "v1:marker" } } } },
      { controlPlane: { keystone: { password: "marker" } } },
      { pools: { a: { abstract: true, controlPlane: { ...controlPlane, transportUrl: "rabbit://marker" } } } },
      { nova: { secretConf: { a: { b: "marker" } } } },
      { ssh: { hostKey: "marker" } },
      { keepalived: { instances: { a: { password: 1234 } } } },
      { cluster: { kubeconfig: '{"token": "marker"}' } },
    ];
    for (const settings of inside) {
      const message = await faultIn(settings);
      assert.match(message, /which an included file cannot hold.* \(a.yaml:1\)$/, JSON.stringify(settings));
      assert.doesNotMatch(message, /marker|1234/);
    }
  });

  it("lets the stack lay a secret over a file's reference", async () => {
    const { ceph } = await settingsOf({
      "Pulumi.prod.yaml": including("a.yaml", "  ceph: { volumes: { key: { secure: v1:a } } }"),
      "a.yaml": { ceph: { volumes } },
    });
    assert.ok("apply" in ceph.volumes.key);
  });

  const faults = [
    ["a missing file", "include: [b.yaml]", /^b.yaml: there is no such file.\n {2}It is included by a.yaml:1/],
    ["a folder", "include: [.]", /is a folder/],
    ["a name in place of a list", "include: b.yaml", /include: must be a list \(a.yaml:1\)/],
    ["a stack file", "config:\n  openstack-compute:namespace: a", /config: is not allowed in an included file/],
    ["a list", "- a", /^a.yaml:1: is not a map/],
    ["two documents", "namespace: a\n---\nrelease: '2025.1'", /^a.yaml:3: starts a second document/],
    ["a repeated key", "namespace: a\nnamespace: b", /^a.yaml:2: repeats a key/],
    ["__proto__", "pools:\n  __proto__: {}", /^a.yaml:2: __proto__/],
    ["a repeated key in JSON text", `nova: '{"vtpm": true, "vtpm": false}'`, /nova: repeats a key/],
    ["an octal number", "nodes:\n  uid: 042", /nodes.uid: .*octal.* \(a.yaml:2\)/],
    ["Latin-1", Buffer.from("namespace: \u00e9", "latin1"), /^a.yaml: .*utf-8/],
    ["an oversized file", `# ${"x".repeat(2 ** 20)}`, /^a.yaml: is larger than 1 MiB/],
  ] as const;
  for (const [what, content, message] of faults) {
    it(`refuses ${what}`, async () => assert.match(await faultIn(content), message));
  }

  it("refuses a circle, also by way of a link, and over 100 files", async () => {
    const files = { "base.yaml": base, "Pulumi.prod.yaml": including("a.yaml"), "a.yaml": "include: [b.yaml]" };
    await inProject({ ...files, "b.yaml": "\ninclude: [link.yaml]" }, async () => {
      symlinkSync("a.yaml", "link.yaml");
      await assert.rejects(read, /circle \(a.yaml includes b.yaml includes a.yaml\).* \(b.yaml:2\)/);
    });
    const chain = Array.from({ length: 100 }, (_, n) => [`${n}.yaml`, { include: [`${n + 1}.yaml`] }]);
    assert.match(await faultOf({ ...Object.fromEntries(chain), ...files, "b.yaml": chain[0][1] }), /100 files/);
  });
});

describe("the program, which gets its settings from the engine", () => {
  const config = { "openstack-compute:include": '["base.yaml"]' };
  const start = (more, given = {}) =>
    inProject({ "base.yaml": base, "Pulumi.prod.yaml": including("", more) }, (root) =>
      parseStack(layersFromEngine({ ...config, ...given }, root, "prod")),
    );

  it("refuses what only the file shows: a misread value", async () => {
    await assert.rejects(start("  nodes: { uid: 051 }"), /nodes.uid: .*octal.* \(Pulumi.prod.yaml:3\)/);
    await assert.rejects(start("  nodes: { selector: { a: 2025-01-01 } }"), /nodes.selector.a: looks like a date/);
  });

  it("refuses __proto__, which the engine hands on", async () => {
    await assert.rejects(start("", { "openstack-compute:pools": '{"__proto__":{}}' }), /pools: __proto__ cannot/);
  });
});

describe("a small file that stands for much", () => {
  const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, n) => entry(n)));
  const options = many(1000, (n) => [`o${n}`, 1]);
  const pools = many(199, (n) => [`p${n}`, { extends: ["base"] }]);

  it("is refused as its aliases grow", async () => {
    const text = `config:\n  a: &a ${"x".repeat(900_000)}\n  b: [${"*a,".repeat(9000)}]`;
    assert.match(await faultOf({ "Pulumi.prod.yaml": text }), /with its aliases written out/);
  });

  it("gets a short list of problems, however many pools inherit them", async () => {
    const nova = { conf: { DEFAULT: options } };
    for (const settings of [
      { nova, pools: { ...pools, base: {} } },
      { pools: { ...pools, base: { nova } } },
      options,
    ]) {
      const lines = (await faultIn(settings)).split("\n");
      assert.deepEqual([lines[0], lines.length], ["The configuration has at least 50 problems:", 51]);
    }
  });

  it("is refused where its pools would be too large together", async () => {
    const nova = { uncheckedConf: { a: options, b: options } };
    assert.match(await faultIn({ pools: { ...pools, base: { nova } } }), /pools: are larger than 4 MiB together/);
  });
});
