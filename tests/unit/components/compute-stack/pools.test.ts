import assert from "node:assert/strict";
import { planOf } from "../../../../components/compute-stack/plan";
import { parseStack } from "../../../../components/compute-stack/schema";
import { selects } from "../../../../lib/kube/placement";
import { Layered } from "../../../../lib/settings/layered";
import { controlPlane, outdatedBy, problemsOf, rendered, stack } from "../stacks";

const poolsOf = (changes) => parseStack(stack(changes)).pools;
const ratio = (cpu) => ({ nova: { allocationRatios: { cpu } } });
const sriov = { interface: "ens1f0", physicalNetwork: "physnet1" };

describe("a pool that extends others", () => {
  it("lays them over the fleet in order, and itself over them", () => {
    const { both, own } = poolsOf({
      nova: { vtpm: true, allocationRatios: { cpu: 2, ram: 1 } },
      pools: {
        a: { nova: { allocationRatios: { cpu: 3 }, reservedMemoryMiB: 1024 } },
        b: ratio(4),
        both: { extends: ["a", "b"] },
        own: { extends: ["both"], ...ratio(5) },
      },
    });
    assert.deepEqual([both.nova.vtpm, both.nova.reservedMemoryMiB], [true, 1024]);
    assert.deepEqual(both.nova.allocationRatios, { cpu: 4, ram: 1 });
    assert.deepEqual(own.nova.allocationRatios, { cpu: 5, ram: 1 });
  });

  it("takes a base that two others share once, under both", () => {
    const pools = {
      base: ratio(2),
      dense: { extends: ["base"], ...ratio(8) },
      tpm: { extends: ["base"], nova: { vtpm: true } },
      both: { extends: ["dense", "tpm"] },
    };
    assert.equal(poolsOf({ pools }).both.nova.allocationRatios.cpu, 8);
  });

  it("has DaemonSets though its base is abstract, has none, and would not be valid alone", () => {
    const pools = { next: { abstract: true, release: "2026.1" }, a: { extends: ["next"], release: "2025.1" } };
    const names = rendered({ pools }).daemonSets.map(({ metadata }) => metadata.name);
    assert.deepEqual(names.filter((name) => name.includes("nova")).sort(), ["compute-nova-a", "compute-nova-default"]);
  });

  it("is told of a base that is missing, and of a circle", () => {
    const problems = problemsOf(stack({ pools: { dense: {}, a: { extends: ["dnese", "default", "constructor"] } } }));
    assert.match(problems["pools.a.extends[0]"], /did you mean "dense"/);
    assert.match(problems["pools.a.extends[1]"], /top-level settings/);
    assert.match(problems["pools.a.extends[2]"], /names no pool/);
    const pools = { a: { extends: ["b"] }, b: { extends: ["c"] }, c: { abstract: true, extends: ["b"] } };
    assert.match(problemsOf(stack({ pools }))["pools.b.extends"], /circle \(b extends c extends b\)/);
  });

  it("does not repeat its base's fault", () => {
    const pools = { a: { nova: { vtpm: 3 } }, b: { extends: ["a"] }, c: { nova: { vtpm: 3 } } };
    assert.deepEqual(Object.keys(problemsOf(stack({ pools }))), ["pools.a.nova.vtpm", "pools.c.nova.vtpm"]);
  });
});

describe("null in a pool", () => {
  const nodes = { tolerations: [{ key: "a", operator: "Exists" }] };
  const nova = { pci: { devices: { sriov } }, cpu: { dedicatedSet: "2-7" }, conf: { DEFAULT: { debug: true } } };

  it("takes an entry, a value, an option and a list away", () => {
    const plain = {
      tolerations: null,
      nova: { pci: { devices: { sriov: null } }, cpu: { dedicatedSet: null }, conf: { DEFAULT: { debug: null } } },
    };
    const [taken, never] = [rendered({ nodes, nova, pools: { plain } }), rendered({ pools: { plain: {} } })];
    for (const name of ["compute-nova-plain", "compute-libvirt-plain"]) {
      assert.deepEqual(taken.get("DaemonSet", name), never.get("DaemonSet", name));
    }
  });

  it("brings a map's default back with its last value, and leaves a pool that has none", () => {
    const pools = { base: { nova: { resources: { limits: { cpu: 1 } } } }, a: { extends: ["base"] } };
    const higher = { pools: { base: { nova: { resources: { limits: { cpu: null } } } } } };
    const layers = new Layered([stack({ pools }), higher].map((value) => ({ value, path: [] })));
    assert.deepEqual(parseStack(layers).pools, poolsOf({ pools: { base: {}, a: {} } }));
  });

  it("still holds where a higher pool fills the map again", () => {
    const gpu = { vendorId: "10de", productId: "26b9" };
    const pools = { bare: { nova: { pci: null } }, gpu: { extends: ["bare"], nova: { pci: { devices: { gpu } } } } };
    assert.deepEqual(Object.keys(poolsOf({ nova, pools }).gpu.nova.pci.devices), ["gpu"]);
  });

  it("is refused where it takes nothing away, and for the cloud to join", () => {
    const typo = { a: { nova: { pci: { devices: { sirov: null } } } } };
    assert.match(problemsOf(stack({ nova, pools: typo }))["pools.a.nova.pci.devices.sirov"], /is empty/);
    assert.match(problemsOf(stack({ pools: { a: null } }))["pools.a"], /is empty/);
    assert.match(problemsOf(stack({ pools: { a: { controlPlane: null } } }))["pools.a.controlPlane"], /is missing/);
  });
});

describe("a pool's own settings", () => {
  it("give it a cell, addresses and an emulator, and restart nothing else", () => {
    const own = {
      controlPlane: { transportUrl: { secret: "cell2", key: "url" }, services: ["rabbitmq-cell2"] },
      network: { migration: { interface: "ens3" } },
      nodes: { virtType: "qemu" },
    };
    const { file, pod } = rendered({ pools: { a: own } });
    assert.match(JSON.stringify(pod("compute-nova-a").volumes), /"cell2"/);
    assert.match(file("compute-nova-a", "nova.conf"), /virt_type = qemu/);
    assert.ok(file("compute-nova-a", "nova.conf").includes(controlPlane.consoleUrl));
    assert.match(file("compute-nova-a", "settings.json"), /rabbitmq-cell2/);
    for (const name of ["compute-nova-a", "compute-libvirt-a"]) assert.match(file(name, "settings.json"), /"ens3"/);
    assert.deepEqual(outdatedBy({ pools: { a: {} } }, { pools: { a: own } }), ["compute-libvirt-a", "compute-nova-a"]);
  });

  it("give it a release, with that release's images and options", () => {
    const { pod } = rendered({ release: "2025.1", images: { mirror: "m.test" }, pools: { a: { release: "2025.2" } } });
    assert.match(pod("compute-nova-a").containers[0].image, /^m.test\/.*nova:2025.2@/);
    assert.match(pod("compute-nova-default").containers[0].image, /nova:2025.1@/);

    const next = { release: "2026.1", nova: { conf: { DEFAULT: { manager_shutdown_timeout: 30 } } } };
    assert.deepEqual(Object.keys(problemsOf(stack({ pools: { next } }))), [
      "pools.next.images.libvirt",
      "pools.next.images.nova",
    ]);
    assert.match(Object.values(problemsOf(stack({ pools: { a: { nova: next.nova } } })))[0], /needs release 2026.1/);
  });

  it("are warned of where an image is of another release", () => {
    const warningsOf = (changes) => planOf(parseStack(stack(changes))).warnings;
    const images = { nova: "r.test:2024/nova:2025.2-noble", libvirt: "r.test/2024.1/libvirt:2025.11" };
    assert.deepEqual(warningsOf({ images }), []);
    const [warning, ...others] = warningsOf({ images, pools: { a: { release: "2025.1" }, b: { extends: ["a"] } } });
    assert.match(warning, /^In the pools a, b, images.nova: has a tag of release 2025.2, but release is 2025.1/);
    assert.deepEqual(others, []);
    assert.match(warningsOf({ images: { ssh: "r.test/ssh:epoxy-noble" } }).join(), /images.ssh: .* release 2025.1,/);
    assert.deepEqual(warningsOf({ images: { nova: "r.test/nova:flamingo", libvirt: "r.test/zed:customized" } }), []);
  });

  it("give its nodes one exporter, of its own image", () => {
    const { daemonSets } = rendered({
      monitoring: { prometheus: { enabled: true } },
      pools: { arm: { images: { exporter: "r.test/exporter:arm" } }, other: { images: { nova: "r.test/nova" } } },
    });
    const exportersOn = (pool) => {
      const labels = { "openstack-compute-node": "enabled", ...(pool && { "openstack-compute/pool": pool }) };
      return daemonSets
        .filter((one) => one.metadata.name.includes("exporter") && selects(one, { metadata: { labels } }))
        .map(({ metadata, spec }) => [metadata.name, spec.template.spec.containers[0].image.startsWith("r.test")]);
    };
    assert.deepEqual(exportersOn("arm"), [["compute-exporter-arm", true]]);
    for (const pool of ["other", undefined]) assert.deepEqual(exportersOn(pool), [["compute-exporter", false]]);
  });

  it("do not include what all nodes must share", () => {
    const pools = { a: { nodes: { uid: 1 }, images: { keepalived: "a" }, ceph: {} } };
    assert.deepEqual(Object.keys(problemsOf(stack({ pools }))).sort(), [
      "pools.a.ceph",
      "pools.a.images.keepalived",
      "pools.a.nodes.uid",
    ]);
  });
});
