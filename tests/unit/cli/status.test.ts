import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { mock } from "node:test";
import { askLibvirtPod, askNovaPod } from "../../../lib/hypervisors/status/questions";
import type { Status } from "../../../lib/hypervisors/status/status";
import { locksLease, withLocks } from "../../../lib/rollout/locks";
import { refuse } from "../../support/fake-cloud";
import { idOf } from "../../support/fake-cloud/model";
import { useOwnClock } from "../../support/fake-cluster";
import { FakeSite } from "../../support/fake-site";

/** Each host has 8 GiB, and the same versions unless `differences` says otherwise. */
function fleetOf(layout: string[], config = {}) {
  const site = new FakeSite(layout, config);
  const { cluster, cloud } = site;
  const differences: Record<string, { kernel?: string; libvirt?: string; holds?: string[] }> = {};
  for (const host of cloud.hosts) Object.assign(host, { memoryMiB: 8192, zone: "east" });

  const [exec, nodes] = [cluster.exec.bind(cluster), cluster.nodes.bind(cluster)];
  const questions = mock.method(cluster, "exec", async (pod, container, command) => {
    const node = pod.spec.nodeName;
    const { libvirt = "11.3.0", holds = [] } = differences[node] ?? {};
    if (command.join().includes("libvirtd --version"))
      return `libvirtd (libvirt) ${libvirt}\n${await exec(pod, container, command)}`;
    if (!command.join().includes("nova_version")) return exec(pod, container, command);
    await exec(pod, container, ["true"]);
    return JSON.stringify({ id: idOf(cloud.host(node)), version: "32.0.0", holds });
  });
  mock.method(cluster, "nodes", async () =>
    (await nodes()).map((node) => {
      const nodeInfo = { kernelVersion: differences[node.metadata.name]?.kernel ?? "6.12.9" };
      return { ...node, status: { ...node.status, nodeInfo } };
    }),
  );
  return { site, cluster, cloud, differences, questions, status: () => site.run<Status>("status --json") };
}

const defaults = (count: number): string[] => Array<string>(count).fill("default");

describe("computectl status", () => {
  useOwnClock();

  it("sums up each zone of each pool, and changes nothing", async () => {
    const { site, cloud, differences } = fleetOf([...defaults(3), "local"]);
    cloud.host("node3").zone = "west";
    cloud.add("a", "node1", { memoryMiB: 4096 });
    cloud.add("b", "node2", { memoryMiB: 2048, domain: { qemu: "7.2.0" } });
    cloud.add("stopped", "node2", { memoryMiB: 1024, state: "SHUTOFF" });
    cloud.add("all", "node3", { memoryMiB: 8192 });
    differences.node2 = { kernel: "6.1.0", libvirt: "9.0.0" };

    const { code, stdout } = await site.run("status");

    assert.deepEqual(stdout.replace(/ {2,}/g, "|").split("\n"), [
      "POOL|ZONE|HOSTS|VCPUS USED|FREE|MEMORY USED|FREE|COULD LOSE ONE|STATES",
      "default|east|2|-|-|7 GiB|9 GiB|yes|2 ready",
      "default|west|1|-|-|8 GiB|0 GiB|no|1 ready",
      "local|east|1|-|-|0 GiB|8 GiB|yes|1 ready",
      "(all)|4|-|-|15 GiB|17 GiB|-|4 ready",
      "",
      "POOL|ZONE|KERNEL|LIBVIRT|QEMU (GUESTS)|NOVA",
      "default|east|6.12.9 (1)|11.3.0 (1)|10.0.2 (1)|32.0.0 (2)",
      "|6.1.0 (1)|9.0.0 (1)|7.2.0 (1)|",
      "default|west|6.12.9 (1)|11.3.0 (1)|10.0.2 (1)|32.0.0 (1)",
      "local|east|6.12.9 (1)|11.3.0 (1)|-|32.0.0 (1)",
      "(all)|6.12.9 (3)|11.3.0 (3)|10.0.2 (2)|32.0.0 (4)",
      "|6.1.0 (1)|9.0.0 (1)|7.2.0 (1)|",
      "",
    ]);
    assert.deepEqual([code, cloud.changes], [0, []]);
  });

  it("takes the zone from nodes.zoneLabel, if the stack has one", async () => {
    const { cluster, status } = fleetOf(defaults(2), { nodes: { zoneLabel: "zone" } });
    for (const [node, machine] of cluster.machines) machine.zone = `rack-of-${node}`;
    assert.deepEqual(
      (await status()).json.zones.map(({ zone }) => zone),
      ["rack-of-node1", "rack-of-node2"],
    );
  });

  it("says why each host takes no servers, and who works on it", async () => {
    const { site, cluster, cloud, differences } = fleetOf(defaults(6));
    cluster.machines.get("node1").cordoned = true;
    differences.node1 = { holds: ["cordon"] };
    Object.assign(cloud.host("node2"), { disabled: true, shunned: true, reason: "a new DIMM" });
    cloud.host("node3").shunned = true;
    differences.node3 = { holds: ["restart"] };
    cloud.host("node4").up = false;
    const claim = { client: cluster, command: "computectl drain node5", progress: () => undefined };
    await cluster.run(
      () =>
        new Promise((taken) => {
          void withLocks(claim, (locks) => locks.take("node5", {}).then(() => new Promise(() => taken(undefined))));
        }),
    );

    const { code, stdout } = await site.run("status");

    assert.match(stdout, / 16 GiB +yes +2 ready, 1 not-ready, 1 cordoned, 1 disabled, 1 held, 1 locked\n/);
    const listed = stdout.match(/(?<= {2})node\d .*/g).map((line) => line.replace(/\(.* runs/, "(someone runs"));
    assert.deepEqual(listed, [
      "node1  cordoned",
      "node2  disabled (a new DIMM)",
      "node3  held (restart)",
      "node4  not-ready (nova lists it as down)",
      "node5  ready, locked (someone runs `computectl drain node5`)",
    ]);
    assert.equal(code, 0);
  });

  it("counts outdated hosts, and lists none for that alone", async () => {
    const { site } = fleetOf(defaults(2));
    site.apply({ libvirt: { waitSeconds: 7 } });
    const { stdout } = await site.run("status");
    assert.match(stdout, /2 ready, 2 outdated\n/);
    assert.doesNotMatch(stdout, /node1/);
  });

  it("counts on no room of a host that takes no servers, but needs room for its guests", async () => {
    const { cloud, status } = fleetOf(defaults(3));
    Object.assign(cloud.host("node3"), { disabled: true, memoryMiB: 65536 });
    const verdict = async () => (await status()).json.zones[0].couldLoseAHost;
    cloud.add("fits", "node3", { memoryMiB: 16384 });
    assert.equal(await verdict(), true);
    cloud.add("more", "node3", { memoryMiB: 1 });
    assert.equal(await verdict(), false);
  });

  it("knows nothing of what a dead node runs, asks it nothing, and exits with 1", async () => {
    const { site, cloud, questions, status } = fleetOf(defaults(2));
    cloud.add("a", "node2", { memoryMiB: 1024 });
    cloud.powerOff("node2");
    const { code, json } = await status();
    assert.deepEqual(json.nodes[1].versions, { kernel: null, libvirt: null, nova: null, qemu: null });
    assert.deepEqual(json.total.resources, { MEMORY_MB: { capacity: 16384, used: 1024, free: 8192 } });
    assert.deepEqual([code, questions.mock.callCount()], [1, 2]);
    const { stdout } = await site.run("status");
    assert.match(stdout, /unknown on 1 of the hosts[^]*\nnode2: cannot read nova's pod: the node is not ready\n/);
  });

  it("gives no verdict on a pool with a host whose cell is down, which may be in any zone", async () => {
    const { site, cloud } = fleetOf(defaults(2));
    cloud.host("node2").cell = "other";
    cloud.downCells.add("other");
    const { code, stdout } = await site.run("status");
    assert.match(stdout, /^default +east +1 .* unknown +1 ready$/m);
    assert.equal(code, 1);
  });

  it("takes no list that fails for an empty one", async () => {
    const { site, cluster, cloud, status } = fleetOf(defaults(2));
    cloud.intercept = (request) => request.startsWith("placement") && refuse(403, "Access was denied");
    mock.method(cluster, "lease", (name: string) => Promise.reject(new Error(`${name} is forbidden`)));
    const { code, json } = await status();
    const [{ states, couldLoseAHost, uncounted }] = json.zones;
    assert.deepEqual([code, states.ready, states.locked, couldLoseAHost, uncounted.resources], [1, 0, null, null, 2]);
    const { stdout } = await site.run("status");
    assert.match(stdout, /^default +east +2 +(unknown +){5}2 unknown, \? locked$/m);
    assert.match(stdout, new RegExp(`cannot read Placement: .*denied.*\n.*locks: ${locksLease} is forbidden`));
  });

  it("asks each node two questions, and OpenStack as much for 200 hosts as for two", async () => {
    async function costAt(size: number) {
      const { cloud, questions, status } = fleetOf(defaults(size));
      cloud.pageSize = 1000;
      assert.equal((await status()).json.total.states.ready, size);
      return [questions.mock.callCount() / size, cloud.requests.filter((one) => !one.startsWith("node")).length];
    }
    const small = await costAt(2);
    assert.deepEqual([await costAt(200), small[0]], [small, 2]);
  });
});

describe("the questions of computectl status", () => {
  let root: string;
  beforeEach(() => void (root = mkdtempSync(join(tmpdir(), "status-"))));
  afterEach(() => rmSync(root, { recursive: true }));

  /** A node whose pods have only these files, and none of the stack's scripts. */
  function nodeWith(files: Record<string, string>): Parameters<typeof askNovaPod> {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text, { mode: 0o755 });
    }
    const env = { ...process.env, PATH: `${root}/bin:${process.env.PATH}`, PYTHONPATH: `${root}/lib` };
    const exec = (_pod: object, _container: string, [program, ...args]: string[]) =>
      execFileSync(program, [...args.slice(0, -1), root], { env, encoding: "utf8" });
    const pods = ["virtualization", "compute"].map((role) => ({ daemon: { role }, pod: {} }));
    return [{ client: { exec } }, { object: { status: { conditions: [{ type: "Ready", status: "True" }] } }, pods }];
  }

  it("find nova's version, the host's id and its holds", async () => {
    const installed = { "lib/nova-32.0.1.dist-info/METADATA": "Name: nova\nVersion: 32.0.1\n" };
    assert.deepEqual(await askNovaPod(...nodeWith(installed)), { id: null, version: "32.0.1", holds: [] });
    const started = { "var/lib/nova/compute_id": "abc\n", "run/libvirt/nova-compute/held": "switch\ncordon\n" };
    const found = await askNovaPod(...nodeWith(started));
    assert.deepEqual(found, { id: "abc", version: "32.0.1", holds: ["switch", "cordon"] });
  });

  it("find libvirt's version, and the QEMU of each guest that runs", async () => {
    const domain = (name: string): string => `<domain><name>${name}</name></domain>`;
    const node = nodeWith({
      "bin/libvirtd": "#!/bin/sh\necho 'libvirtd (libvirt) 11.3.0'\n",
      "run/libvirt/qemu/a.xml": domain("a"),
      "var/log/libvirt/qemu/a.log": "starting up libvirt version: 9.0.0, qemu version: 7.2.22Debian\n",
      "run/libvirt/qemu/b.xml": domain("b"),
      "etc/libvirt/qemu/stopped.xml": domain("stopped"),
    });
    assert.deepEqual(await askLibvirtPod(...node), { version: "11.3.0", qemu: ["7.2.22", null] });
  });
});
