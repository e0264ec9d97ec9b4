// Where a dead host's servers have their disks, and whether anything still writes to them.
import { isDeepStrictEqual } from "node:util";
import { isReady } from "../kube/pods";
import type { Server } from "../openstack/nova";
import { mapAtOnce } from "../at-once";
import type { Deployed, Disks } from "./deployed";
import { isSwitchedOff } from "./fencing/taint";
import type { Hypervisors } from "./hypervisors";
import type { Host } from "./identity";
import type { Machine } from "./list";
import { ask, briefSeconds, jsonLines, nodesAskedAtOnce, podOf, sentScript } from "./pods";
import type { Site } from "./site";

/** A volume has no pool, since only Cinder knows that. */
interface Image extends Pick<Disks, "ceph" | "pool"> {
  name: string;
}

/** storage.py prints these. */
interface Finding extends Omit<Image, "name"> {
  missing?: string;
  open?: string;
  by?: string[];
  shared?: string;
  unknown?: string;
  why?: string;
}

export interface InCeph {
  /** The pool that has the most of its own disks. */
  location?: Disks;
  /** Those that this pool lacks. */
  missing: Server["ownDisks"];
  /** Why the rest of this answer is not to be relied on. */
  fault?: string;
  /** Ceph has a disk or a volume of it, so it would have a watcher if it ran anywhere. */
  isPresent: boolean;
  /** The addresses of those that have one of them open. */
  watchers: string[];
}

export interface Sharing {
  /** The nodes that have a server's disks, by server. */
  sharers: Map<string, Set<Machine>>;
  /** Those that may have them too. */
  unasked: Machine[];
}

/** nova's names for an own disk in Ceph, after the server's id. One of each list exists. */
const suffixes = { root: ["_disk"], ephemeral: ["_disk.local", "_disk.eph0"], config: ["_disk.config"] };
const mostNodesAsked = 3;
/** Keeps a command line short, and an answer well within its time. */
const serversInOneQuestion = 10;

/** Whether a node's pool keeps guests' own disks where this pool does. */
export function keepsDisksAs({ deployed }: Site, pool?: string): (machine: Machine) => boolean {
  return keepsDisksIn(deployed, deployed.disksOf(pool));
}

export function keepsDisksIn(deployed: Deployed, location: Disks): (machine: Machine) => boolean {
  return ({ pool }) => isDeepStrictEqual(deployed.disksOf(pool), location);
}

/** Asks Ceph through a live node. It fails if none answers. */
export async function askCeph(site: Hypervisors, host: Host, servers: Server[]): Promise<Map<string, InCeph>> {
  const { deployed, machines } = site;
  // A dead node's label may have changed since it last ran, so its own pool is only the first to look in.
  const pools = new Set([host.machine.pool, ...machines.map(({ pool }) => pool)]);
  const locations = [...pools]
    .map((pool) => deployed.disksOf(pool))
    .filter(
      (one, index, all) => one.type === "ceph" && all.findIndex((other) => isDeepStrictEqual(one, other)) === index,
    );
  const ownImages = ({ id, ownDisks }: Server, { ceph, pool }: Disks): Image[][] =>
    ownDisks.map((disk) => suffixes[disk].map((suffix) => ({ name: id + suffix, ceph, pool })));

  const answers = new Map<string, InCeph>();
  for (let start = 0; start < servers.length; start += serversInOneQuestion) {
    const asked = await mapAtOnce(8, servers.slice(start, start + serversInOneQuestion), async (server) => {
      const own = locations.flatMap((location) => ownImages(server, location).flat());
      return { server, images: [...own, ...(await volumeImages(site, server))] };
    });
    const all = asked.flatMap(({ images }) => images);
    const findings = all.length > 0 ? await askAnyNode(site, host, all) : [];
    const findingOf = (kind: "missing" | "unknown", { name, ceph, pool }: Image): Finding | undefined =>
      findings.find((one) => one[kind] === name && (one.ceph ?? ceph) === ceph && (one.pool ?? pool) === pool);
    const exists = (image: Image): boolean => !findingOf("missing", image) && !findingOf("unknown", image);
    for (const { server, images } of asked) {
      const lacks = (location: Disks): Server["ownDisks"] =>
        server.ownDisks.filter((_, index) => !ownImages(server, location)[index]?.some(exists));
      const [best] = locations.toSorted((a, b) => lacks(a).length - lacks(b).length);
      const missing = best ? lacks(best) : server.ownDisks;
      // Another pool's silence does not matter once its own disks are found.
      const why = images
        .filter(({ pool }) => !pool || missing.length > 0)
        .flatMap((one) => findingOf("unknown", one)?.why ?? []);
      answers.set(server.id, {
        location: missing.length < server.ownDisks.length ? best : undefined,
        missing,
        fault: why[0] && `Ceph does not say who has its disks open: ${why[0]}`,
        isPresent: images.some(exists),
        watchers: findings.flatMap(({ open, by = [] }) => (images.some(({ name }) => name === open) ? by : [])),
      });
    }
  }
  return answers;
}

/** Finds the servers' disks in an instances' directory that other nodes share with the dead host. */
export async function askSharers(site: Hypervisors, host: Host, servers: Server[]): Promise<Sharing> {
  const sharing: Sharing = { sharers: new Map(servers.map(({ id }) => [id, new Set()])), unasked: [] };
  const inFiles = ["local", "raw"].includes(site.deployed.disksOf(host.machine.pool).type);
  const alike = inFiles && servers.length > 0 ? site.machines.filter(keepsDisksAs(site, host.machine.pool)) : [];
  const others = alike.filter((machine) => machine !== host.machine && !isSwitchedOff(machine.object));
  const question = { host: host.name, images: [], folders: servers.map(({ id }) => id) };
  await mapAtOnce(nodesAskedAtOnce, others, async (machine) => {
    const findings = await askNode(site, machine, question).catch(() => undefined);
    if (!findings) sharing.unasked.push(machine);
    for (const { shared = "" } of findings ?? []) sharing.sharers.get(shared)?.add(machine);
  });
  return sharing;
}

/** Other servers have a multi-attach volume open, and rightly so. */
async function volumeImages({ cloud }: Site, { volumes }: Server): Promise<Image[]> {
  const images: Image[] = [];
  for (const id of volumes) {
    const volume = await cloud.cinder.volume(id).catch(() => undefined);
    if (!volume?.multiattach) images.push({ name: `volume-${id}` });
  }
  return images;
}

async function askAnyNode(site: Hypervisors, host: Host, images: Image[]): Promise<Finding[]> {
  const isAlike = keepsDisksAs(site, host.machine.pool);
  const rank = (machine: Machine): number => 2 * Number(hasReadyNova(machine)) + Number(isAlike(machine));
  // Kubernetes may not have missed the dead host yet.
  const live = site.machines.filter((machine) => machine !== host.machine && isReady(machine.object));
  const nodes = live.sort((a, b) => rank(b) - rank(a));
  let fault = "no other node is ready";
  let partial: Finding[] | undefined;
  for (const machine of nodes.slice(0, mostNodesAsked)) {
    try {
      const findings = await askNode(site, machine, { host: host.name, images, folders: [] });
      // The fault may be this node's own.
      if (!findings.some(({ unknown }) => unknown)) return findings;
      partial = findings;
    } catch (error) {
      site.signal.throwIfAborted();
      fault = (error as Error).message;
    }
  }
  if (partial) return partial;
  throw new Error(`Ceph cannot be asked who has its disks open: ${fault}`);
}

async function askNode(
  site: Site,
  machine: Machine,
  question: { host: string; images: Image[]; folders: string[] },
): Promise<Finding[]> {
  const command = sentScript("storage.py", JSON.stringify(question));
  const output = await ask(site, machine, { role: "compute", command, seconds: briefSeconds }).catch(
    (error: unknown) => {
      throw new Error(`node ${machine.node} gives no answer about disks: ${(error as Error).message}`, {
        cause: error,
      });
    },
  );
  return jsonLines(output);
}

/** When it was last looked at, which may have been while the pod was being replaced. */
const hasReadyNova = (machine: Machine): boolean => isReady(podOf(machine, "compute")?.pod ?? {});
