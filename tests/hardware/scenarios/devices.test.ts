import assert from "node:assert/strict";
import { libvirt, setSecondLink, Workload } from "../../lab/drivers";
import { waitFor } from "../../support/wait";
import { HardwareGuest } from "../guest";
import { emulator, node4 } from "../node";

const openVswitch = new Workload("Open vSwitch", "application=kernel-openvswitch");

describe("a guest on real devices", () => {
  let guest: HardwareGuest;

  before(async () => {
    guest = await HardwareGuest.ensure();
  });

  it("runs under KVM, on its dedicated processor", async () => {
    assert.match(await guest.openFiles(), /^anon_inode:kvm-vcpu:0$/m);
    assert.equal(await guest.processors(), "1");
  });

  it("has its memory in hugepages", async () => {
    assert.match(await node4.sh(`cat /proc/${await guest.pid()}/status`), /^HugetlbPages:\s+196608 kB$/m);
  });

  it("sees the virtual function that it was given", async () => {
    assert.match(await guest.openFiles(), /^anon_inode:\[vfio-device\]$/m);
    assert.match(await guest.shell.sh("cat /sys/bus/pci/devices/*/uevent"), /^PCI_ID=8086:10CA$/m);
  });

  it("is reached from another host through the kernel's Open vSwitch", async () => {
    await guest.answers();
    const datapaths = await openVswitch.exec(node4, ["ovs-dpctl", "show", "--statistics", "system@ovs-system"]);
    assert.match(datapaths, /port \d+: tap[\w-]+\n\s+RX packets:[1-9]/);
    assert.ok(Number(await node4.sh("cat /sys/class/net/genev_sys_6081/statistics/rx_packets")) > 0);
  });

  it("boots from an iSCSI volume with two paths, and loses no write when one is cut", async () => {
    const pathsAre = (states: string): Promise<boolean> =>
      waitFor(`the volume's paths to be ${states}`, async () => {
        const paths = await node4.sh("multipathd show paths raw format '%d %t %m' | grep -v orphan | cut -d' ' -f2");
        return paths.split("\n").sort().join() === states;
      });
    assert.match(await guest.openFiles(), /^\/dev\/dm-\d+$/m);
    await pathsAre("active,active");

    await guest.outlives(async () => {
      const before = await guest.console.booted();
      await setSecondLink(emulator, "partitioned");
      try {
        await pathsAre("active,failed");
        await guest.console.assertUndisturbed(before);
      } finally {
        await setSecondLink(emulator, "up");
      }
      await pathsAre("active,active");
    });
  });

  it("does not share its pod's protection from the kernel's out-of-memory killer", async () => {
    assert.equal(await libvirt.exec(node4, ["cat", "/proc/self/oom_score_adj"]), "-997");
    assert.equal(await node4.sh(`cat /proc/${await guest.pid()}/oom_score_adj`), "0");
  });
});
