import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Guest, novaCompute, schedulable } from "../../lab/drivers";
import type { Report } from "../../lab/drivers/linux-guest";
import { waitFor } from "../../support/wait";
import { shutdownSeconds } from "../cloud";
import { HardwareGuest } from "../guest";
import { node4 } from "../node";

/** The guest powers off when no `check-disk` is left. This one stays until it is told to go. */
const slowShutdown = `setsid sh -c '
  printf check-disk >/proc/$$/comm
  trap "touch /run/asked" TERM
  until [ -e /run/go ]; do sleep 1; done' >/dev/null 2>&1 &`;

describe("a reboot of the node", () => {
  let guest: HardwareGuest;
  let earlier: Report;
  let lateRead: string;
  let journal: string[];

  /** Long enough for systemd to stop all that it may, and for nova to hear of a stop. */
  async function readDiskLateInShutdown(): Promise<string> {
    await waitFor("the guest to be asked to shut down", () => guest.shell.sh("ls /run/asked"));
    await sleep(20_000);
    return guest.shell.sh("dd if=/dev/vda bs=4096 count=1 iflag=direct status=none | wc -c; touch /run/go");
  }

  function lineOf(pattern: RegExp): number {
    const line = journal.findLastIndex((text) => pattern.test(text));
    assert.ok(line >= 0, `the journal of the last boot lacks ${String(pattern)}`);
    return line;
  }

  before(async () => {
    guest = await HardwareGuest.ensure();
    await Guest.start(node4, "deaf");
    // Unlike containerd's, CRI-O's containers are scopes that systemd stops as soon as a shutdown begins.
    await node4.sh("systemd-run --scope --unit like-crio setsid --fork sleep infinity </dev/null &>/dev/null");
    await guest.shell.sh(slowShutdown);
    earlier = await guest.console.booted();

    [lateRead] = await Promise.all([readDiskLateInShutdown(), node4.reboot()]);
    journal = (await node4.sh("journalctl -b -1 -o cat -t systemd -t openstack-compute")).split("\n");
  });

  it("asks the guest to shut down while its port and its volume work", () => {
    assert.equal(lateRead, "4096");
    lineOf(new RegExp(`^Guest domain-\\d+-${guest.domain} has shut down$`));
  });

  it("switches off a guest that ignores its power button, and only then stops storage, network and containers", () => {
    const last = lineOf(new RegExp(`^Guest domain-\\d+-deaf did not shut down within ${shutdownSeconds} s`));
    for (const unit of ["iscsid", "multipathd", "systemd-networkd", "containerd", "like-crio"]) {
      assert.ok(lineOf(new RegExp(`^Stopping ${unit}\\.`)) > last, `${unit} was stopped before the last guest`);
    }
  });

  it("brings the guest back with all that it wrote, once its virtual function has appeared", async () => {
    await novaCompute.describes(node4, /Waiting: .*0000:01:10\.[02]/);
    await node4.addVirtualFunctions();

    await schedulable(node4);
    await guest.console.assertRestartedCleanly(earlier);
    await guest.answers();
    assert.match(await guest.shell.sh("cat /sys/bus/pci/devices/*/uevent"), /^PCI_ID=8086:10CA$/m);
    await guest.server.settle("ACTIVE");
  });
});
