// What became of a host's guests, or would, whichever command emptied it.
import type { Server } from "../openstack/nova";

/** `cold` is for a stopped server, and `reboot` the same for one that runs. `unplug` is live, without its SR-IOV ports. */
export type Move = "live" | "unplug" | "cold" | "reboot" | "evacuation";

export interface MoveResult {
  /** `gone` was deleted or shelved meanwhile. `stays` is left as it was, on purpose. `failed` was tried. */
  outcome: "moved" | "gone" | "stays" | "failed";
  move?: Move;
  /** nova's name for the host. */
  to?: string;
  /** It has, or would have, new disks from its image. */
  losesDisks?: true;
  /** The move has left it in ERROR, or half done. */
  isBroken?: true;
  why?: string;
}

export interface Entry extends Pick<Server, "id" | "name" | "project">, MoveResult {
  /** Its server group, such as "the affinity group db". */
  group?: string;
  /** Only where the owner may have to be asked. */
  projectName?: string;
}

/** A domain for which nova has no server on this host. */
export interface Stray {
  id: string;
  name: string;
  running: boolean;
  /** The host on which nova has its server. */
  elsewhere?: string;
  why: string;
  fix: string;
}

export interface Result {
  /** nova, Placement and, on a live host, libvirt agree on that. */
  empty: boolean;
  guests: Entry[];
  strays: Stray[];
  /** Why the work broke off. */
  error?: string;
}

export const hasLeft = ({ outcome }: MoveResult): boolean => outcome === "moved" || outcome === "gone";

const manners: Record<Move, string> = {
  live: " live",
  unplug: " live, without its SR-IOV ports meanwhile,",
  cold: " cold",
  reboot: " with a reboot",
  evacuation: "",
};

export function describeEntry(entry: Entry, isDryRun = false): string {
  const { id, name, projectName, outcome, move, to = "", group, losesDisks, why = "" } = entry;
  const journey = `${isDryRun ? "would move" : "has moved"}${move ? manners[move] : ""} to ${to}`;
  const notes = `${losesDisks ? ", with new disks from its image" : ""}${group ? ` (in ${group})` : ""}`;
  const texts = {
    moved: journey + notes,
    gone: isDryRun ? "is being deleted" : "was deleted or shelved meanwhile",
    stays: `stays: ${why}`,
    failed: `failed to move: ${why}`,
  };
  return `${name}${projectName ? ` of the project ${projectName}` : ""}: server ${id} ${texts[outcome]}`;
}

export function describeStray({ id, name, running, why, fix }: Stray): string {
  return `the ${running ? "running" : "stopped"} domain ${name} (${id}) is there, and ${why}; ${fix}`;
}

/** A line for each guest, each stray and the error. */
export function describeResult({ guests, strays, error }: Omit<Result, "empty">, isDryRun: boolean): string[] {
  return [
    ...guests.map((one) => describeEntry(one, isDryRun)),
    ...strays.map(describeStray),
    ...(error ? [error] : []),
  ];
}

/** In one line: how many have left, and all that is still to be dealt with. */
export function summaryOf({ guests, ...rest }: Omit<Result, "empty">, isDryRun: boolean): string {
  const left = guests.filter(hasLeft).length;
  const open = describeResult({ guests: guests.filter((one) => !hasLeft(one)), ...rest }, isDryRun);
  return [`${left} of its ${guests.length} guests ${isDryRun ? "would leave" : "have left"}`, ...open].join(". ");
}

export interface Room {
  enough: boolean;
  message: string;
}

export function roomOf(hosts: { guests: Entry[]; hindrances: Map<string, string> }[]): Room {
  const all = hosts.flatMap(({ guests }) => guests).length;
  const unplaced = hosts.flatMap(({ hindrances }) => [...hindrances.values()]).filter((one) => one === "room").length;
  const share = unplaced > 0 ? `no room for ${unplaced} of the ${all} guests` : "room for every guest that can move";
  return { enough: unplaced === 0, message: `The other hosts have ${share}.` };
}

/** After Ctrl-C, whatever failed did so because of that. */
export function messageOf({ signal }: { signal: AbortSignal }, error: unknown): string {
  return signal.aborted ? "The run was interrupted. Run it again to go on." : (error as Error).message;
}
