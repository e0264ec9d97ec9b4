import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { checkLibvirtConf } from "../../../components/libvirt/catalogue";
import { libvirtdConf, qemuConf } from "../../../components/libvirt/conf";
import { parseLibvirt } from "../../../components/libvirt/schema";
import { checkNovaConf } from "../../../components/nova-compute/catalogue";
import { novaOptions } from "../../../components/nova-compute/catalogue";
import { novaConf } from "../../../components/nova-compute/conf";
import { parseNovaCompute } from "../../../components/nova-compute/schema";
import { secretOptions } from "../../../components/nova-compute/secret-options";
import { type Release, releases } from "../../../lib/settings/releases";

const everyFeature = {
  cpu: { mode: "custom", models: ["a", "b"], extraFlags: ["pcid"], dedicatedSet: "2-7", sharedSet: "0-1" },
  reservedMemoryMiB: 8192,
  allocationRatios: { cpu: 4, ram: 1, disk: 1.5 },
  pci: { devices: { gpu: { vendorId: "10de" } }, aliases: { gpu: { vendorId: "10de", productId: "20b0" } } },
  mediatedDevices: { "nvidia-35": { addresses: ["0000:84:00.0"], maxInstances: 2 } },
  vtpm: true,
  disks: { type: "ceph", ceph: "vms" },
  volumes: { iscsi: true, multipath: true, nvme: true, nfs: true },
};

const images = { nova: "example.com/nova:1", libvirt: "example.com/libvirt:1" };

const ceph = {
  vms: { user: "nova", uuid: "457eb676-33da-42ec-9a8c-9293d545c337", key: { secret: "a", key: "b" }, conf: "" },
};

const network = { consoleProxies: ["192.0.2.0/24"] };

const controlPlanes = [
  { profile: "atmosphere", consoleUrl: "https://a.test/", serialConsoleUrl: "wss://a.test/" },
  { profile: "openstack-helm", consoleType: "spice", consoleUrl: "https://a.test/", ca: { secret: "a", key: "b" } },
  {
    profile: "custom",
    consoleType: "none",
    transportUrl: "rabbit://a",
    keystone: { authUrl: "https://a.test/", password: "a" },
  },
];

function notCurrent(release: Release, options: string[][]): string[][] {
  return options.filter(([section, name]) => {
    const entry = novaOptions(release, section)?.get(name);
    return !entry || entry.type === "removed" || entry.deprecated;
  });
}

for (const release of releases) {
  describe(`the options that the program writes for ${release}`, () => {
    for (const controlPlane of controlPlanes) {
      it(`are current and well typed in nova.conf, with the profile ${controlPlane.profile}`, () => {
        const args = { release, images, network, controlPlane, ceph, nova: everyFeature };
        const [settings] = parseNovaCompute(args as never);
        const conf = novaConf(settings);
        const plain = Object.keys(conf).flatMap((section) => Object.keys(conf[section]).map((name) => [section, name]));
        const secret = secretOptions(settings.controlPlane, settings.nova).flatMap(({ options }) => options);
        const cephClient = [
          ["libvirt", "rbd_user"],
          ["libvirt", "rbd_secret_uuid"],
        ];
        assert.deepEqual(checkNovaConf(release, conf).problems, []);
        assert.deepEqual(notCurrent(release, [...plain, ...secret, ...cephClient]), []);
      });
    }

    it("are current in what nova's pod adds on each node", () => {
      const script = readFileSync(require.resolve("../../../components/nova-compute/scripts/node_options.py"), "utf8");
      const options = [...script.matchAll(/\("(\w+)", "(\w+)"\): /g)].map((match) => match.slice(1));
      assert.ok(options.some(([, name]) => name === "my_ip"));
      assert.deepEqual(notCurrent(release, options), []);
    });

    it("are current and well typed in libvirtd.conf and qemu.conf", () => {
      const [settings] = parseLibvirt({
        release,
        images,
        issuers: { api: { name: "a" }, vnc: { name: "b" } },
      } as never);
      for (const [file, write] of [
        ["libvirtd", libvirtdConf],
        ["qemu", qemuConf],
      ] as const) {
        const lines = write(settings).trimEnd().split("\n");
        const conf = Object.fromEntries(
          lines.map((line) => line.split(" = ")).map(([name, text]) => [name, JSON.parse(text)]),
        );
        assert.deepEqual(checkLibvirtConf(release, file, conf).problems, []);
      }
    });
  });
}
