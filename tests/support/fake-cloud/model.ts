// What a cloud consists of: nova's records, and beside them what is really so on each host.
import { setTimeout as sleep } from "node:timers/promises";
import type { Domain } from "../../../lib/hypervisors/domains";

export interface FakeHost {
  node: string;
  /** Its service's name. Neither this nor `hypervisor` is its node's name, unless a test asks for that. */
  name: string;
  hypervisor: string;
  address: string;
  cell: string;
  zone: string;
  memoryMiB: number;
  /** nova hears its heartbeats. */
  up: boolean;
  /** None has arrived since, though it may be `up` still. */
  silentSince?: number;
  forcedDown?: boolean;
  disabled: boolean;
  reason: string | null;
  /** When its service's record last changed, if no heartbeat does that. */
  writtenAt: number;
  /** COMPUTE_STATUS_DISABLED in Placement: a copy of `disabled`, or the node's own hold. */
  shunned: boolean;
  /** Its other traits. */
  traits: string[];
  generation: number;
  /** Memory in Placement, by server or migration. */
  allocations: Map<string, number>;

  /** Where it keeps guests' own disks, such as `local` or `ceph,ENTRY,POOL`. */
  disks: string;
  /** The network file system that has its instances' directory. */
  share?: string;
  /** It is not the stack's, so its nova has none of the pods' guards. */
  isStranger?: boolean;
  /** Its pod is of a release without affinity.py. */
  isOld?: boolean;
  /** The groups that affinity.py was told of. */
  expectedGroups: Set<string>;
  /** An `incoming` one waits, paused, for its live migration to end. */
  domains: Map<string, "running" | "incoming" | "stopped">;
  /** Since when its power is off. */
  offSince?: number;
  /** Since when it has run nothing, if that is not only since then. */
  hungSince?: number;
  /** The kind of action that fails here. */
  breaks?: "create" | "console" | "port" | "attach_volume" | "leaving" | "arriving" | "delete";
}

export interface FakeServer {
  id: string;
  name: string;
  project: string;
  /** By nova's record. */
  host: FakeHost | null;
  /** As the API shows it without a task. */
  state: string;
  /** Before its resize. */
  oldState?: string;
  task: string | null;
  memoryMiB: number;
  /** In ERROR, it was stopped before. */
  wasOff?: boolean;
  locked?: boolean;
  extraSpecs?: Record<string, string>;
  metadata?: object;
  fault?: string;
  /** Its port's `binding:vnic_type`, if it has one. */
  port?: string;
  bootsFromVolume?: boolean;
  ephemeralGiB?: number;
  hasConfigDrive?: boolean;
  volumes: string[];
  group?: string;
  /** The one that its owner asked for. */
  zone?: string;
  /** Those that its flavor requires. */
  traits?: string[];
  imageTraits?: string[];
  /** It also holds resources of a provider below its host's. */
  hasChildProvider?: boolean;
  domain?: Partial<Domain>;
  /** How long its live migration copies. */
  seconds?: number;
  /** Its live migration stops making progress. */
  stalls?: boolean;

  /** Where the data of its own disks really is, as `storeOf` names it. */
  store?: string;
  reboots: number;
  /** How often nova has unplugged its SR-IOV port. */
  unplugs: number;
}

export interface FakeMigration {
  number: number;
  server: string;
  type: "live-migration" | "migration" | "resize" | "evacuation";
  status: string;
  from: FakeHost;
  to?: FakeHost;
  updatedAt: number;
  bytesSent: number;
  isAborted?: boolean;
}

export interface FakeGroup {
  policy: "affinity" | "anti-affinity" | "soft-affinity" | "soft-anti-affinity";
  mostOnHost?: number;
}

export interface FakeAggregate {
  nodes: string[];
  /** The only one whose servers the scheduler puts there. */
  project?: string;
}

export interface FakeVolume {
  status: string;
  name?: string;
  metadata: object;
  encryption_key_id?: string;
  multiattach?: boolean;
}

export const stage = (seconds = 1): Promise<void> => sleep(seconds * 1000);

export const idOf = ({ node }: FakeHost): string => `id-of-${node}`;
export const uuidOf = ({ number }: FakeMigration): string => `migration-${number}`;
export const isUp = ({ up, forcedDown }: FakeHost): boolean => up && !forcedDown;
export const isCeph = (store?: string): boolean => store?.startsWith("ceph") ?? false;

/** Where a host looks for a guest's own disks. */
export const storeOf = ({ disks, share, node }: FakeHost): string =>
  isCeph(disks) ? disks : `${disks} on ${share ?? node}`;

export const hasOwnDisks = (server: FakeServer): boolean =>
  !server.bootsFromVolume || Boolean(server.ephemeralGiB) || Boolean(server.hasConfigDrive);

export const usedOn = ({ allocations }: FakeHost): number =>
  [...allocations.values()].reduce((sum, one) => sum + one, 0);

export const isInProgress = ({ status }: FakeMigration): boolean =>
  !["confirmed", "reverted", "error", "failed", "completed", "cancelled", "done"].includes(status);

/** A service's own error. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function refuse(status: number, message: string): never {
  throw new ApiError(status, message);
}
