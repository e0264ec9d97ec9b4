import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { imagesOf } from "../../../cli/images/list";
import { asText, settingsOfPool } from "../../../cli/render/settings";
import { readStack } from "../../../cli/stack-file";
import { planOf } from "../../../components/compute-stack/plan";
import { parseStack } from "../../../components/compute-stack/schema";
import { Layered } from "../../../lib/settings/layered";
import { controlPlane, stack, volumes } from "../components/stacks";

const fileOf = (name: string) => `examples/company/Pulumi.${name}.yaml`;

describe("the example company", () => {
  let layers, prod;

  before(async () => {
    layers = await readStack(fileOf("prod"));
    prod = planOf(parseStack(layers));
  });

  it("has three stacks of under 25 lines, with nothing to warn of", async () => {
    for (const name of ["dev", "staging", "prod"]) {
      assert.ok(readFileSync(fileOf(name), "utf8").split("\n").length < 25, name);
      assert.deepEqual(planOf(parseStack(await readStack(fileOf(name)))).warnings, []);
    }
  });

  it("has `render --settings` say where each of a pool's settings was written", () => {
    const lines = asText(settingsOfPool("canary", prod, layers)).replaceAll("examples/company/", "");
    for (const line of [
      /^release: "2026.1" +# shared\/next-release.yaml:6, pool next-release$/m,
      /^nova.pci.devices.l40s.productId: "26b9" +# shared\/hardware.yaml:\d+, pool gpu$/m,
      /^nodes.tolerations: .*nvidia.* # shared\/hardware.yaml:\d+, pool gpu$/m,
      /^controlPlane.transportUrl.secret: "nova-cell2" +# shared\/production.yaml:\d+, pool cell2$/m,
      /^rollout.nodesAtOnce: 4 +# Pulumi.prod.yaml:13$/m,
      /^ceph.volumes.user: "cinder" +# shared\/company.yaml:\d+$/m,
      /^libvirt.hostDevices: true +# follows from other settings$/m,
      /^nodes.uid: 42424 +# default$/m,
    ]) {
      assert.match(lines, line);
    }
    assert.equal(lines.match(/follows from/g).length, 1);
    assert.throws(() => settingsOfPool("gpu", prod, layers), /is abstract, or does not exist/);
  });

  it("has `images` list all that its pods run, in a form that skopeo takes", () => {
    const images = imagesOf(prod);
    const run = JSON.stringify(prod.daemonSets).match(/(?<="image":")[^"]+/g);
    assert.deepEqual(new Set(images.map(({ image }) => image)), new Set(run));
    const { source, target } = images.find(({ image }) => image.includes("vexxhost/nova:"));
    assert.match(source, /^ghcr.io\/vexxhost\/nova@sha256:\w{64}$/);
    assert.equal(target, "registry.example.com/mirror/ghcr.io/vexxhost/nova:2025.2");
    const own = images.find(({ image }) => image.includes("own/nova:2026.1"));
    assert.deepEqual([own.target, own.daemonSets], [undefined, ["compute-nova-canary"]]);
  });
});

describe("computectl images", () => {
  it("follows a pool to its own mirror, and keeps a registry's port", () => {
    const pools = { far: { images: { mirror: "far.test:5000/", ssh: `r.test:5000/ssh@sha256:${"a".repeat(64)}` } } };
    const pairs = imagesOf(planOf(parseStack(stack({ pools })))).map(({ source, target }) => `${source} ${target}`);
    const exporter = "ghcr.io/inovex/prometheus-libvirt-exporter:v2.4.0";
    assert.ok(pairs.includes(`${exporter} far.test:5000/${exporter}`));
    assert.ok(pairs.includes(`${exporter} undefined`));
    assert.ok(pairs.includes(`${pools.far.images.ssh} undefined`));
  });
});

describe("computectl render --settings", () => {
  it("hides credentials that a stack file has in plain text", () => {
    const layers = Layered.of(
      stack({
        cluster: { context: "a", kubeconfig: '{"token": "marker"}' },
        controlPlane: { ...controlPlane, transportUrl: "rabbit://a:marker@b/" },
        ceph: { volumes: { ...volumes, key: "markerAA" } },
        pools: { a: { nova: { secretConf: { vendor: { password: "marker" } } } } },
      }),
    );
    const text = asText(settingsOfPool("a", planOf(parseStack(layers)), layers));
    assert.equal(text.match(/"<secret>"/g).length, 4);
    assert.doesNotMatch(text, /marker/);
  });
});
