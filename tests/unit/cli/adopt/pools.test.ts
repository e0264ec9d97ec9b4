import assert from "node:assert/strict";
import { secret } from "../../../lab/chart/objects";
import { adopt, cluster, libvirtPod, named, node, novaConf, novaPod } from "../../../support/adopt";

/** Adds what a chart makes of an override: a DaemonSet with a hash in its name, and an affinity on it and the default. */
function override(objects, name, key, value, nova) {
  const affinity = (operator) => ({
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [{ matchExpressions: [{ key, operator, values: [value] }] }],
      },
    },
  });
  const copy = structuredClone(named(objects, "DaemonSet", "nova-compute-default"));
  copy.metadata.name = name;
  copy.spec.template.spec.affinity = affinity("In");
  copy.spec.template.spec.volumes.find((volume) => volume.name === "etc").secret.secretName = name;
  objects.unshift(copy, secret(name, { "nova-compute.conf": nova }));
  novaPod(objects).affinity = affinity("NotIn");
}

describe("computectl adopt, with overrides", () => {
  it("makes a pool of what differs, and says how to label its nodes", async () => {
    const objects = [...cluster(), node("kvm2", { gpu: "a100" }), node("kvm3", { gpu: "a100" })];
    const specs = ['{"vendor_id": "10de"}', '{"vendor_id": "8086"}'];
    const more = `[DEFAULT]\ncpu_allocation_ratio = 1\n[pci]\n${specs.map((spec) => `device_spec = ${spec}\n`).join("")}`;
    override(objects, "nova-compute-gpu-7e492305", "gpu", "a100", novaConf + more);

    const { settings, commands, subjects, grants } = await adopt(objects);

    assert.deepEqual(subjects, []);
    assert.deepEqual([settings.nova.allocationRatios.cpu, settings.pools.gpu.nova.allocationRatios.cpu], [4.5, 1]);
    assert.deepEqual(settings.pools.gpu.nova.conf.pci, { device_spec: specs });
    assert.equal(commands[0], "kubectl label nodes kvm2 kvm3 --overwrite openstack-compute/pool=gpu");
    assert.deepEqual(grants, { "privileged-scope": { builtIn: { vtpm: true, hostDevices: true } } });
  });

  it("takes from a pool what its nodes do not set, and names what it cannot have of its own", async () => {
    const objects = [...cluster(), node("kvm2.example.com")];
    const conf = `${novaConf.replace(/^cpu_alloc.*/m, "")}[libvirt]\nvirt_type = qemu\nimages_type = qcow2\nlive_migration_with_native_tls = true`;
    override(objects, "nova-compute-kvm2.example.com-982cb6fd", "kubernetes.io/hostname", "kvm2.example.com", conf);

    const { settings, subjects } = await adopt(objects);

    assert.deepEqual(subjects, ["security.migrationTls in pool kvm2-example-com"]);
    const { nova, nodes } = settings.pools["kvm2-example-com"];
    assert.deepEqual([nova.disks.type, nova.allocationRatios.cpu, nodes.virtType], ["local", undefined, "qemu"]);
  });

  it("gives a pool the release of its nova", async () => {
    const objects = [...cluster(), node("kvm2", { gpu: "a100" })];
    const name = "nova-compute-gpu-7e492305";
    override(objects, name, "gpu", "a100", novaConf);
    const { spec } = objects.find(({ kind, metadata }) => kind === "DaemonSet" && metadata.name === name);
    for (const container of spec.template.spec.containers) container.image = "r.test:5000/nova:2025.1-noble";

    const { settings, subjects } = await adopt(objects);

    assert.deepEqual([subjects, settings.release, settings.pools.gpu.release], [[], "2025.2", "2025.1"]);
  });

  it("names a node that has a hypervisor's labels, and that an affinity keeps the chart off", async () => {
    const objects = [...cluster(), node("kvm2", { gpu: "a100" })];
    override(objects, "nova-compute-gpu-7e492305", "gpu", "a100", novaConf);
    libvirtPod(objects).affinity = novaPod(objects).affinity;

    assert.deepEqual((await adopt(objects.slice(1))).subjects, ["Node kvm2"]);
  });

  it("takes the defaults of a cloud that has no hypervisor yet", async () => {
    const objects = cluster().filter(({ kind }) => kind !== "Node");
    override(objects, "nova-compute-gpu-7e492305", "gpu", "a100", `${novaConf}[DEFAULT]\ncpu_allocation_ratio = 1`);

    const { file, subjects } = await adopt(objects);

    assert.deepEqual([subjects, file], [[], (await adopt(cluster())).file]);
  });

  it("lists one that no node has", async () => {
    const objects = cluster();
    override(objects, "nova-compute-gpu-7e492305", "gpu", "a100", novaConf);

    const { settings, text } = await adopt(objects);

    assert.deepEqual(settings.pools, {});
    assert.match(text, /no hypervisor.*:\n +DaemonSet nova-compute-gpu-7e492305/);
  });
});
