// Other ways through the same night. They act on the world directly, so they lose no time in requests or between looks.
import assert from "node:assert";
import { mapAtOnce } from "../../lib/at-once";
import { groups } from "../../lib/groups";
import { pass } from "./clock";
import { gibOf, type HostSpec } from "./fleets";
import { type Guest, type Host, migrationsAtOnce, type World } from "./world";

export interface Rules {
  hostsAtOnce: number;
  settleSeconds: number;
}

const retrySeconds = 10;

/**
 * StarlingX's plan. In its stages each step waits for all hosts: emptying, patching, rebooting. With `hasOneWait` a host
 * goes through the steps by itself, and only the stage's end waits.
 */
export async function fixedStages(world: World, rules: Rules, hasOneWait = false): Promise<void> {
  const steps = [
    (host: Host) => empty(world, host),
    (host: Host) => pass(host.spec.commandSeconds),
    async (host: Host) => {
      await world.reboot(host);
      world.disable(host, null);
      await pass(rules.settleSeconds);
    },
  ];
  const inTurn = async (host: Host): Promise<void> => {
    for (const step of steps) await step(host);
  };
  for (const stage of stagesOf(world.hosts, rules.hostsAtOnce)) {
    for (const host of stage) world.disable(host, "patching");
    for (const step of hasOneWait ? [inTurn] : steps) await Promise.all(stage.map(step));
  }
}

/** Empty hosts first. Any other joins the first stage that has a place, its zone's share of them, and no group of its guests. */
function stagesOf(hosts: Host[], size: number): Host[][] {
  const stages: { hosts: Host[]; groups: Set<unknown> }[] = [];
  const shares = new Map(
    groups(hosts, ({ zone }) => zone).map((all) => [all[0].zone, Math.ceil((all.length * size) / hosts.length)]),
  );
  for (const host of hosts.toSorted((a, b) => Math.sign(a.guests.size) - Math.sign(b.guests.size))) {
    const own = [...host.guests].flatMap(({ group }) => (group?.policy.endsWith("anti-affinity") ? group : []));
    let stage = stages.find(
      (one) =>
        one.hosts.length < size &&
        one.hosts.filter(({ zone }) => zone === host.zone).length < (shares.get(host.zone) ?? 0) &&
        !own.some((group) => one.groups.has(group)),
    );
    if (!stage) stages.push((stage = { hosts: [], groups: new Set() }));
    stage.hosts.push(host);
    for (const group of own) stage.groups.add(group);
  }
  return stages.map((stage) => stage.hosts);
}

/** The largest guests first, each to the host that nova's scheduler likes best. */
async function empty(world: World, host: Host): Promise<void> {
  const move = async (guest: Guest, to?: Host, isForced?: boolean): Promise<void> => {
    await world.migrate(guest, to, isForced);
    if (guest.isResized) await world.confirm(guest);
  };
  // The scheduler moves no affinity group, so its members are forced together to where all fit.
  const moveAll = async (members: [Guest, ...Guest[]]): Promise<unknown> => {
    const [first] = members;
    if (first.group?.policy !== "affinity") return move(first);
    const isPinned = members.some((one) => one.isPinned);
    const to = world.schedule({ ...first, group: undefined, isPinned, gib: gibOf(members) }, world.hosts);
    to?.expected.add(first.group.id);
    return to && Promise.all(members.map((one) => move(one, to, true)));
  };
  for (let rounds = 0; host.guests.size > 0; rounds++) {
    assert(rounds < 1000, `the baseline cannot empty ${host.name}`);
    if (rounds > 0) await pass(retrySeconds);
    const guests = [...host.guests].sort((a, b) => b.gib - a.gib);
    const units = groups(guests, ({ id, group }) => (group?.policy === "affinity" ? group.id : id));
    await mapAtOnce(migrationsAtOnce, units, moveAll);
  }
}

/** If no place in the budget were ever idle, no guest moved twice and no request took any time. */
export function boundHours(fleet: HostSpec[], { hostsAtOnce, settleSeconds }: Rules): number {
  const times = fleet.map(({ guests, commandSeconds, rebootSeconds, startSeconds }) => {
    const moves = guests.map(({ seconds }) => seconds);
    const emptying = Math.max(sum(moves) / migrationsAtOnce, ...moves);
    return emptying + commandSeconds + rebootSeconds + startSeconds + settleSeconds;
  });
  return Math.max(sum(times) / hostsAtOnce, ...times) / 3600;
}

const sum = (values: number[]): number => values.reduce((total, one) => total + one, 0);
