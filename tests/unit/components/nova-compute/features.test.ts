import assert from "node:assert/strict";
import { controlPlane, problemsOf, rendered, stack } from "../stacks";

const [nova, libvirt] = ["compute-nova-default", "compute-libvirt-default"];
const linesOf = (changes) => rendered(changes).file(nova, "nova.conf").split("\n");
const matching = (changes, pattern: RegExp) => linesOf(changes).filter((line) => pattern.test(line));

describe("guests' own disks", () => {
  const options = /^(images_|use_cow)/;

  it("are raw files that a resize does not convert", () => {
    const changes = { nova: { disks: { type: "raw" } } };
    assert.deepEqual(matching(changes, options), ["use_cow_images = false", "images_type = raw"]);
    assert.equal(rendered(changes).pod(nova).hostPID, undefined);
  });

  it("are logical volumes, made by the node's own tools", () => {
    const changes = { nova: { disks: { type: "lvm", volumeGroup: "guests" } } };
    assert.deepEqual(matching(changes, options), [
      "use_cow_images = false",
      "images_type = lvm",
      "images_volume_group = guests",
    ]);
    const { file, hostPaths } = rendered(changes);
    assert.equal(JSON.parse(file(nova, "settings.json")).nodePrograms.lvcreate, "nova.disks");
    assert.ok(hostPaths(nova).includes("/dev"));
    assert.match(problemsOf(stack({ nova: { disks: { type: "lvm" } } }))["nova.disks.volumeGroup"], /is missing/);
  });
});

describe("devices", () => {
  const inPlacement = { pci: { report_in_placement: true }, filter_scheduler: { pci_in_placement: true } };
  const gpu = { vendorId: "10de", resourceClass: "CUSTOM_A100", traits: ["fast", "HW_GPU_API_VULKAN"] };

  it("have nova's newer keys", () => {
    const devices = { gpu: { ...gpu, managed: false, liveMigratable: true, oneTimeUse: true } };
    const aliases = { a100: { resourceClass: "CUSTOM_A100", liveMigratable: true } };
    const mediatedDevices = { "nvidia-35": { addresses: ["0000:84:00.0"], resourceClass: "CUSTOM_SMALL" } };
    const changes = { nova: { pci: { devices, aliases }, mediatedDevices, conf: inPlacement } };
    assert.deepEqual(matching(changes, /^(alias|device_spec|mdev_class)/), [
      "mdev_class = CUSTOM_SMALL",
      'alias = {"name":"a100","resource_class":"CUSTOM_A100","live_migratable":"true"}',
      'device_spec = {"vendor_id":"10de","resource_class":"CUSTOM_A100","traits":"fast,HW_GPU_API_VULKAN",' +
        '"managed":"false","live_migratable":"true","one_time_use":"true"}',
    ]);
  });

  it("say what a key needs that nova would ignore or refuse", () => {
    const pci = { devices: { gpu }, aliases: { a100: { resourceClass: "CUSTOM_A100" } } };
    const problems = problemsOf(stack({ nova: { pci } }));
    assert.match(problems["nova.pci.devices.gpu.resourceClass"], /report_in_placement/);
    assert.match(problems["nova.pci.aliases.a100"], /pci_in_placement/);
    const once = { pci: { devices: { gpu: { ...gpu, oneTimeUse: true } } }, conf: inPlacement };
    const older = problemsOf(stack({ release: "2025.1", nova: once }));
    assert.match(older["nova.pci.devices.gpu.oneTimeUse"], /needs release 2025.2/);
  });

  it("bring libvirt's mounts also when an override names them", () => {
    const hasMounts = (section) => rendered({ nova: section }).hostPaths(libvirt).includes("/run/udev");
    assert.equal(hasMounts({ conf: { pci: { device_spec: '{"vendor_id": "abcd"}' } } }), true);
    assert.equal(hasMounts({ uncheckedConf: { devices: { enabled_mdev_types: "nvidia-35" } } }), true);
    assert.equal(hasMounts({ conf: { pci: { device_spec: [] } } }), false);
  });
});

describe("Fibre Channel", () => {
  it("brings the node's /dev, and no multipath", () => {
    const changes = { nova: { volumes: { fibreChannel: true } } };
    assert.ok(rendered(changes).hostPaths(nova).includes("/dev"));
    assert.deepEqual(matching(changes, /multipath/), []);
  });
});

describe("a client certificate for RabbitMQ", () => {
  it("turns TLS on, and names the files that the pod has", () => {
    const changes = { controlPlane: { ...controlPlane, transportCertificate: { secret: "nova-client" } } };
    assert.deepEqual(matching(changes, /^ssl/), [
      "ssl = true",
      "ssl_cert_file = /transport-certificate/tls.crt",
      "ssl_key_file = /transport-certificate/tls.key",
    ]);
    const { containers, volumes } = rendered(changes).pod(nova);
    const mount = containers[0].volumeMounts.find(({ mountPath }) => mountPath === "/transport-certificate");
    const { sources } = volumes.find(({ name }) => name === mount.name).projected;
    assert.deepEqual(
      sources.map(({ secret }) => `${secret.name}/${secret.items[0].path}`),
      ["nova-client/tls.crt", "nova-client/tls.key"],
    );
    const plain = problemsOf(stack({ ...changes, nova: { conf: { oslo_messaging_rabbit: { ssl: false } } } }));
    assert.match(plain["nova.conf.oslo_messaging_rabbit.ssl"], /transportCertificate/);
  });
});

describe("nova.traits", () => {
  it("refuses the trait that keeps nova from starting", () => {
    const problems = problemsOf(stack({ nova: { traits: ["CUSTOM_EVACUATE_IN_PROGRESS"] } }));
    assert.match(Object.values(problems).join(), /mark of an open evacuation/);
  });
});
