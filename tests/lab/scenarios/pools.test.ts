import assert from "node:assert/strict";
import {
  ensureDeployed,
  type Guest,
  kubectl,
  libvirt,
  node1,
  node2,
  novaCompute,
  placement,
  privateKeystone,
  services,
  setSecret,
  schedulable,
  Server,
  up,
} from "../drivers";
import { waitFor } from "../../support/wait";

const poolLabel = "openstack-compute/pool";

const withPools = {
  // Only a node that changes pool gets new pods, so the fleet's consoles and a private CA can be tried without rolling it twice.
  rollout: { manual: true },
  network: { consoleProxies: [`${services.address}/32`] },
  controlPlane: {
    consoleType: "spice",
    serialConsoleUrl: "wss://serial.example.com/",
    keystone: { authUrl: privateKeystone.url, password: { secret: "nova-keystone-user", key: "OS_PASSWORD" } },
    ca: { secret: "private-ca", key: "ca.crt" },
  },
  allowChangeFrom: { "controlPlane.consoleType": "vnc", "controlPlane.keystone": "secret:nova-keystone-user" },
  pools: {
    dense: { nova: { allocationRatios: { cpu: 8 } } },
    special: {
      nova: {
        cpu: { mode: "custom", models: ["qemu64"], sharedSet: "0", dedicatedSet: "1" },
        reservedMemoryMiB: 777,
        disks: { type: "local" },
        vtpm: true,
      },
    },
    misfit: {
      libvirt: { hugepages: ["16Gi"], waitSeconds: 2 },
      nova: { cpu: { dedicatedSet: "4000" } },
    },
  },
};

async function inventories(node) {
  const { id } = await schedulable(node);
  return (await placement.get<{ inventories }>(`/resource_providers/${id}/inventories`)).inventories;
}

async function inPool(node, pool) {
  for (const daemon of [libvirt, novaCompute]) {
    await daemon.until(node, `to be of pool ${pool}`, ({ metadata }) => metadata?.labels?.[poolLabel] === pool);
  }
}

describe("pools", () => {
  let guest: Guest;

  before(async () => {
    await ensureDeployed();
    guest = await (await Server.boot(node1)).guest();
    await setSecret("private-ca", { "ca.crt": await services.run(["cat", privateKeystone.ca]) });
    await up(withPools);
    await node2.label({ [poolLabel]: "special" });
  });

  after(async () => {
    await Server.deleteAll();
    const removed = Object.keys(withPools.pools).map((pool) => [`pools.${pool}`, "deployed"]);
    const allowChangeFrom = {
      ...Object.fromEntries(removed),
      "controlPlane.consoleType": "spice",
      "controlPlane.serialConsoleUrl": "set",
      "controlPlane.keystone": `RegionOne of ${privateKeystone.url}`,
    };
    await up({ rollout: { manual: true }, allowChangeFrom });
    for (const node of [node1, node2]) await node.label({ [poolLabel]: null });
    for (const node of [node1, node2]) await inPool(node, "default");
  });

  it("move a node with its guest, never run two of a daemon there, and show Placement the new ratio", async () => {
    assert.notEqual((await inventories(node1)).VCPU.allocation_ratio, 8);
    const processes = (pattern) => node1.run(["pgrep", "--oldest", "--full", pattern]);
    const old = [await processes("/pod/run_libvirtd.py"), await processes("/pod/run_nova.py")];

    // Old pods that are slow to stop, so that the new ones are sure to meet them.
    await node1.run(["kill", "-STOP", ...old]);
    try {
      const pods = [await libvirt.podName(node1), await novaCompute.podName(node1)];
      await kubectl(["delete", "pods", ...pods, "--grace-period=600", "--wait=false"]);
      await node1.label({ [poolLabel]: "dense" });
      await inPool(node1, "dense");
      for (const daemon of [libvirt, novaCompute]) {
        const waiting = `Waiting: another pod still runs ${daemon.name} on this node`;
        await waitFor(`the new ${daemon.name} to wait`, async () => (await daemon.logs(node1)).includes(waiting));
      }
      assert.equal(await node1.run(["pgrep", "--count", "--full", "/pod/run_nova.py"]), "1");
    } finally {
      await node1.attempt(["kill", "-CONT", ...old]);
    }

    await waitFor(
      "Placement to have the new ratio",
      async () => (await inventories(node1)).VCPU.allocation_ratio === 8,
    );
    await guest.assertUndisturbed();
  });

  it("offer dedicated CPUs and keep reserved memory, signed in at a Keystone with a private CA", async () => {
    await inPool(node2, "special");
    const { PCPU, VCPU, MEMORY_MB } = await inventories(node2);
    assert.deepEqual([PCPU?.total, VCPU.total, MEMORY_MB.reserved], [1, 1, 777]);
    assert.ok((await novaCompute.exec(node2, ["cat", "/pod/nova.conf"])).includes(privateKeystone.url));
  });

  it("pin a guest with the pool's CPU model, a local disk, and SPICE and serial consoles for the proxy alone", async () => {
    const server = await Server.boot(node2, "pinned");
    const name = (await server.details())["OS-EXT-SRV-ATTR:instance_name"];
    const domain = await libvirt.exec(node2, ["virsh", "dumpxml", name]);

    assert.match(domain, /<vcpupin vcpu='0' cpuset='1'\/>/);
    assert.match(domain, /<model fallback='\w+'>qemu64<\/model>/);
    assert.match(domain, new RegExp(`<source file='/var/lib/nova/instances/${server.id}/disk'`));
    assert.match(domain, new RegExp(`<graphics type='spice' .*listen='${node2.address}'`));
    const allowed = await node2.sh(`grep -h Cpus_allowed_list /proc/$(</run/libvirt/qemu/${name}.pid)/task/*/status`);
    assert.deepEqual([...new Set(allowed.match(/\S+$/gm))], ["1"]);
    const port = /<serial type='tcp'>\s*<source mode='bind' host='[^']+' service='(\d+)'/.exec(domain)?.[1];
    assert.match(await services.sh(`timeout 60 grep -m1 tick </dev/tcp/${node2.address}/${port}`), /tick/);

    const spicePort = /<graphics type='spice' port='(\d+)'/.exec(domain)?.[1];
    const reaches = (host, number) =>
      host.sh(`timeout 3 bash -c ': </dev/tcp/${node2.address}/${number}' && echo yes || echo no`);
    const assertOnlyTheProxy = async () => {
      for (const number of [port, spicePort]) {
        assert.deepEqual([await reaches(services, number), await reaches(node1, number)], ["yes", "no"], number);
      }
      assert.equal(await reaches(node1, 10250), "yes", "the kubelet's port is in the serial consoles' range");
    };
    await assertOnlyTheProxy();
    await libvirt.exec(node2, ["iptables", "--table", "mangle", "--flush"]);
    await libvirt.replace(node2);
    await assertOnlyTheProxy();
  });

  it("give a guest a TPM that outlives the libvirt pod", async () => {
    const server = await Server.boot(node2, "tpm");
    const name = (await server.details())["OS-EXT-SRV-ATTR:instance_name"];
    const emulator = await node2.pidOf("swtpm");

    await libvirt.replace(node2);

    assert.equal(await node2.pidOf("swtpm"), emulator);
    const devices = await libvirt.exec(node2, ["virsh", "qemu-monitor-command", name, "--hmp", "info tpm"]);
    assert.match(devices, /model=tpm-crb/);
  });

  it("say what a node lacks for its pool, and leave its guest running", async () => {
    await node1.label({ [poolLabel]: "misfit" });
    await inPool(node1, "misfit");

    await libvirt.describes(node1, /this node has no hugepages of 16Gi/);
    await novaCompute.describes(node1, /nova\.cpu names CPU 4000, but this node has only 0/);
    await guest.assertRunning();

    await node1.label({ [poolLabel]: "dense" });
    await inPool(node1, "dense");
    await schedulable(node1);
    await guest.assertUndisturbed();
  });
});
