import assert from "node:assert/strict";
import { type FakeCloud, stage } from "../../support/fake-cloud";
import { type FakeCluster, useOwnClock } from "../../support/fake-cluster";
import { FakeSite, fatesOf } from "../../support/fake-site";

const job = "roll --drain --exec patch --job january";

describe("computectl roll --drain --exec", function () {
  this.timeout(120_000);
  useOwnClock();
  let site: FakeSite;
  let cluster: FakeCluster;
  let cloud: FakeCloud;

  /** With so many guests on node1, on node2 and so on. */
  function setUp(guests = [1, 1, 1, 1], config = {}, kinds = {}) {
    ({ cluster, cloud } = site = new FakeSite(Array(guests.length).fill("default"), config, kinds));
    cluster.longestTick = 2000;
    for (const [index, count] of guests.entries())
      for (let nth = 1; nth <= count; nth++) cloud.add(`g${index + 1}-${nth}`, `node${index + 1}`);
  }
  beforeEach(() => setUp());
  afterEach(() => assert.deepEqual([cloud.harm, cloud.guarded], [[], []]));

  async function patch(flags = "", interruptWhen?) {
    const { code, json, stderr } = await site.run(`${job} ${flags} --json`, interruptWhen);
    return { code, stderr, ...json };
  }
  const reboots = () => [...cluster.machines.values()].map((machine) => machine.reboots ?? 0);
  const cordoned = () => [...cluster.machines].flatMap(([node, machine]) => (machine.cordoned ? node : []));
  const disabled = () => cloud.hosts.flatMap((host) => (host.disabled ? host.node : []));
  const assertAllInService = () => assert.deepEqual([cordoned(), disabled()], [[], []]);
  const skippedIn = (steps) =>
    Object.fromEntries(steps.flatMap(({ node, skipped }) => (skipped ? [[node, skipped]] : [])));
  /** Each set of hosts that were disabled together. */
  function watchOutages() {
    const seen: string[][] = [];
    cluster.onTick = () => disabled().length > 0 && String(seen.at(-1)) !== String(disabled()) && seen.push(disabled());
    return seen;
  }

  it("reboots each host once, empty and cordoned, the one with the fewest guests first, as its dry run foretells", async () => {
    setUp([3, 2, 0, 1]);
    const dry = await patch("--dry-run");
    assert.deepEqual([dry.code, cloud.changes, site.commanded], [0, [], []]);
    const command = site.command;
    site.command = (node) => (assert.deepEqual([cordoned(), disabled()], [[node], [node]]), command(node));

    const { code, steps, summary } = await patch();

    assert.deepEqual([code, site.commanded, reboots()], [0, ["node3", "node4", "node2", "node1"], [1, 1, 1, 1]]);
    assert.deepEqual(summary, { done: 4, doneBefore: 0, skipped: 0, left: 0, migrations: 6 });
    assert.deepEqual([steps.map(({ node }) => node), summary], [dry.steps.map(({ node }) => node), dry.summary]);
    assertAllInService();
  });

  it("does nothing for a job that is done, says so, and does all for a new one", async () => {
    await patch();
    const again = await site.run(job);
    assert.deepEqual([again.code, reboots()], [0, [1, 1, 1, 1]]);
    assert.match(again.stdout, /All 4 chosen hosts have had the job january. For new work, give --job a new name/);
    assert.deepEqual([(await site.run(`${job}2`)).code, reboots()], [0, [2, 2, 2, 2]]);
  });

  describe("chooses", () => {
    it("by kernel, and stops at a host that comes back with another", async () => {
      cluster.machines.get("node1").kernel = "6.2";
      assert.deepEqual([(await site.run("roll --exec patch --kernel 6.2")).code, reboots()], [0, [0, 1, 1, 1]]);
      assert.match((await site.run("roll --exec patch --kernel 6.2")).stdout, /All 4 chosen hosts run the kernel 6.2/);

      const { code, stdout } = await site.run("roll --exec patch --kernel 6.3");
      assert.match(stdout, /runs the kernel 6.2, and not 6.3/);
      assert.deepEqual([code, site.commanded.length, disabled().length], [1, 4, 1]);
    });

    it("by nova's zone, by the stack's, and by labels", async () => {
      setUp([0, 0, 0, 0, 0, 0]);
      for (const node of ["node4", "node5", "node6"]) cloud.host(node).zone = "b";
      await patch("--zone b");
      assert.deepEqual(reboots(), [0, 0, 0, 1, 1, 1]);
      cluster.machines.get("node1").zone = "x";
      cluster.machines.get("node2").zone = "y";
      await patch("--selector zone=x");
      site.apply({ nodes: { zoneLabel: "zone" } });
      await patch("--zone y");
      assert.deepEqual(reboots(), [1, 1, 0, 1, 1, 1]);
    });
  });

  for (const [flags, message] of [
    ["--exec patch", /give --kernel <version>, or a new --job <name>/],
    ["--job a", /--job is for a command on each host/],
    ["--exec patch --job 'a b'", /Give up to 63 letters/],
    ["--exec patch --behind", /cannot be used with/],
    ["--exec patch --job a --image cirros --network guests", /both --image <name> and --flavor <name>/],
    ["--exec patch --job a --image cirros --flavor tyni --network guests", /did you mean "tiny"/],
    ["--drain --zone nowa", /--zone: "nowa" .* did you mean "nova"/],
    ["--zone a", /no nodes.zoneLabel/],
    ["--selector rack=none", /no node of this stack matches/],
    ["--selector =", /--selector: write it as for kubectl/],
    ["--until 25:00", /Give a time such as 05:00/],
    ["--until 2020-01-01T05:00", /has passed/],
    ["--nodes-at-once 0", /from 1 to 1000/],
  ] as const) {
    it(`refuses ${flags}, and changes nothing`, async () => {
      const { code, stderr } = await site.run(`roll ${flags}`);
      assert.match(stderr, message);
      assert.deepEqual([code, cloud.changes, site.commanded], [2, [], []]);
    });
  }

  describe("with many hosts at once", () => {
    it("starts with one, widens to the limit, and takes one zone after the other", async () => {
      setUp(Array(20).fill(1), { rollout: { nodesAtOnce: 3 } });
      for (const host of cloud.hosts.slice(10)) host.zone = "other";
      const outages = watchOutages();
      let atSecondStart;
      const command = site.command;
      site.command = (node) => (site.commanded.length === 2 && (atSecondStart = reboots()), command(node));

      assert.equal((await patch()).code, 0);

      assert.deepEqual([atSecondStart[0], Math.max(...outages.map(({ length }) => length))], [1, 3]);
      assert.ok(outages.every((nodes) => new Set(nodes.map((node) => cloud.host(node).zone)).size === 1));
    });

    it("narrows to what leaves room for the loss of one more host", async () => {
      setUp(Array(6).fill(8), { rollout: { nodesAtOnce: 6 } });
      const outages = watchOutages();
      assert.equal((await patch()).code, 0);
      // Three hosts' worth of guests, and one to spare.
      assert.equal(Math.max(...outages.map(({ length }) => length)), 2);
    });

    it("skips the hosts of a zone without that room, as the dry run says, unless a flag allows it", async () => {
      setUp([8, 8, 8], { rollout: { nodesAtOnce: 3 } });
      for (const flags of ["--dry-run", ""]) {
        const { code, steps } = await patch(flags);
        assert.match(steps[0].skipped, /zone nova without room for the loss of one more host; --allow-no-spare/);
        assert.deepEqual([code, cloud.changes], [1, []]);
      }
      const outages = watchOutages();
      assert.deepEqual([(await patch("--allow-no-spare")).code, outages.map(({ length }) => length)], [0, [1, 1, 1]]);
    });

    it("counts the largest host even if it is full", async () => {
      setUp([1, 0, 0, 0]);
      cloud.host("node4").memoryMiB = 20_000;
      cloud.add("huge", "node4", { memoryMiB: 20_000 });
      assert.match((await patch("--node node1")).steps[0].skipped, /without room for the loss/);
    });

    it("never empties two hosts together that share a server group", async () => {
      setUp(Array(10).fill(0), { rollout: { nodesAtOnce: 4 } });
      cloud.groups.set("web", { policy: "anti-affinity" });
      for (const node of ["node8", "node9", "node10"]) cloud.add(`web-${node}`, node, { group: "web", seconds: 30 });
      const { code, stderr } = await patch();
      assert.match(stderr, /node node\d+: waits for node8, as they share a server group/);
      assert.deepEqual([code, cloud.mostInFlight], [0, 1]);
    });

    it("moves members of server groups first, and starts a host that waits for one as soon as it has left", async () => {
      setUp([0, 0, 0, 0, 0, 0, 0, 0, 3, 4], { rollout: { nodesAtOnce: 4 } });
      cloud.groups.set("web", { policy: "anti-affinity" });
      for (const server of cloud.servers.values()) server.seconds = 30;
      for (const node of ["node9", "node10"]) cloud.add(`web-${node}`, node, { group: "web", seconds: 20 });
      const { code, stderr } = await patch("--guests-at-once 1");
      const order = [/node10: waits for node9/, /web-node9 has moved/, /kvm10 is disabled/, /g9-1 has moved/];
      const places = order.map((line) => stderr.search(line));
      assert.deepEqual([code, places.includes(-1), places], [0, false, places.toSorted((a, b) => a - b)]);
    });

    it("sends no more guests to one host at a time than leave one", async () => {
      setUp([0, 0, 0, 0, 6, 6, 6, 6], { rollout: { nodesAtOnce: 4 } });
      cloud.host("node1").memoryMiB = 12_000;
      let most = 0;
      const incoming = ({ domains }) => [...domains.values()].filter((state) => state === "incoming").length;
      cluster.onTick = () => (most = Math.max(most, ...cloud.hosts.map(incoming)));
      assert.deepEqual([(await patch("--guests-at-once 2")).code, most, cloud.mostInFlight > 2], [0, 2, true]);
    });

    it("takes nodes with virtual addresses one at a time", async () => {
      setUp(Array(6).fill(0), { rollout: { nodesAtOnce: 4 } }, { gateways: 4 });
      const outages = watchOutages();
      assert.equal((await patch()).code, 0);
      assert.ok(outages.every((nodes) => nodes.filter((node) => cluster.machines.get(node).gateway).length <= 1));
      assert.ok(outages.some(({ length }) => length > 1));
    });
  });

  describe("skips no host, and shuts down no guest, for a tenant who is", () => {
    async function assertPatched(whereabouts) {
      const { code, summary } = await patch("--node node1 --allow-stuck-guests");
      assert.deepEqual([code, summary.done, cloud.host("node1").domains.size], [0, 1, 0]);
      assert.match(cloud.whereabouts().a, whereabouts);
    }

    it("starting a server, which has no domain meanwhile", async () => {
      const server = cloud.add("a", "node1", { state: "SHUTOFF", task: "powering-on" });
      cloud.host("node1").domains.delete(server.id);
      setTimeout(() => {
        cloud.host("node1").domains.set(server.id, "running");
        Object.assign(server, { state: "ACTIVE", task: null });
      }, 20_000);
      assert.equal((await patch("--node node1 --dry-run")).code, 0);
      await assertPatched(/^ACTIVE on node[234]/);
    });

    for (const [from, to] of [
      ["node1", "node2"],
      ["node2", "node1"],
    ]) {
      it(`about to confirm a resize from ${from} to ${to}`, async () => {
        const server = cloud.add("a", from);
        void cloud.coldMigrate(server, { to: cloud.host(to) }, "resize");
        await site.pass(10);
        const [migration] = cloud.migrations;
        setTimeout(() => void cloud.confirm(server, migration), 30_000);
        assert.equal((await patch("--node node1 --dry-run")).code, 0);
        await assertPatched(/^ACTIVE on node[234]/);
      });
    }
  });

  describe("at a host that cannot be emptied", () => {
    it("moves none of its guests, names the owner and the way out, and goes on", async () => {
      cloud.add("asleep", "node2", { state: "SUSPENDED" });
      cloud.add("tpm", "node3", { domain: { tpmSecret: "key" } });
      cloud.readableSecrets.add("key");
      for (const flags of ["--dry-run", ""]) {
        const { code, stdout } = await site.run(`${job} ${flags} --allow-no-spare`);
        assert.match(stdout, /asleep of the project name-of-tenant: server asleep stays: .* resume it first/);
        assert.match(stdout, /tpm of the project name-of-tenant: .*--allow-reboot/);
        assert.match(stdout, /2 of 4 nodes (would be )?done.*\n.*kipped: node2, node3.\n$/);
        assert.equal(code, 1);
      }
      assert.deepEqual(
        [reboots(), cloud.server("g2-1").host.node, cloud.server("g3-1").host.node],
        [[1, 0, 0, 1], "node2", "node3"],
      );
      assertAllInService();
    });

    it("gives it back when a migration fails, and the next run does only that one", async () => {
      cloud.host("node1").breaks = "leaving";
      const { code, steps } = await patch();
      assert.deepEqual([code, skippedIn(steps), reboots()], [1, { node1: "cannot be emptied" }, [0, 1, 1, 1]]);
      assertAllInService();

      cloud.host("node1").breaks = undefined;
      const { summary } = await patch();
      assert.deepEqual([summary.done, summary.doneBefore, reboots()], [1, 3, [1, 1, 1, 1]]);
    });

    it("runs the command under a guest that cannot move if a flag allows it, but under no other", async () => {
      cloud.add("asleep", "node1", { state: "SUSPENDED" });
      cloud.host("node2").breaks = "leaving";
      const { code, steps } = await patch("--allow-stuck-guests");
      assert.deepEqual([code, Object.keys(skippedIn(steps)), reboots()], [1, ["node2"], [1, 0, 1, 1]]);
      assert.match(fatesOf(steps.find(({ node }) => node === "node1").guests).asleep, /SUSPENDED/);
    });

    it("runs no command if a guest has come since it was emptied", async () => {
      cluster.onTick = () => cordoned().includes("node1") && !cloud.servers.has("late") && cloud.add("late", "node1");
      const { steps } = await patch("--node node1");
      assert.deepEqual([skippedIn(steps), site.commanded], [{ node1: "has got a guest since it was emptied" }, []]);
      assertAllInService();
    });
  });

  it("leaves hosts alone that others have disabled or cordoned, or that are dead, and fails", async () => {
    setUp([0, 0, 0, 0, 0, 0]);
    cloud.setDisabled(cloud.host("node1"), true, "computectl drain: a DIMM");
    cluster.machines.get("node2").cordoned = true;
    cloud.powerOff("node3");
    const { code, steps } = await patch();
    const { node1, ...others } = skippedIn(steps);
    assert.match(node1, /disabled in nova \(computectl drain: a DIMM\)/);
    assert.deepEqual(others, { node2: "is cordoned", node3: "has no pod of this stack" });
    assert.deepEqual([code, reboots(), cordoned(), disabled()], [1, [0, 0, 0, 1, 1, 1], ["node2"], ["node1"]]);
  });

  describe("after the command", () => {
    for (const [how, seconds, isScheduled] of [
      ["a minute later", 60, false],
      ["five minutes later, by systemd's plan", 300, true],
    ] as const) {
      it(`waits for a reboot that begins ${how}`, async () => {
        site.command = (node) => {
          cluster.machines.get(node).isAboutToReboot = isScheduled;
          void stage(seconds).then(() => cloud.rebootNode(node));
          return Promise.resolve(0);
        };
        assert.deepEqual([(await patch()).code, reboots()], [0, [1, 1, 1, 1]]);
      });
    }

    it("goes on without a reboot", async () => {
      site.command = () => Promise.resolve(0);
      assert.deepEqual([(await patch()).code, site.commanded.length, reboots()], [0, 4, [0, 0, 0, 0]]);
      assertAllInService();
    });

    it("takes ssh's 255 for a success only if a reboot follows", async () => {
      site.command = (node) => (node === "node1" && void cloud.rebootNode(node), Promise.resolve(255));
      const { code, steps, error } = await patch();
      assert.match(steps[0].remark, /255, as ssh does at a reboot/);
      assert.match(error, /exited with 255/);
      assert.deepEqual([code, steps[0].done, site.commanded.length], [1, true, 2]);
    });

    it("stops at the first host on which it fails, also in the next run, and each way out works", async () => {
      const command = site.command;
      site.command = (node) => (node === "node1" ? Promise.resolve(3) : command(node));
      for (const runs of [1, 2]) {
        const { code, error } = await patch();
        assert.match(error, /stopped at node node1: the command exited with 3. Its service stays disabled/);
        assert.deepEqual([code, site.commanded.length, cordoned(), disabled()], [1, runs, ["node1"], ["node1"]]);
      }
      assert.match((await site.run("roll --drain")).stdout, /is in the middle of a job/);
      assert.equal((await site.run("roll --drain --node node1")).code, 0);
      assertAllInService();

      assert.match((await patch()).error, /--disable --disable-reason broken kvm1 nova-compute/);
      cloud.setDisabled(cloud.host("node1"), true, "broken");
      assert.deepEqual([(await patch()).code, reboots()], [1, [0, 1, 1, 1]]);
    });

    it("stops at a host that comes back unhealthy, and does not reboot it again once it is mended", async () => {
      cluster.fault = (app, node) =>
        app === "libvirt" && cluster.machines.get(node).reboots ? "no /dev/kvm" : undefined;
      for (let run = 0; run < 2; run++) {
        assert.match((await patch()).error, /stopped at node node1: .*libvirt is not ready: libvirt: no \/dev\/kvm/);
        assert.deepEqual([reboots(), disabled()], [[1, 0, 0, 0], ["node1"]]);
      }
      cluster.fault = () => undefined;
      assert.deepEqual([(await patch()).code, reboots()], [0, [1, 1, 1, 1]]);
      assertAllInService();
    });

    it("stops at a host that never boots", async () => {
      site.command = (node) => (void cloud.rebootNode(node, { seconds: 1e6 }), Promise.resolve(0));
      for (let run = 0; run < 2; run++)
        assert.match((await patch("--exec-timeout-seconds 600")).error, /waiting for its new boot/);
      assert.deepEqual(site.commanded, ["node1"]);
    });

    it("verifies each host, and keeps one disabled that fails", async () => {
      setUp([0, 0, 0, 0]);
      cloud.host("node2").breaks = "console";
      const { error, steps } = await patch("--image cirros --flavor tiny --network guests");
      assert.match(error, /node node2: the step console of its verification has failed/);
      assert.deepEqual(
        [steps.map(({ done }) => done), disabled(), cloud.servers.size],
        [[true, false, false, false], ["node2"], 0],
      );
    });
  });

  describe("with a kubelet that ends its pods at a shutdown", () => {
    const rebootIn = (seconds: number) => async (node: string) => {
      void stage(25).then(() => cloud.rebootNode(node, { seconds, isGraceful: true }));
      return (await stage(20), 0);
    };

    for (const seconds of [12, 40, 340]) {
      it(`waits for the host that reboots when it is killed after ${seconds} s and run again`, async () => {
        site.command = rebootIn(300);
        const outages = watchOutages();
        await site.kill(job, seconds);
        const { code, stderr } = await patch();
        assert.deepEqual([code, reboots(), outages.flat().length], [0, [1, 1, 1, 1], 4], stderr);
        assertAllInService();
      });
    }

    it("stops at a host that never boots, also in the next run, until it is disabled as advised", async () => {
      site.command = rebootIn(1e6);
      for (let run = 0; run < 2; run++)
        assert.match((await patch("--exec-timeout-seconds 600")).error, /node node1: [^]*broken kvm1 nova-compute/);
      assert.deepEqual(site.commanded, ["node1"]);
      site.command = rebootIn(100);
      cloud.setDisabled(cloud.host("node1"), true, "broken");
      assert.deepEqual([(await patch("--allow-no-spare")).code, reboots()], [1, [0, 1, 1, 1]]);
    });
  });

  describe("at a host that dies after its new boot", () => {
    function die(node: string) {
      cluster.machines.get(node).dead = true;
      cluster.fault = (_app, on) => (on === node ? "the node is lost" : undefined);
    }

    for (const [when, begun, hasCome] of [
      ["while it settles", 1, () => reboots()[0] === 1 && disabled().length === 0],
      ["once it has guests again", 2, () => site.commanded.length === 2],
    ] as const) {
      it(`stops if that is ${when}`, async () => {
        let isSet = false;
        cluster.onTick = () => !isSet && (isSet = hasCome()) && setTimeout(() => die("node1"), 20_000);
        const { code, error } = await patch("--allow-no-spare");
        assert.match(error, /stopped at node node1: it was ready and then became unready/);
        assert.deepEqual([code, site.commanded.length], [1, begun]);
      });
    }

    it("goes on if a colleague has taken it out of service", async () => {
      setUp([0, 0, 0, 0, 0]);
      const command = site.command;
      site.command = (node) => {
        if (node === "node3") cloud.setDisabled(cloud.host("node1"), true, "computectl drain: a DIMM");
        if (node === "node3") die("node1");
        return command(node);
      };
      assert.deepEqual([(await patch()).code, reboots()], [0, [1, 1, 1, 1, 1]]);
    });
  });

  describe("at a host that an earlier run has left", () => {
    async function failOnNode1(command = () => Promise.resolve(3)) {
      const usual = site.command;
      site.command = command;
      assert.deepEqual([(await patch("--node node1")).code, cordoned()], [1, ["node1"]]);
      site.command = usual;
    }

    it("waits for a taint that its boot has brought to go", async () => {
      await site.kill(job, 100);
      await site.pass(200);
      cluster.machines.get("node1").taints = [{ key: "node.cilium.io/agent-not-ready", effect: "NoSchedule" }];
      setTimeout(() => (cluster.machines.get("node1").taints = []), 120_000);
      assert.deepEqual([(await patch()).code, reboots()], [0, [1, 1, 1, 1]]);
      assertAllInService();
    });

    it("does not give it back before a reboot that its failed command has planned", async () => {
      await failOnNode1(() => {
        cluster.machines.get("node1").isAboutToReboot = true;
        void stage(300).then(() => cloud.rebootNode("node1"));
        return Promise.resolve(1);
      });
      assert.deepEqual([(await site.run("roll --drain --node node1")).code, reboots()[0]], [0, 1]);
    });

    it("takes it for any other once the operator has put it back by hand", async () => {
      await failOnNode1();
      cluster.machines.get("node1").cordoned = false;
      cloud.setDisabled(cloud.host("node1"), false);
      assert.equal((await site.run("roll --drain")).stdout, "Nothing is outdated.\n");

      cloud.add("asleep", "node1", { state: "SUSPENDED" });
      const { error, steps } = await patch();
      assert.deepEqual([error, Object.keys(skippedIn(steps)), reboots()], [undefined, ["node1"], [0, 1, 1, 1]]);
    });

    it("does not give it back unchecked because its pods cannot restart", async () => {
      await failOnNode1();
      site.apply({ libvirt: { conf: { libvirtd: { max_workers: 7 } } } });
      cluster.tasks.set("node1", () => [{ server: "stuck", task: "deleting" }]);
      const { error } = await patch("--node node1");
      assert.deepEqual(disabled(), ["node1"]);
      assert.match(error, /stopped at node node1: it was still busy/);
    });

    it("says that it stays disabled if it has to be skipped", async () => {
      cloud.server("g1-1").seconds = 100;
      await site.kill(job, 20);
      cluster.machines.get("node1").cordoned = true;
      assert.match(skippedIn((await patch("--node node1")).steps).node1, /is cordoned, and stays disabled in nova/);
    });
  });

  it("stops at a host whose keepalived does not come back", async () => {
    setUp([0, 0, 0, 0], {}, { gateways: 3 });
    cluster.fault = (app, node) =>
      app === "keepalived" && cluster.machines.get(node).reboots ? "no interface br-ex" : undefined;
    assert.match((await patch()).error, /stopped at node node1: .*keepalived is not ready/);
  });

  it("runs no command on a host that someone disables just as its turn comes", async () => {
    cloud.intercept = (request) =>
      request === "node1 domains" && cloud.setDisabled(cloud.host("node1"), true, "hands in the chassis");
    const { steps } = await patch();
    assert.match(skippedIn(steps).node1, /disabled in nova \(hands in the chassis\)/);
    assert.deepEqual([reboots(), disabled()], [[0, 1, 1, 1], ["node1"]]);
  });

  it("keeps its rules for hosts whose names and addresses are not their nodes'", async () => {
    setUp(Array(6).fill(8), { rollout: { nodesAtOnce: 6 } });
    for (const [index, host] of cloud.hosts.entries()) host.address = `198.51.100.${index}`;
    cloud.intercept = () => assert.ok(cloud.requests.length < 20_000, "it asks in a loop");
    for (const flags of ["--dry-run", ""]) {
      const { code, stderr } = await patch(flags);
      assert.deepEqual([code, stderr.match(/no room for a further host/g).length < 20], [0, true]);
    }
  });

  it("refuses a node that is no hypervisor, and does not call it done", async () => {
    setUp(undefined, {}, { gateways: 2 });
    const pods = cluster.pods.bind(cluster);
    cluster.pods = async (node) =>
      (await pods(node)).filter(({ spec, metadata }) => spec.nodeName !== "node1" || /keepalived/.test(metadata.name));
    cluster.machines.get("node1").patch = { labels: { "openstack-compute-node": null } };
    cluster.machines.get("node1").zone = "x";
    for (const flags of ["--node node1 node2", "--selector zone=x"]) {
      const { code, stderr } = await site.run(`${job} ${flags}`);
      assert.match(stderr, /no hypervisor of this stack/);
      assert.deepEqual([code, site.commanded], [2, []]);
    }
  });

  it("restarts outdated pods on the way", async () => {
    site.apply({ libvirt: { conf: { libvirtd: { max_workers: 7 } } } });
    assert.deepEqual([(await patch()).code, cluster.deleted.length, reboots()], [0, 4, [1, 1, 1, 1]]);
  });

  it("starts no host after the closing time, and finishes the one that it has begun", async () => {
    const { code, stdout } = await site.run(`${job} --until ${new Date(Date.now() + 60_000).toISOString()}`);
    assert.match(stdout, /1 of 4 nodes done.*\nNot begun by the closing time: node2, node3, node4/);
    assert.deepEqual([code, reboots()], [1, [1, 0, 0, 0]]);
    assertAllInService();
  });

  it("finishes the host whose command has begun at Ctrl-C, and never shows the command to others", async () => {
    const leases = [];
    cluster.onTick = () =>
      leases.push(cluster.leaseNamed("compute-nodes").read(), cluster.leaseNamed("compute-job").read());
    const { code, stdout, stderr } = await site.run(
      "roll --exec 'ipmitool -P marker' --job a",
      () => site.commanded.length > 0,
    );
    assert.match(stdout, /Run the same command to go on/);
    assert.doesNotMatch(stdout + stderr + JSON.stringify(leases), /marker/);
    assert.deepEqual([code, reboots()], [1, [1, 0, 0, 0]]);
    assertAllInService();
  });

  for (const seconds of [2, 6, 12, 25, 40, 100, 170, 185, 230, 290]) {
    it(`reboots each host once when it is killed after ${seconds} s and run again`, async () => {
      await site.kill(job, seconds);
      const { code, stderr } = await patch();
      assert.deepEqual([code, reboots()], [0, [1, 1, 1, 1]], stderr);
      assertAllInService();
    });
  }

  it("gives no guest to a host on which a killed run's command may still be at work", async () => {
    site.command = async (node) => (await stage(1000), await cloud.rebootNode(node), 0);
    await site.kill(`${job} --node node1`, 60);
    const { code, steps } = await patch("--node node1");
    assert.match(steps[0].remark, /exit code is not known/);
    assert.deepEqual([code, site.commanded, reboots()], [0, ["node1"], [1, 0, 0, 0]]);
  });
});
