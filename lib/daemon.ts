/** Runs a command in a daemon's own container on one node, and gives what it prints. */
export type Ask = (command: string[]) => Promise<string>;

/** How an update changes a daemon's pod. */
export interface PodChange {
  /** Of its first container. */
  imageChanged: boolean;
  /** That container's `extraMounts`. */
  mountsChanged: boolean;
  /** The changed lines of a config file, with the headings of their sections, as in a diff. */
  linesIn: (file: string) => string[];
}

/** What a daemon that was asked to go quiet is doing. */
export interface Activity {
  /** It may be empty before the daemon is quiet. */
  busy: { server: string; task: string }[];
  quiet: boolean;
}

/**
 * - `virtualization` runs the guests, and `compute` does what tenants ask for. Every hypervisor needs both.
 * - `gateway` holds virtual addresses.
 * - `auxiliary` is anything that no guest depends on.
 */
export type Role = "virtualization" | "compute" | "gateway" | "auxiliary";

/** All that the rollout, the checks and computectl know of a daemon. Its part describes it, in daemon.ts. */
export interface Daemon {
  /** Its label `app.kubernetes.io/name`, which is its name in messages too. */
  app: string;
  /** Of its account and its DaemonSets. The prefix "compute-" keeps clear of the charts' names during a takeover. */
  name: string;
  role: Role;
  /** It has a DaemonSet for each pool. */
  pooled?: true;
  /** On a node, the lower number restarts first. */
  restartOrder: number;
  /** Its node counts as down without it. Any other daemon must be healthy too, but settles on its first node only. */
  critical: boolean;
  /** A fault of the cluster may keep it unready, and must not hold up the others. A rollout takes such a pod last. */
  judgedLast?: true;
  /** The files that it follows as they change, each as VOLUME or VOLUME/FILE. It reads all others at its start. */
  followsLive?: string[];
  /** The guests that are leaving or reaching the node. */
  migratingGuests?: (ask: Ask) => Promise<string[]>;
  /** For the daemon that does what tenants ask for. */
  work?: {
    /**
     * For the next 30 s it takes no new servers, and delays requests once its work is done. There is no answer if it
     * has not started. A pod of 0.2.0 or earlier delays nothing, so its answer holds only for that moment.
     */
    quiesce: (ask: Ask) => Promise<Activity | undefined>;
    /** Ends that at once. */
    resume: (ask: Ask) => Promise<unknown>;
  };
  /** For a daemon whose nodes stand in for each other. They restart one by one, and the holders last. */
  holdsAddress?: (ask: Ask) => Promise<boolean>;
  /** What a change does not reach in guests that already run. */
  keptByGuests?: (change: PodChange) => string[];
}

/** Of a daemon's pod, or of anything else that has a daemon. */
type Predicate = (owner: { daemon: Daemon }) => boolean;

export const runsGuests: Predicate = ({ daemon }) => daemon.role === "virtualization";

/** The node goes quiet before such a pod is restarted. */
export const servesGuests: Predicate = ({ daemon }) => daemon.role === "virtualization" || daemon.role === "compute";

export const isGateway: Predicate = ({ daemon }) => daemon.role === "gateway";

export function daemonSetName({ name }: Daemon, pool?: string): string {
  return pool ? `${name}-${pool}` : name;
}

/** The daemon with this label. Nothing is known to depend on one that another version of the program deployed. */
export function daemonOf(daemons: Daemon[], app = ""): Daemon {
  const stranger: Daemon = {
    app,
    name: app,
    role: "auxiliary",
    restartOrder: Number.MAX_SAFE_INTEGER,
    critical: false,
  };
  return daemons.find((daemon) => daemon.app === app) ?? stranger;
}

/** The files in the container that hold a line like `pattern`. */
export async function filesWith(ask: Ask, pattern: string, glob: string): Promise<string[]> {
  const script = `shopt -s nullglob; grep -l -e "$0" /dev/null ${glob} || (($? == 1))`;
  return (await ask(["bash", "-c", script, pattern])).split("\n").filter(Boolean);
}
