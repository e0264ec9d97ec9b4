// The fake fleet on which the tests of `roll --drain --exec` run their jobs.
import assert from "node:assert/strict";
import type { Rolled, Step } from "../../../../lib/hypervisors/roll/roll";
import type { FakeCloud } from "../../../support/fake-cloud";
import { type FakeCluster, useOwnClock } from "../../../support/fake-cluster";
import { FakeSite } from "../../../support/fake-site";

export const job = "roll --drain --exec patch --job january";

export let site: FakeSite;
export let cluster: FakeCluster;
export let cloud: FakeCloud;

/** Each test of the suite starts with four hosts, and may harm no guest. */
export function useFleet(suite: Mocha.Suite) {
  suite.timeout(120_000);
  useOwnClock();
  beforeEach(() => setUp());
  afterEach(() => assert.deepEqual([cloud.harm, cloud.guarded], [[], []]));
}

/** With so many guests on node1, on node2 and so on. */
export function setUp(guests = [1, 1, 1, 1], config = {}, kinds = {}) {
  ({ cluster, cloud } = site = new FakeSite(Array(guests.length).fill("default"), config, kinds));
  cluster.longestTick = 2000;
  for (const [index, count] of guests.entries())
    for (let nth = 1; nth <= count; nth++) cloud.add(`g${index + 1}-${nth}`, `node${index + 1}`);
}

export async function patch(flags = "", interruptWhen?: () => boolean) {
  const { code, json, stderr } = await site.run<Rolled>(`${job} ${flags} --json`, interruptWhen);
  return { code, stderr, ...json };
}
export const reboots = () => [...cluster.machines.values()].map((machine) => machine.reboots ?? 0);
export const cordoned = () => [...cluster.machines].flatMap(([node, machine]) => (machine.cordoned ? node : []));
export const disabled = () => cloud.hosts.flatMap((host) => (host.disabled ? host.node : []));
export const assertAllInService = () => assert.deepEqual([cordoned(), disabled()], [[], []]);
export const skippedIn = (steps: Step[]) =>
  Object.fromEntries(steps.flatMap(({ node, skipped }) => (skipped ? [[node, skipped]] : [])));
/** Each set of hosts that were disabled together. */
export function watchOutages() {
  const seen: string[][] = [];
  cluster.onTick = () => disabled().length > 0 && String(seen.at(-1)) !== String(disabled()) && seen.push(disabled());
  return seen;
}
