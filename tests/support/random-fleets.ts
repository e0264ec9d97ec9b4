// Random fleets for the commands that move guests. The work is always about node1, or starts there.
import fc from "fast-check";
import type { FakeGroup, FakeServer } from "./fake-cloud/model";
import { FakeSite } from "./fake-site";

/** The usual value comes first, so that a failure shrinks towards it. */
const mostly = <const T>(usual: T, ...others: T[]): fc.Arbitrary<T> =>
  fc.oneof({ withCrossShrink: true }, { arbitrary: fc.constant(usual), weight: 2 }, fc.constantFrom(...others));
const rarely = mostly(false, false, true);

const kinds = {
  plain: {},
  paused: { state: "PAUSED" },
  stopped: { state: "SHUTOFF" },
  suspended: { state: "SUSPENDED" },
  broken: { state: "ERROR", wasOff: true },
  tpm: { domain: { tpmSecret: "readable" } },
  gpu: { domain: { hasDevice: true } },
  card: { port: "direct" },
  pinned: { zone: "nova" },
  picky: { traits: ["CUSTOM_FAST"] },
  complex: { hasChildProvider: true },
} satisfies Record<string, Partial<FakeServer>>;

const node = fc.record({
  pool: mostly<string>("default", "local", "local", "ssd", "far"),
  memoryMiB: mostly<number>(8192, 1024, 2048),
  state: mostly("well", "well", "disabled", "held", "dead", "in another zone"),
  isFast: fc.boolean(),
  sharesFiles: rarely,
});

const server = fc.record({
  node: mostly<number>(0, 1, 2, 3, 4),
  kind: fc.oneof(fc.constant("plain" as const), fc.constantFrom(...(Object.keys(kinds) as (keyof typeof kinds)[]))),
  disks: mostly("own", "volume", "volume", "volume and config drive"),
  memoryMiB: mostly<number>(512, 1024),
  group: fc.option(fc.constantFrom<FakeGroup["policy"]>("affinity", "anti-affinity", "soft-anti-affinity"), {
    freq: 2,
  }),
  oddity: mostly("none", "none", "runs elsewhere", "old accepted record", "old running record"),
});

export const randomFleets = fc.record({
  nodes: fc.array(node, { minLength: 2, maxLength: 5 }),
  servers: fc.array(server, { minLength: 1, maxLength: 7 }),
  hasStranger: rarely,
  areNamesakes: rarely,
  isFarCellDown: fc.boolean(),
});

export type Fleet = typeof randomFleets extends fc.Arbitrary<infer T> ? T : never;

/** Only what nova could have come to: a server that its host or its group would not have taken is left out. */
export function siteOf({ nodes, servers, hasStranger, areNamesakes, isFarCellDown }: Fleet): FakeSite {
  const site = new FakeSite(
    nodes.map(({ pool }) => pool),
    {},
    { areNamesakes },
  );
  const { cloud } = site;
  site.cluster.longestTick = 1000;
  cloud.readableSecrets.add("readable");
  for (const [index, { pool, memoryMiB, state, isFast, sharesFiles }] of nodes.entries()) {
    const host = cloud.host(`node${index + 1}`);
    Object.assign(host, { memoryMiB, traits: isFast ? ["CUSTOM_FAST"] : [], share: sharesFiles ? "nfs" : undefined });
    if (index === 0) continue;
    if (state === "disabled") Object.assign(host, { disabled: true, shunned: true, reason: "a fan" });
    if (state === "held") host.shunned = true;
    if (state === "dead") cloud.powerOff(host.node);
    if (state === "in another zone") host.zone = "other";
    if (isFarCellDown && pool === "far" && host.cell !== cloud.host("node1").cell) cloud.downCells.add(host.cell);
  }
  // No API tells a stranger's cell, so with several a dry run can only guess.
  if (hasStranger && new Set(cloud.hosts.map(({ cell }) => cell)).size === 1) cloud.addHost("node9");

  for (const [index, { node: at, kind, disks, memoryMiB, group, oddity }] of servers.entries()) {
    const id = `s${index}`;
    const peers = group ? cloud.membersOf(group).map(({ host }) => host) : [];
    const host = (group === "affinity" && peers[0]) || cloud.host(`node${(at % nodes.length) + 1}`);
    // nova does not show a group that has a member in a cell that is down, so nothing can be foretold of it.
    if (group === "anti-affinity" && (peers.includes(host) || cloud.downCells.has(host.cell))) continue;
    if ((kind === "pinned" && host.zone !== "nova") || (kind === "picky" && host.traits.length === 0)) continue;
    if (group) cloud.groups.set(group, { policy: group });
    const volume = disks !== "own" && {
      bootsFromVolume: true,
      volumes: [`of-${id}`],
      hasConfigDrive: disks !== "volume",
    };
    cloud.add(id, host.node, { memoryMiB, group: group ?? undefined, ...kinds[kind], ...volume });

    const other = cloud.hosts.find(
      (one) => one !== host && one.offSince === undefined && one.cell === host.cell && !one.isStranger,
    );
    if (oddity === "old accepted record") cloud.addMigration(id, { status: "accepted", from: host.node, daysAgo: 200 });
    // A host counts the member of such a record as its own for ever, which no dry run foretells.
    if (oddity === "old running record" && group !== "anti-affinity")
      cloud.addMigration(id, { status: "running", from: host.node, to: other?.node, daysAgo: 200 });
    if (oddity === "runs elsewhere" && other && host.node === "node1" && ["plain", "broken"].includes(kind)) {
      host.domains.delete(id);
      other.domains.set(id, "running");
    }
  }
  return site;
}
