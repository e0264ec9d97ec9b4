import assert from "node:assert/strict";
import { waitFor } from "../../support/wait";
import {
  computectl,
  connectCloud,
  discharge,
  enlist,
  ensureDeployed,
  hypervisor,
  kubectl,
  type Node,
  node1,
  node2,
  node3,
  nodes,
  novaCompute,
  schedulable,
  Server,
  services,
  Volume,
} from "../drivers";
import { bmcSettings, connectBmcs } from "../drivers/bmcs";
import {
  evacuationsOf,
  hasOpenEvacuation,
  missedByKubernetes,
  missedByNova,
  outOfService,
  restoreFleet,
  taintsOf,
} from "../drivers/outages";
import { askForReboot, whileServingReboots } from "../drivers/power-switch";
import { Residents } from "../drivers/residents";
import { deployWatch, leader, placeWatch, watchSays } from "../drivers/watch";
import { assertAwake, watched } from "../drivers/watched";
import { runningQemus } from "../drivers/writers";

const recovery = ["node2 Fenced", "node2 Evacuating", "node2 Evacuated"];
const domainsOn = (node: Node) => node.sh("find /etc/libvirt/qemu /run/libvirt/qemu -maxdepth 1 -name '*.xml'");
const guestsOn = async ({ name }: Node) => (await runningQemus()).filter(({ node }) => node === name);

async function arrange(protocol: "redfish" | "ipmi" | undefined, leading = node1) {
  await restoreFleet();
  await deployWatch(protocol && { bmc: bmcSettings(protocol) });
  await placeWatch(leading, node3);
}

async function resume() {
  const { code, stdout, stderr } = await computectl(["resume", "node2", "--stack=lab"]);
  assert.equal(code, 0, stdout + stderr);
}

describe("computectl watch", () => {
  before(async () => {
    await connectBmcs();
    await restoreFleet();
    await deployWatch({ bmc: bmcSettings("redfish") });
    await Promise.all([connectCloud(), enlist(node3)]);
  });

  after(async () => {
    await restoreFleet();
    await Volume.deleteAll();
    await ensureDeployed();
    await discharge(node3);
  });

  it("recovers the guests of a host whose power is cut, though its leader ran there, and readmits the host", async () => {
    await arrange("redfish", node2);
    const guests = await Residents.boot(node2, 2, { volume: true });

    await watched({ actions: [...recovery, "node2 Readmitted"], fenced: node2 }, async () => {
      await node2.cutPower();
      await guests.assertRecovered();
      await watchSays(node2, /^Evacuated/);

      await node2.boot();
      await watchSays(node2, /^Readmitted/);
      await novaCompute.ready(node2);
      assert.deepEqual([await taintsOf(node2), (await hypervisor(node2)).status], ["", "disabled"]);
      await resume();

      assert.equal(await domainsOn(node2), "");
      await Server.boot(node2);
      await guests.assertUndisturbed();
    });
  });

  it("empties a host for kubectl drain, and gives it back after kubectl uncordon", async () => {
    await arrange("redfish");
    const guests = await Residents.boot(node2, 2);

    await watched({ actions: ["node2 Draining", "node2 Drained", "node2 Resumed"] }, async () => {
      assert.match(await kubectl(["drain", "node2", "--ignore-daemonsets", "--timeout=5m"]), /node2 drained/);
      assert.deepEqual([await domainsOn(node2), await guestsOn(node2)], ["", []]);
      assert.equal((await hypervisor(node2)).status, "disabled");
      await watchSays(node2, /^Drained/);

      await kubectl(["uncordon", "node2"]);
      await Server.boot(node2);
      await guests.assertUndisturbed();
    });
  });

  it("ends an evacuation in the middle of which its leader is killed, and evacuates each guest once", async () => {
    await arrange("ipmi");
    const guests = await Residents.boot(node2, 2);
    // More than it evacuates at a time, so that one is left for the next leader.
    const all = [...guests.servers, ...(await Promise.all([1, 2, 3].map(() => Server.boot(node2))))];
    const [container] = (await leader()).status.containerStatuses;
    const tasks = await node1.sh("ctr --namespace k8s.io tasks list");
    const [, pid] = new RegExp(`${container.containerID.split("//")[1]} +(\\d+)`).exec(tasks);

    await watched({ actions: recovery, perhaps: ["node2 EvacuationFailed"], fenced: node2 }, async () => {
      await node2.cutPower();
      await waitFor("the first evacuation", async () => (await evacuationsOf(all)).length, 120);
      await node1.run(["kill", "-KILL", pid]);
      assert.ok((await evacuationsOf(all)).length < all.length, "the leader had asked for every evacuation");

      await watchSays(node2, /^Evacuated/, 400);
      await guests.assertRecovered();
      for (const server of all) await server.settle("ACTIVE");
      assert.deepEqual(
        (await evacuationsOf(all)).map(({ status }) => status),
        all.map(() => "done"),
      );
    });
  });

  it("evacuates after another tool's fencing, whose reboot starts no guest while the evacuation is open", async () => {
    await arrange(undefined);
    const guests = await Residents.boot(node2, 2);
    const scheduler = async (signal: string) => services.sh(`kill -${signal} $(</run/lab-nova-scheduler.pid)`);
    const perhaps = ["node2 Evacuated", "node2 EvacuationFailed"];

    await watched({ actions: ["node2 Evacuating", "node2 Readmitted"], perhaps }, async () => {
      await node2.cutPower();
      await guests.noteWrites();
      await kubectl(["taint", "node", "node2", `${outOfService}=nodeshutdown:NoExecute`]);
      // A slow scheduler keeps the evacuation open, while nova still has the guests on the host.
      await missedByKubernetes(node2);
      await scheduler("STOP");
      try {
        await missedByNova(node2);
        await waitFor("the evacuations", async () => (await evacuationsOf(guests.servers)).length === 2);
        await node2.boot();
        await kubectl(["taint", "node", "node2", `${outOfService}-`]);
        await waitFor("nova's pod to wait", async () => /evacuation is open/.test(await novaCompute.logs(node2)));
        assert.deepEqual([await hasOpenEvacuation(node2), await guestsOn(node2)], [true, []]);
      } finally {
        await scheduler("CONT");
      }

      await guests.assertRestarted();
      await watchSays(node2, /^Readmitted/);
      await resume();
      assert.equal(await domainsOn(node2), "");
      await guests.assertUndisturbed();
    });
  });

  it("leaves alone a night's patching that reboots every host", async function () {
    this.timeout("30m");
    await arrange("redfish");
    const guests = await Promise.all(nodes.map((node) => Residents.boot(node, 1)));
    const rebooted: string[] = [];

    // As long as a real one, in which Kubernetes misses the host and its BMC says "off".
    async function reboot(node: Node) {
      rebooted.push(node.name);
      await node.cutPower();
      await missedByKubernetes(node);
      await node.boot();
    }

    await watched({}, async () => {
      const night = ["roll", "--drain", "--stack=lab", "--job=kernel", `--exec=${askForReboot}`];
      const { code, stdout, stderr } = await whileServingReboots(reboot, () => computectl(night));

      assert.equal(code, 0, stderr + stdout);
      assert.deepEqual(rebooted.sort(), ["node1", "node2", "node3"]);
      await Promise.all([...nodes.map(schedulable), ...guests.map((some) => some.assertUndisturbed())]);
      await assertAwake(node3);
    });
  });
});
