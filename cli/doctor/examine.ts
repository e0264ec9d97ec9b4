import { Readable } from "node:stream";
import type { V1Node } from "@kubernetes/client-node";
import { checkupsOf } from "../../components/compute-stack/offline";
import type { Checkup } from "../../lib/checkup";
import { groups } from "../../lib/groups";
import { isReady } from "../../lib/kube/pods";
import { labels } from "../../lib/labels";
import { readFleet, unsettled } from "../../lib/rollout/fleet";
import { byName } from "../../lib/settings/text";
import { askedBmcFaults, notedBmcFaults } from "./bmcs";
import { describeDeadHosts, type DoctorSite } from "./dead-hosts";
import { Heartbeats } from "./heartbeats";
import { type Examination, examineNode, type Row } from "./node";
import { strandedGuests } from "./option-roms";
import { notChecked, type Problem } from "./problem";
import { watchProblems } from "./watch";

export interface Diagnosis<Next = Problem["next"]> {
  nodes: Row[];
  problems: Problem<Next>[];
}

const nodesAtOnce = 32;

const nothingRuns: Problem = {
  cause: "no-pod",
  summary: "no node runs any of the stack's daemons",
  evidence: "none has the labels of nodes.selector or keepalived.nodeSelector",
  next: ["kubectl", "get", "nodes", "--show-labels"],
};

/** Five lists and the metadata of each referenced object, however large the fleet is; then a few questions to each node. */
export async function examine(
  site: Omit<DoctorSite, "fleet">,
  progress?: (status: string) => void,
): Promise<Diagnosis> {
  const { client, deployed } = site;
  const [nodes, fleet, events] = await Promise.all([
    client.nodes(),
    readFleet(client, deployed.daemons),
    client.warnings(),
  ]);
  if (!fleet) throw new Error(unsettled);
  const members = new Map(groups(await fleet.members(), ({ node }) => node).map((own) => [own[0].node, own]));
  const warnings = new Map(events.map(({ involvedObject, message }) => [involvedObject.uid ?? "", message ?? ""]));
  const [checkups, heartbeats] = [checkupsOf(deployed.record), new Heartbeats(client)];
  const context = { client, deployed, checkups, heartbeats, daemonSets: fleet.daemonSets, warnings };

  let done = 0;
  const examineOne = async (node: V1Node): Promise<Examination> => {
    const examination = await examineNode(context, node, members.get(node.metadata?.name ?? "") ?? []);
    progress?.(`examined ${++done} of ${nodes.length} nodes`);
    return examination;
  };
  const all = (await Readable.from(nodes).map(examineOne, { concurrency: nodesAtOnce }).toArray()) as Examination[];
  const ours = all.filter(({ row }) => Object.keys(row.daemons).length > 0).sort((a, b) => byPool(a.row, b.row));
  if (ours.length === 0) return { nodes: [], problems: [nothingRuns] };

  if (heartbeats.failure) site.report(`a node that has just died may be shown as ready: ${heartbeats.failure}`);

  const names = nodes.map(({ metadata }) => metadata?.name ?? "");
  const hypervisors = ours.filter(({ row }) => row.pool !== undefined);
  const live = hypervisors.map(({ node }) => node).filter(isReady);
  const reachable = ours.flatMap(({ node, row }) => (isReady(node) ? (members.get(row.name) ?? []) : []));
  const unattended = async (): Promise<Problem[]> => {
    const { watch, bmc } = deployed.record;
    const ofWatch = watch ? await watchProblems(client, heartbeats) : [];
    if (!bmc) return ofWatch;
    // Only a leader keeps its notes up to date.
    if (watch && ofWatch.length === 0) return notedBmcFaults(site, live);
    return [...ofWatch, ...(await askedBmcFaults(site, live, nodes, progress))];
  };
  const [across] = await Promise.all([
    Promise.all([...checkups.map((one) => compare(one, names)), strandedGuests(client, reachable), unattended()]),
    describeDeadHosts({ ...site, fleet }, hypervisors, reachable),
  ]);
  return {
    nodes: ours.map(({ row }) => row),
    problems: [...across.flat(), ...ours.flatMap(({ problems }) => problems)],
  };
}

async function compare(checkup: Checkup, nodes: string[]): Promise<Problem[]> {
  try {
    return await checkup.compare(nodes);
  } catch (error) {
    return [notChecked(error, ["kubectl", "get", "pods", "-l", `${labels.app}=${checkup.daemon.app}`])];
  }
}

function byPool(a: Row, b: Row): number {
  return byName(a.pool ?? "", b.pool ?? "") || byName(a.name, b.name);
}
