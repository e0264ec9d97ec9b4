import assert from "node:assert/strict";
import fc from "fast-check";
import { marks } from "../../../lib/marks";
import { readLocks } from "../../../lib/rollout/locks";
import { roll } from "../../../lib/rollout/rollout";
import { type FakeCloud, stage } from "../../support/fake-cloud";
import { usedOn } from "../../support/fake-cloud/model";
import { type FakeCluster, useOwnClock } from "../../support/fake-cluster";
import { FakeSite } from "../../support/fake-site";

const night = "roll --drain --exec patch --job january";
const change = { libvirt: { conf: { libvirtd: { max_workers: 7 } } } };

describe("several operators", function () {
  this.timeout(120_000);
  useOwnClock();
  let site: FakeSite;
  let cluster: FakeCluster;
  let cloud: FakeCloud;

  function setUp(size: number, nodesAtOnce: number) {
    ({ cluster, cloud } = site = new FakeSite(Array(size).fill("default"), { rollout: { nodesAtOnce } }));
    cluster.longestTick = 2000;
  }
  const fill = (seconds = 60) => cloud.hosts.forEach(({ node }) => cloud.add(`on-${node}`, node, { seconds }));
  const sources = () => [
    ...new Set([...cloud.servers.values()].flatMap(({ task, host }) => (task === "migrating" ? host.node : []))),
  ];

  /** Each line starts after its seconds. Gives their results with their ends, and the most hosts that were being emptied. */
  async function together(...lines: [number, string][]) {
    const [start, most] = [Date.now(), { sources: 0 }];
    cluster.onTick = () => (most.sources = Math.max(most.sources, sources().length));
    const later = async ([seconds, line]) => {
      await stage(seconds);
      const { code, stdout, stderr } = await site.start(line);
      return { code, said: stdout + stderr, endedAt: (Date.now() - start) / 1000 };
    };
    const results = await cluster.run(() => Promise.all(lines.map(later)));
    return { results, codes: results.map(({ code }) => code), mostSources: most.sources };
  }
  afterEach(() => assert.deepEqual(cloud.harm, []));

  for (const [limit, flags, most] of [
    [1, "", 1],
    [2, "", 2],
    [1, "--nodes-at-once 3", 3],
  ] as const) {
    it(`drain ${most} of three hosts side by side with a limit of ${limit} ${flags}`, async () => {
      setUp(6, limit);
      fill();
      const { codes, mostSources } = await together([0, `drain node1 node2 node3 ${flags}`]);
      assert.deepEqual([codes, mostSources, await readLocks(cluster)], [[0], most, []]);
    });
  }

  for (const limit of [1, 2]) {
    it(`share a limit of ${limit}, and say who uses it up`, async () => {
      setUp(6, limit);
      fill();
      const { results, codes, mostSources } = await together(
        [0, "drain node1"],
        [0, "drain node2"],
        [5, "drain node3"],
      );
      assert.deepEqual([codes, mostSources], [[0, 0, 0], limit]);
      assert.match(results[2].said, /limit for hypervisors is used up by node1.* running `computectl drain node1 /);
    });
  }

  it("keep a pool's lower limit", async () => {
    ({ cluster, cloud } = site = new FakeSite(Array(4).fill("local"), { rollout: { nodesAtOnce: 3 } }));
    cluster.apply({
      rollout: { nodesAtOnce: 3 },
      pools: { local: { nova: { disks: { type: "local" } }, rollout: { nodesAtOnce: 1 } } },
    });
    fill();
    const { codes, mostSources } = await together([0, "drain node1"], [0, "drain node2"]);
    assert.deepEqual([codes, mostSources], [[0, 0], 1]);
  });

  it("give an urgent drain the next place of a night's run, which then leaves that host alone", async () => {
    setUp(8, 1);
    fill(10);
    const { results, codes } = await together([0, night], [60, "drain node7 --reason 'a DIMM'"]);
    assert.deepEqual([codes, site.commanded.length, cloud.host("node7").disabled], [[1, 0], 7, true]);
    assert.ok(results[1].endedAt < results[0].endedAt / 5, `the drain ended after ${results[1].endedAt} s`);
  });

  it("cannot resume a host under a night's command, though their drain has replaced its reason", async () => {
    setUp(4, 1);
    site.command = async (node) => (await stage(300), await cloud.rebootNode(node), 0);
    setTimeout(() => cloud.setDisabled(cloud.host("node1"), true, `${marks.drain}a DIMM`), 50_000);
    const { results, codes } = await together([0, `${night} --node node1`], [60, "resume node1"]);
    assert.match(results[1].said, /is in the middle of a job/);
    assert.deepEqual([codes, cloud.host("node1").disabled], [[0, 1], true]);
    assert.equal((await site.run("resume node1")).code, 0);
  });

  it("wait for nobody with --take-over, and stop only one who holds the same host", async () => {
    setUp(6, 1);
    fill();
    cloud.add("second", "node1", { seconds: 60 });
    const first: [number, string] = [0, "drain node1 --guests-at-once 1"];
    const { results, codes, mostSources } = await together(
      first,
      [5, "drain node2 --take-over"],
      [20, "drain node1 --take-over --guests-at-once 1"],
    );
    assert.match(results[0].said, /taken over by .* running `computectl drain node1 /);
    assert.deepEqual([codes, mostSources], [[1, 0, 0], 2]);
  });

  it("go on once the locks of a killed run have lapsed", async () => {
    setUp(4, 1);
    fill();
    await site.kill("drain node1", 10);
    const { results, codes } = await together([0, "drain node2"]);
    assert.deepEqual(codes, [0]);
    assert.ok(results[0].endedAt > 30 + 60);
  });

  it("keep their locks through an API server that is away for minutes", async () => {
    setUp(6, 2);
    fill(400);
    const { saveLease } = cluster;
    const start = Date.now();
    const isAway = () => Date.now() - start > 20_000 && Date.now() - start < 200_000;
    cluster.saveLease = (lease) => (isAway() ? Promise.reject(new Error("refused")) : saveLease.call(cluster, lease));
    for (const node of ["node1", "node2"]) cloud.add(`small-${node}`, node, { memoryMiB: 128 });
    const { codes } = await together([0, "drain node1 --guests-at-once 1"], [0, "drain node2 --guests-at-once 1"]);
    assert.deepEqual(codes, [0, 0]);
  });

  it("run one job at a time", async () => {
    setUp(4, 2);
    const { results, codes } = await together([0, night], [10, night]);
    assert.match(results[1].said, /Only one job runs at a time/);
    assert.deepEqual([codes, site.commanded.length], [[0, 1], 4]);
  });

  const runs = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 25) };
  const seconds = fc.noBias(fc.nat(500));
  const interleavings = fc.record({
    limit: fc.integer({ min: 1, max: 4 }),
    guests: fc.array(fc.noBias(fc.integer({ min: 0, max: 3 })), { minLength: 6, maxLength: 8 }),
    /** By how far the hosts of a group's members are apart. */
    groupStrides: fc.array(fc.integer({ min: 1, max: 2 }), { minLength: 1, maxLength: 2 }),
    copySeconds: fc.constantFrom(3, 20, 70),
    nightAt: fc.nat(60),
    drainAt: seconds,
    drained: fc.integer({ min: 1, max: 6 }),
    upAt: seconds,
    delaySeconds: fc.constantFrom(0, 0.5),
  });

  it("never exceed the limit, fill a zone, break a group or restart a daemon under a migration, in any interleaving", async function () {
    this.timeout(runs.numRuns * 60_000);
    const met = new Set<string>();
    const property = fc.asyncProperty(interleavings, async (given) => {
      const { limit, guests, groupStrides, copySeconds: seconds } = given;
      setUp(guests.length, limit);
      cloud.delaySeconds = given.delaySeconds;
      for (const [at, count] of guests.entries())
        for (let nth = 0; nth < count; nth++) cloud.add(`g${at}-${nth}`, `node${at + 1}`, { memoryMiB: 2048, seconds });
      for (const [index, stride] of groupStrides.entries()) {
        const group = `apart${index}`;
        cloud.groups.set(group, { policy: "anti-affinity" });
        for (const nth of [0, 1, 2])
          cloud.add(`${group}-${nth}`, `node${1 + index + nth * stride}`, { group, seconds });
      }
      const faults = watchForFaults(cloud, cluster, limit, met);

      const after = async <T>(delay: number, work: () => Promise<T>) => (await stage(delay), work());
      const [patched, drained, updated] = await cluster.run((rollout) =>
        Promise.all([
          after(given.nightAt, () => site.start(night)),
          after(given.drainAt, () => site.start(`drain node${given.drained}`)),
          after(given.upAt, () => {
            site.apply({ ...change, rollout: { nodesAtOnce: limit } });
            return roll(rollout).catch(({ message }) => message);
          }),
        ]),
      );
      const said = [patched.stderr, patched.stdout, drained.stderr, drained.stdout, updated, ...cluster.progress].join(
        "\n",
      );
      assert.deepEqual([[...faults], cloud.harm, cluster.interrupted], [[], [], []], said);
      assert.ok(
        [...cluster.machines.values()].every(({ reboots = 0, cordoned }) => reboots <= 1 && !cordoned),
        said,
      );
      assert.ok(
        cloud.hosts.every(({ reason }) => !reason?.startsWith(marks.roll)),
        said,
      );
      if (drained.code === 0) assert.equal(cloud.host(`node${given.drained}`).domains.size, 0, said);
      if (patched.code === 0) assert.equal(site.commanded.length, guests.length, said);
      // Neither may take the other's work for a fault.
      assert.doesNotMatch(said, /The rollout stopped/);
      for (const event of events) if (said.includes(event)) met.add(event);
    });
    // The drain sends a group's member to the host whose turn it is.
    const fleet = { limit: 3, guests: [0, 3, 3, 2, 0, 0], groupStrides: [2, 2], copySeconds: 20, delaySeconds: 0 };
    const examples = [[{ ...fleet, nightAt: 56, drainAt: 279, drained: 3, upAt: 107 }]];
    await fc.assert(property, { ...runs, examples, endOnFailure: true, includeErrorInReport: true });
    assert.deepEqual(
      [...events, "the limit was reached"].filter((event) => !met.has(event)),
      [],
      "no interleaving met these",
    );
  });
});

const events = [
  "is used up by",
  "is held by",
  "share a server group",
  "no room for a further host",
  "without room for the loss",
];

/** It goes by what really happens on the hosts, and not by the locks. */
function watchForFaults(cloud: FakeCloud, cluster: FakeCluster, limit: number, met: Set<string>): Set<string> {
  const faults = new Set<string>();
  const begun = new Set<string>();
  cluster.onTick = () => {
    const servers = [...cloud.servers.values()];
    const out = new Set([
      ...servers.flatMap(({ task, host }) => (task ? host.node : [])),
      ...cloud.hosts.flatMap(({ node, reason }) => (reason?.startsWith(marks.roll) ? node : [])),
      ...[...cluster.machines].flatMap(([node, { cordoned, isDown }]) => (cordoned || isDown ? node : [])),
      ...cluster.nodesDown(),
    ]);
    if (out.size > limit) faults.add(`${[...out].join(", ")} are out together`);
    if (out.size === limit && limit > 1) met.add("the limit was reached");

    for (const group of cloud.groups.keys()) {
      const hosts = cloud.membersOf(group).flatMap(({ id }) => cloud.runnersOf(id));
      if (new Set(hosts).size < hosts.length) faults.add(`two members of ${group} are on one host`);
    }

    for (const { node } of cloud.hosts.filter(
      ({ node, reason }) => reason?.startsWith(marks.roll) && !begun.has(node),
    )) {
      begun.add(node);
      // An urgent drain may use the spare room up. The night must count those that began before its host was admitted.
      const isOut = ({ disabled, reason, writtenAt }) =>
        disabled && (reason.startsWith(marks.roll) || Date.now() - writtenAt > 30_000);
      const room = cloud.hosts.filter((host) => !isOut(host)).reduce((sum, { memoryMiB }) => sum + memoryMiB, 0);
      if (room - servers.reduce((sum, { memoryMiB }) => sum + memoryMiB, 0) < 8192)
        faults.add(`${node} has filled the zone`);
    }
    if (cloud.hosts.some((host) => usedOn(host) > host.memoryMiB)) faults.add("a host is over its capacity");
  };
  return faults;
}
