// Guests that keep an old QEMU, user or Ceph key until they move.
import { isBehind, reportedGuests } from "../../reported-guests";
import { script } from "../../workload/containers";
import type { Census } from "../census";
import type { Hypervisors } from "../hypervisors";
import type { Host } from "../identity";
import type { Machine } from "../list";
import { type MigrateOptions, Migrator } from "../migrator";
import { ask, patientSeconds } from "../pods";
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
