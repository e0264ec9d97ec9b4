// A hypervisor that has fallen silent: what is on it, and how to get that running elsewhere.
import type { V1Node } from "@kubernetes/client-node";
import { mapAtOnce } from "../../lib/at-once";
import type { Words } from "../../lib/checkup";
import { bmcHost } from "../../lib/hypervisors/fencing/endpoint";
import { isFenced, isOutOfService, outOfService } from "../../lib/hypervisors/fencing/taint";
import { Identities } from "../../lib/hypervisors/identity";
import { machinesAmong } from "../../lib/hypervisors/list";
import { jobStateOf } from "../../lib/hypervisors/roll/job-state";
import type { Site } from "../../lib/hypervisors/site";
import { nameOf } from "../../lib/kube/mirror";
import { isUnreachable } from "../../lib/kube/pods";
import { annotations } from "../../lib/labels";
import type { Cloud } from "../../lib/openstack/cloud";
import type { Member } from "../../lib/rollout/fleet";
import { few } from "../../lib/settings/text";
import type { Examination } from "./node";
import type { Problem } from "./problem";

/** The doctor signs in to OpenStack only for a silent host, and does without it if that fails. */
export interface DoctorSite extends Omit<Site, "cloud"> {
  openCloud: () => Promise<Cloud>;
}

type Servers = { host: string; names: string[] } | { unknown: string };

const hostsAtOnce = 8;
/** For all of them together. The host that died may have been the control plane's too. */
const novaSeconds = 15;

/** Adds to the problem and the row of each silent one among `hypervisors`. */
export async function describeDeadHosts(
  site: DoctorSite,
  hypervisors: Examination[],
  members: Member[],
): Promise<void> {
  const silent = hypervisors.filter(({ node }) => isUnreachable(node));
  if (silent.length === 0) return;
  const nodes = hypervisors.map(({ node }) => node);
  const end = new AbortController();
  const timer = setTimeout(
    () => end.abort(new Error(`nova has given no answer in ${novaSeconds} s`)),
    novaSeconds * 1000,
  );
  const finder = serverFinder({ ...site, signal: AbortSignal.any([site.signal, end.signal]) }, nodes, members);

  await mapAtOnce(hostsAtOnce, silent, async ({ node, row, problems }) => {
    const servers = await finder
      .then((find) => find(nameOf(node)))
      .catch((error: unknown) => ({ unknown: ((end.signal.reason ?? error) as Error).message }));
    if ("host" in servers) Object.assign(row, { host: servers.host, guests: servers.names.length });
    const { advice, next } = wayOn(site, node, "unknown" in servers || servers.names.length > 0);
    for (const problem of problems.filter(({ cause }) => cause === "node-not-ready")) {
      const evidence = [problem.evidence, describe(site, node, servers), ...advice].join("\n");
      Object.assign(problem, { summary: "the hypervisor is silent", evidence, next } satisfies Partial<Problem>);
    }
  }).finally(() => clearTimeout(timer));
}

async function serverFinder(
  { openCloud, ...rest }: DoctorSite,
  nodes: V1Node[],
  members: Member[],
): Promise<(node: string) => Promise<Servers>> {
  const site = { ...rest, cloud: (await openCloud()).within({ signal: rest.signal }) };
  const machines = machinesAmong(site, nodes, members);
  const identities = new Identities(site, machines);
  const { nova, placement } = site.cloud;
  return async (node) => {
    const machine = machines.find((one) => one.node === node);
    if (!machine) return { unknown: "none of the stack's DaemonSets selects it" };
    const { id, name } = await identities.hostOfSilent(machine);
    const names = (await nova.serversOn(name)).map((server) => server.name).sort();
    // nova leaves a slow cell out of a list.
    if (names.length === 0 && (await placement.allocationsOn(id)).size > 0)
      return { unknown: "nova lists none, but Placement has allocations there" };
    return { host: name, names };
  };
}

function describe({ typed }: DoctorSite, node: V1Node, servers: Servers): string {
  const list = `\`${typed("guests", nameOf(node))}\``;
  if ("unknown" in servers)
    return `Its servers are not known (${servers.unknown}). With an administrator's OpenStack credentials, ${list} lists them.`;
  const { host, names } = servers;
  if (names.length === 0) return `nova has no server on ${host}.`;
  // Tenants choose these names.
  const some = few(names.map((name) => JSON.stringify(name)));
  return `nova has ${names.length} ${names.length === 1 ? "server" : "servers"} on ${host}: ${some}. ${list} lists them all.`;
}

function wayOn(site: DoctorSite, node: V1Node, mayHaveServers: boolean): { advice: string[]; next: Words } {
  const name = nameOf(node);
  const look: Words = ["kubectl", "describe", "node", name];
  if (!mayHaveServers) {
    return isFenced(node)
      ? { advice: ["It was fenced. Once it is repaired, switch it on."], next: ["computectl", "resume", name] }
      : { advice: [], next: look };
  }
  const job = jobStateOf(node);
  if (job?.isCordoned) return { advice: [`The job ${job.name} has emptied it, and may be rebooting it.`], next: look };

  const ofWatch = site.deployed.record.watch ? ["The Node's Events say what `computectl watch` does about it."] : [];
  const evacuate = (flag: string, advice: string): { advice: string[]; next: Words } => ({
    advice: [...ofWatch, advice],
    next: ["computectl", "evacuate", name, flag],
  });
  if (isOutOfService(node) && !isFenced(node)) return evacuate("--wait", "Its taint says that its power is off.");
  if (isFenced(node) || hasBmc(site, node))
    return evacuate("--fence", "If it shows no life, this switches it off and starts its servers elsewhere.");
  const taint = site.kubectl("taint", "node", name, `${outOfService}=nodeshutdown:NoExecute`);
  return evacuate(
    "--wait",
    `They may still be running. Switch it off and make sure of that. Only then run \`${taint}\`.`,
  );
}

/** As far as is known without asking it. */
function hasBmc({ deployed: { record } }: DoctorSite, node: V1Node): boolean {
  if (!record.bmc || (record.watch && node.metadata?.annotations?.[annotations.bmcFault])) return false;
  try {
    bmcHost(node, record.bmc);
    return true;
  } catch {
    return false;
  }
}
