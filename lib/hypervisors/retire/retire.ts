import type { V1DaemonSet, V1PodSpec } from "@kubernetes/client-node";
import { isRefusal } from "../../http/refusal";
import { UnreadableInput } from "../../input";
import { labels } from "../../labels";
import { marks } from "../../marks";
import { defaultPool } from "../../settings/pools";
import { type Patience, until } from "../../wait";
import type { Site } from "../site";
import type { Hypervisors } from "../hypervisors";
import { appOf, podsOn, servingDaemonSets } from "../list";
import { messageOf } from "../result";
import { disable } from "../service";
import { obstaclesTo, retiringMark, type Subject, subjectOf } from "./subject";
import { wipe } from "./wipe";

export interface Retired {
  node: string;
  /** Nothing is left of it in nova, or would be after a run that is not dry. */
  retired: boolean;
  /** The same for our keys on the node. */
  wiped: boolean;
  /** What keeps it from being retired. */
  obstacles: string[];
  /** The label that makes it join again. */
  label?: string;
  /** For a node that cannot be wiped, the Secrets of which it had keys. */
  rotate?: string[];
  /** Why the work broke off. */
  error?: string;
}

export async function retireNode(
  site: Hypervisors,
  { node, dryRun = false }: { node: string; dryRun?: boolean },
): Promise<Retired> {
  const summary: Retired = { node, retired: false, wiped: false, obstacles: [] };
  try {
    await retire(
      site,
      await subjectOf(site, node),
      dryRun,
      (message) => site.report(`node ${node}: ${message}`),
      summary,
    );
    return summary;
  } catch (error) {
    if (error instanceof UnreadableInput) throw error;
    return { ...summary, error: messageOf(site, error) };
  }
}

async function retire(
  site: Hypervisors,
  subject: Subject,
  dryRun: boolean,
  report: Patience["report"],
  summary: Retired,
): Promise<void> {
  const { client, cloud, deployed } = site;
  const { object, id, service, isAlive } = subject;
  const { node } = subject.machine;
  const pool = object?.metadata?.labels?.[deployed.record.nodes.poolLabel] ?? defaultPool;
  const patience = { seconds: deployed.rolloutOf(pool).timeoutSeconds, report, signal: site.signal };
  const [label, value] = labelToRemove(deployed.record.nodes.selector);
  const isFree = async (): Promise<boolean> => (summary.obstacles = await obstaclesTo(site, subject)).length === 0;

  if (!(await isFree())) return;
  summary.label = `${label}=${value}`;
  // Without its Node, nothing says which pool it was in.
  if (!isAlive) summary.rotate = secretsOf(daemonSetsOf(site, object && pool));
  if (dryRun) return void Object.assign(summary, { retired: true, wiped: isAlive });

  // As a drain does, so that `resume` can undo it.
  if (service) report(await disable(cloud.nova, service.host, `${marks.drain}to be retired`));
  if (!(await isFree())) return;
  if (object) {
    report(`taking the label ${label} off`);
    await client.patchNode(node, { labels: { [label]: null }, annotations: { [retiringMark]: id } });
  }
  // A nova-compute that runs would make its records again.
  if (isAlive)
    await until(patience, async () => ((await podsOn(site, node)).length > 0 ? "its pods are stopping" : {}));

  report("deleting its service and its provider");
  if (service) await cloud.nova.deleteService(service);
  await deleteProvider(site, id, report);
  summary.retired = true;
  if (!isAlive) return;

  await wipe(client, node, id, libvirtOf(site, pool), patience);
  await client.patchNode(node, { annotations: { [retiringMark]: null } });
  summary.wiped = true;
}

/** One is enough, and the others may well select other pods too. Kubernetes' own would only come back. */
export function labelToRemove(selector: Record<string, string>): [key: string, value: string] {
  const rank = ([key]: [string, string]): number =>
    key === "openstack-compute-node" ? 0 : key === labels.owner ? 2 : 1;
  const removable = Object.entries(selector).filter(([key]) => !/^((beta|node|topology)\.)?kubernetes\.io\//.test(key));
  const [first] = removable.sort((a, b) => rank(a) - rank(b));
  if (!first) throw new Error("nodes.selector has only Kubernetes' own labels, so no node can leave; add one of yours");
  return first;
}

/** nova deletes it with the service, and says nothing if it cannot. */
async function deleteProvider({ cloud }: Site, id: string, report: Patience["report"]): Promise<void> {
  await cloud.placement.deleteProvider(id).catch((error: unknown) => {
    const { message } = error as Error;
    if (isRefusal(error, 403)) {
      report(`its provider was not checked: ${message}`);
      return;
    }
    const fix = `run \`openstack resource provider allocation unset --provider ${id} CONSUMER\` for each that \`openstack resource provider show --allocations ${id}\` lists, and then this command again`;
    throw new Error(`Placement keeps its provider, so no host of that name can join (${message}); ${fix}`);
  });
}

/** Those that serve guests in a pool, or in all if there is no such pool. */
function daemonSetsOf(site: Site, pool?: string): V1DaemonSet[] {
  const all = servingDaemonSets(site);
  const own = all.filter(({ metadata }) => metadata?.labels?.[labels.pool] === pool);
  return own.length > 0 ? own : all;
}

function libvirtOf(site: Site, pool: string): V1PodSpec {
  const keeper = site.deployed.daemons.find(({ role }) => role === "virtualization");
  const spec = daemonSetsOf(site, pool).find((set) => appOf(set) === keeper?.app)?.spec?.template.spec;
  if (!spec) throw new Error("it is not wiped, since the stack has no libvirt image deployed to do that with");
  return spec;
}

function secretsOf(daemonSets: V1DaemonSet[]): string[] {
  const names = daemonSets.flatMap(({ spec }) => {
    const { volumes = [], containers = [] } = spec?.template.spec ?? {};
    return [
      ...volumes.map(({ secret }) => secret?.secretName),
      ...volumes.flatMap(({ projected }) => projected?.sources ?? []).map(({ secret }) => secret?.name),
      ...containers.flatMap(({ env = [] }) => env).map(({ valueFrom }) => valueFrom?.secretKeyRef?.name),
    ];
  });
  return [...new Set(names.filter((name) => name !== undefined))].sort();
}
