// How each hypervisor stands, by Kubernetes, nova, Placement and its own pods. Null means "not known".
import { mapAtOnce } from "../../at-once";
import { isReady } from "../../kube/pods";
import type { Hypervisor, Service } from "../../openstack/nova";
import { disabledTrait, type Provider } from "../../openstack/placement";
import { readLocks } from "../../rollout/locks";
import { defaultPool } from "../../settings/pools";
import type { Hypervisors } from "../hypervisors";
import { appOf, isReporting, type Machine } from "../list";
import { nodesAskedAtOnce } from "../pods";
import { askLibvirtPod, askNovaPod } from "./questions";

/** A host is `ready` if it has none of the next five. It may have any of the last two besides. */
export const states = ["ready", "not-ready", "cordoned", "disabled", "held", "unknown", "outdated", "locked"] as const;

export type State = (typeof states)[number];

export interface HostStatus {
  node: string;
  /** nova's name for it. */
  host: string | null;
  pool: string;
  zone: string | null;
  states: { state: State; why?: string }[];
  resources: Pick<Provider, "capacity" | "free"> | null;
  /** `qemu` has one for each running guest. */
  versions: { kernel: string | null; libvirt: string | null; nova: string | null; qemu: (string | null)[] | null };
}

/** A question that got no answer. */
export interface Gap {
  node?: string;
  message: string;
}

/** What is read once for the whole fleet. */
interface Lists {
  hypervisors?: Map<string, Hypervisor>;
  services?: Map<string, Service>;
  providers?: Map<string, Provider>;
  /** Who works on each node. */
  locks?: Map<string, string>;
}

/** Notes a failure, and gives nothing for it. */
type Attempt = <T>(what: string, answer: Promise<T>) => Promise<T | undefined>;

export async function readHosts(
  site: Hypervisors,
  progress: (status: string) => void,
): Promise<{ nodes: HostStatus[]; problems: Gap[]; knowsLocks: boolean }> {
  const problems: Gap[] = [];
  const attemptOn =
    (node?: string): Attempt =>
    (what, answer) =>
      answer.catch((error: unknown) => {
        problems.push({ node, message: `${what}: ${(error as Error).message}` });
        return undefined;
      });
  const lists = await readLists(site, attemptOn());
  let done = 0;
  const nodes = await mapAtOnce(nodesAskedAtOnce, site.machines, async (machine) => {
    site.signal.throwIfAborted();
    const status = await readHost(site, machine, lists, attemptOn(machine.node));
    progress(`asked ${++done} of ${site.machines.length} nodes`);
    return status;
  });
  site.signal.throwIfAborted();
  return { nodes, problems, knowsLocks: lists.locks !== undefined };
}

async function readLists({ client, cloud, identities }: Hypervisors, attempt: Attempt): Promise<Lists> {
  const [hypervisors, services, providers, locks] = await Promise.all([
    attempt("nova's hypervisors", identities.hypervisors()),
    attempt("nova's services", cloud.nova.services()),
    attempt("Placement", cloud.placement.providers()),
    attempt("the nodes' locks", readLocks(client)),
  ]);
  return {
    hypervisors: hypervisors && new Map(hypervisors.map((one) => [one.id, one])),
    services: services && new Map(services.map((one) => [one.host, one])),
    providers,
    locks: locks && new Map(locks.map(({ node, holder, command }) => [node, `${holder} runs \`${command}\``])),
  };
}

async function readHost(site: Hypervisors, machine: Machine, lists: Lists, attempt: Attempt): Promise<HostStatus> {
  const { node, object, pool = defaultPool } = machine;
  const [nova, libvirt] = await Promise.all([
    attempt("nova's pod", askNovaPod(site, machine)),
    attempt("libvirt's pod", askLibvirtPod(site, machine)),
  ]);
  const hypervisor = await attempt("its host in nova", hypervisorOf(site, machine, lists, nova?.id));
  const [service, provider] = hypervisor
    ? await Promise.all([
        attempt("its service in nova", serviceOf(hypervisor, lists)),
        attempt("its resources", providerOf(site, hypervisor, lists)),
      ])
    : [];

  const { zoneLabel } = site.deployed.record.nodes;
  const kernel = isReporting(object) ? object.status?.nodeInfo?.kernelVersion : undefined;
  const hindrances = hindrancesOf(machine, service, provider, nova?.holds);
  const worker = lists.locks?.get(node);
  return {
    node,
    host: hypervisor?.host ?? null,
    pool,
    zone: (zoneLabel ? object.metadata?.labels?.[zoneLabel] : service?.zone) ?? null,
    states: [
      ...(hindrances.length > 0 ? hindrances : [{ state: "ready" as const }]),
      ...(machine.pods.some(({ outdated }) => outdated) ? [{ state: "outdated" as const }] : []),
      ...(worker ? [{ state: "locked" as const, why: worker }] : []),
    ],
    resources: provider ? { capacity: provider.capacity, free: provider.free } : null,
    versions: {
      kernel: kernel ?? null,
      libvirt: libvirt?.version ?? null,
      nova: nova?.version ?? null,
      qemu: libvirt?.qemu ?? null,
    },
  };
}

/** Nothing is changed on the strength of it, so a silent node's name will do. */
async function hypervisorOf(
  { identities }: Hypervisors,
  { node, object }: Machine,
  { hypervisors }: Lists,
  id?: string | null,
): Promise<Hypervisor | undefined> {
  if (!hypervisors) return undefined;
  const found = id ? hypervisors.get(id) : await identities.hypervisorOfSilent(node, object);
  if (!found) throw new Error("nova knows none; is it in a cell, and are the credentials for this cloud?");
  return found;
}

function serviceOf({ host }: Hypervisor, { services }: Lists): Promise<Service | undefined> {
  const isMissing = services && !services.has(host);
  return isMissing ? Promise.reject(new Error("its cell may be down")) : Promise.resolve(services?.get(host));
}

/** The list leaves out a host whose memory is full. */
async function providerOf({ cloud }: Hypervisors, { id }: Hypervisor, lists: Lists): Promise<Provider | undefined> {
  return lists.providers && (lists.providers.get(id) ?? (await cloud.placement.provider(id)));
}

function hindrancesOf(
  machine: Machine,
  service: Service | undefined,
  provider: Provider | undefined,
  holds: string[] = [],
): HostStatus["states"] {
  const found: HostStatus["states"] = [];
  const why = whyNotReady(machine, service);
  const isCordoned = machine.object.spec?.unschedulable;
  if (why) found.push({ state: "not-ready", why });
  if (isCordoned) found.push({ state: "cordoned" });
  if (service?.disabled) found.push({ state: "disabled", why: service.reason ?? undefined });

  // A cordon and a disabled service set the same trait.
  const own = holds.filter((hold) => hold !== "cordon");
  const isExplained = own.length === 0 && (isCordoned === true || service?.disabled !== false);
  if (provider?.traits.includes(disabledTrait) && !isExplained)
    found.push({ state: "held", why: own.join(", ") || undefined });
  if (!service || !provider) found.push({ state: "unknown" });
  return found;
}

function whyNotReady({ object, daemonSets, pods }: Machine, service?: Service): string | undefined {
  if (!isReady(object)) return "the node";
  const unready = daemonSets.map(appOf).filter((app) => !pods.some((one) => one.app === app && isReady(one.pod)));
  if (unready.length > 0) return unready.join(", ");
  if (service?.forcedDown) return "it is forced down in nova";
  return service?.up === false ? "nova lists it as down" : undefined;
}
