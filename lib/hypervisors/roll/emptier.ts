// Empties one host for `roll --drain`, and says whether what is left there is in the way.
import { type Lease, noLease } from "../../rollout/lease";
import type { NodeContext, NodeResult } from "../../rollout/node-context";
import { censusOf } from "../census";
import { type Emptied, emptyHost } from "../empty";
import type { Host } from "../identity";
import { Migrator } from "../migrator";
import { Halt } from "../mover";
import type { Planner } from "../plan";
import { hasLibvirt } from "../pods";
import { describeEntry, type Entry, hasLeft } from "../result";
import type { GroupReader } from "../server-groups";
import { cannotBeEmptied } from "./admission";
import { BehindMigrator } from "./behind";
import type { Run } from "./run";

export class Emptier {
  private readonly node: string;
  private readonly wasMarked: boolean;
  /** The guests that were known to stay before the host started. No other may be under the job's command. */
  private stuck = new Set<string>();
  private readAhead: Planner["readAhead"];

  constructor(
    private readonly run: Run,
    private readonly host: Host,
  ) {
    this.node = host.machine.node;
    this.wasMarked = run.backlog.marked.has(this.node);
  }

  /** For a dry run, in which nothing moves meanwhile. */
  async read(groupOf: GroupReader): Promise<void> {
    if (this.isStranded) return;
    const census = await this.migrator().census();
    // The plan reports a failure with its guest.
    await Promise.allSettled(census.guests.map(({ server }) => groupOf(server)));
    this.readAhead = { census, groupOf };
  }

  /** Moves nothing. With an empty result the host has started. */
  async askToStart(how: { isHalfDone: boolean; dryRun?: boolean }): Promise<NodeResult> {
    const verdict = await this.run.admission.admit(this.host, () => this.emptying(), how);
    this.run.site.signal.throwIfAborted();
    if (verdict.isTooEarly) return { isTooEarly: true };

    const { forecast } = verdict;
    const staying = forecast.guests.filter((guest) => !hasLeft(guest));
    const isStuck = ({ id }: Entry): boolean => !["room", "unknown"].includes(forecast.hindrances.get(id) ?? "");
    this.stuck = new Set(staying.filter(isStuck).map(({ id }) => id));
    const skipReason = verdict.skipReason ?? (how.dryRun ? this.shortfallOf(forecast) : undefined);
    if (skipReason) this.note({ ...forecast, empty: false, guests: staying });
    else if (how.dryRun) this.note(forecast);
    return { skipReason };
  }

  /** Gives a reason to skip the host. It fails if the next host's guests might fare no better. */
  async empty({ lease: { lost, ...lease }, signal }: NodeContext): Promise<string | undefined> {
    const { site } = this.run;
    const confirm = (): Promise<void> =>
      signal.aborted ? Promise.reject(new Halt("the rollout has stopped")) : lease.confirm();
    site.board?.node(this.node, "moving its guests");
    const emptied = await this.emptying({ lost, confirm });
    this.note(emptied);

    const harmed = emptied.guests.find(({ isBroken }) => isBroken);
    if (harmed) throw new Error(describeEntry(harmed));
    if (emptied.error && (signal.aborted || site.signal.aborted)) throw new Error(emptied.error);
    return this.shortfallOf(emptied);
  }

  /** A last look before the host goes down. */
  async doubt(): Promise<string | undefined> {
    const { guests, strays, error } = await this.emptying();
    this.run.chooser.table.releaseAll(this.host);
    if (error) return cannotBeEmptied(error);
    const isEmpty = strays.length === 0 && guests.every((guest) => this.mayGoDown(guest));
    return isEmpty ? undefined : "has got a guest since it was emptied";
  }

  private mayGoDown({ id }: Entry): boolean {
    return this.run.options.allowStuckGuests === true && this.stuck.has(id);
  }

  /** A guest that cannot move outlives a restart of the pods. */
  private shortfallOf({ guests, strays, hindrances, error }: Emptied): string | undefined {
    const { job } = this.run.options;
    if (error) return cannotBeEmptied(error);
    const mayStay = (guest: Entry): boolean =>
      guest.outcome === "stays" && (job ? this.mayGoDown(guest) : hindrances.get(guest.id) !== "room");
    const isEnough = guests.every((guest) => hasLeft(guest) || mayStay(guest)) && !(job && strays.length > 0);
    return isEnough ? undefined : "cannot be emptied";
  }

  /** Without a lease it is a forecast. */
  private emptying(lease?: Lease): Promise<Emptied> {
    const { host, readAhead } = this;
    const { site, chooser, options } = this.run;
    const { job, behind, guestsAtOnce, allowStuckGuests } = options;
    if (this.isStranded) return this.stranded();
    const isAllOrNothing = job !== undefined && !allowStuckGuests;
    const newcomers = behind ? [] : chooser.table.pretendedOn(host);
    const planner = { site, host, chooser, mover: this.migrator(lease), readAhead };
    return emptyHost({ ...planner, guestsAtOnce, dryRun: !lease, isAllOrNothing, newcomers });
  }

  private migrator(lease = noLease): Migrator {
    const { host, wasMarked } = this;
    const { site, options } = this.run;
    const how = { lease, allowReboot: options.allowReboot, allowUnplug: options.allowUnplug };
    return options.behind
      ? new BehindMigrator({ site, host, wasCutShort: wasMarked }, how)
      : new Migrator(site, host, how);
  }

  private get isStranded(): boolean {
    return this.wasMarked && !hasLibvirt(this.host.machine);
  }

  /** For a node that an earlier run has left without a libvirt. */
  private async stranded(): Promise<Emptied> {
    const why = "libvirt was not ready, so no guest could be migrated";
    const census = await censusOf(this.run.site, this.host, () => Promise.resolve([]));
    const servers = [...census.guests.map(({ server }) => server), ...census.inTransit];
    const guests = servers.map(({ id, name, project }): Entry => ({ id, name, project, outcome: "stays", why }));
    const hindrances = new Map(guests.map(({ id }) => [id, "unknown" as const]));
    return { empty: guests.length === 0, guests, strays: [], hindrances, peers: new Map() };
  }

  private note({ empty, guests, strays }: Emptied): void {
    this.run.note(this.node, { empty, guests, strays });
  }
}
