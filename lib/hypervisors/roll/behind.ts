// Guests that keep an old QEMU, user or Ceph key until they move.
import { mapAtOnce } from "../../at-once";
import { isBehind, reportedGuests } from "../../reported-guests";
import { few } from "../../settings/text";
import { script } from "../../workload/containers";
import type { Census } from "../census";
import { domainsOn } from "../domains";
import type { Hypervisors } from "../hypervisors";
import type { Host } from "../identity";
import type { Machine } from "../list";
import { type MigrateOptions, Migrator } from "../migrator";
import { ask, nodesAskedAtOnce, patientSeconds } from "../pods";
import { type Entry, messageOf } from "../result";
import { groupReader } from "../server-groups";

/** By libvirt's names. It fails if that is not known of all of them. */
export async function behindOn(site: Hypervisors, machine: Machine, seconds: number): Promise<string[]> {
  const said = await ask(site, machine, { role: "virtualization", command: script("report.py", "guests"), seconds });
  const replaced = site.deployed.record.replacedCeph ?? [];
  const guests = reportedGuests.safeParse(JSON.parse(said)).data;
  if (!guests || (replaced.length > 0 && guests.some(({ cephKeys }) => !cephKeys)))
    throw new Error(`its pod is too old to tell; \`${site.typed("roll", "--node", machine.node)}\` updates it`);
  return guests.filter((guest) => isBehind(guest, replaced)).map(({ name }) => name);
}

/**
 * A second look after the moves: a guest that has landed on an outdated pod is behind again. On a host that is not
 * `chosen`, only these `guests` count.
 */
export async function requireNoneBehind(site: Hypervisors, chosen: Machine[], guests: Entry[]): Promise<void> {
  const moved = guests.filter(({ outcome }) => outcome === "moved");
  if (moved.length === 0) return;
  const [ids, hosts] = [new Set(moved.map(({ id }) => id)), new Set(moved.map(({ to }) => to))];
  const reached = (await site.identities.hypervisors()).filter(({ host }) => hosts.has(host));
  const destinations = await mapAtOnce(nodesAskedAtOnce, reached, (one) => site.identities.machineOf(one));
  const machines = [...new Set([...chosen, ...destinations.filter((one) => one !== undefined)])];

  const findingOn = async (machine: Machine): Promise<string | undefined> => {
    let names = await behindOn(site, machine, patientSeconds);
    if (names.length > 0 && !chosen.includes(machine)) {
      const domains = await domainsOn(site, machine, patientSeconds);
      names = names.filter((name) => domains.some((domain) => domain.name === name && ids.has(domain.id)));
    }
    return names.length > 0 ? `has guests that are still behind: ${few(names)}` : undefined;
  };
  site.report(`asking ${machines.length} hypervisors once more for guests that are behind`);
  const findings = await mapAtOnce(nodesAskedAtOnce, machines, async (machine) => {
    const finding = await findingOn(machine).catch((error: unknown) => cannotSay(messageOf(site, error)));
    return finding ? [`Node ${machine.node} ${finding.replace(/\.$/, "")}.`] : [];
  });
  const advice = `If pods are outdated, run \`${site.typed("roll")}\` first. Then run this command again.`;
  if (findings.flat().length > 0) throw new Error([...findings.flat(), advice].join("\n"));
}

export const cannotSay = (why: string): string => `cannot say which guests are behind: ${why}`;

/** Sees only those guests of its host, and the rest of their affinity groups. */
export class BehindMigrator extends Migrator {
  /** One stays chosen, so that what becomes of it is reported. */
  private readonly chosen = new Set<string>();

  /** An earlier run that `wasCutShort` may have split a group. */
  constructor(
    private readonly place: { site: Hypervisors; host: Host; wasCutShort: boolean },
    options: MigrateOptions,
  ) {
    super(place.site, place.host, options);
  }

  override async census(): Promise<Census> {
    const { site, host, wasCutShort } = this.place;
    const { chosen } = this;
    const [census, names] = await Promise.all([super.census(), behindOn(site, host.machine, patientSeconds)]);
    for (const { server, domain } of census.guests) if (names.includes(domain?.name ?? "")) chosen.add(server.id);

    const groupOf = groupReader(site.cloud.nova);
    for (const { server } of census.guests.filter(({ server }) => wasCutShort || chosen.has(server.id))) {
      const group = await groupOf(server);
      const isMoving = chosen.has(server.id) || new Set(group?.hosts.values()).size > 1;
      if (group?.policy === "affinity" && isMoving) for (const member of group.members) chosen.add(member);
    }
    return {
      ...census,
      guests: census.guests.filter(({ server }) => chosen.has(server.id)),
      inTransit: census.inTransit.filter(({ id }) => chosen.has(id)),
      strays: census.strays.filter(({ name }) => names.includes(name)),
    };
  }
}
