// What `--drain` adds to a rollout.
import { isGateway, servesGuests } from "../../daemon";
import { UnreadableInput } from "../../input";
import type { Member } from "../../rollout/fleet";
import type { LiveFleet } from "../../rollout/live-fleet";
import { limitNames, noLocks } from "../../rollout/locks";
import type { NodeResult } from "../../rollout/node-context";
import type { Rollout } from "../../rollout/plan";
import type { RolloutOptions } from "../../rollout/rollout";
import { Budget, type NodeTask } from "../../rollout/schedule";
import { Chooser } from "../destinations";
import type { Hypervisors } from "../hypervisors";
import { chooseMachines, type Machine } from "../list";
import type { Entry } from "../result";
import { findMaterials } from "../verify/materials";
import { absenteesOf } from "./absentees";
import { Admission } from "./admission";
import { Backlog } from "./backlog";
import { requireNoneBehind } from "./behind";
import { type Choice, chosenNodes } from "./choice";
import { drainAndRestore } from "./drainer";
import { restartInPlace } from "./guests";
import { isSetAside, likelyServiceOf, runsGateway } from "./objections";
import { rehearse } from "./rehearsal";
import type { DrainingOptions, Run } from "./run";

export interface Draining extends RolloutOptions {
  drains: (task: NodeTask) => boolean;
  /** The chosen hypervisors, by whether the run has to drain them. The `absent` are due, and are waited for. */
  hosts: () => { due: string[]; others: string[]; absent: string[] };
  /** Fails if the run has missed its purpose, but for the nodes that are known to be unfinished. */
  confirm: (guests: Entry[], unfinished: string[]) => Promise<void>;
}

interface Listener {
  note: Run["note"];
  /** For a dry run: a host would start, or be skipped. */
  onTurn: (task: NodeTask, result: NodeResult) => void;
}

const jobLease = {
  name: "compute-job",
  rule: "Only one job runs at a time: try again when that has ended. In an emergency, --take-over stops it.",
};

export async function draining(
  rollout: Rollout,
  site: Hypervisors,
  options: DrainingOptions & Choice & { force?: boolean; dryRun?: boolean },
  { note, onTurn }: Listener,
): Promise<Draining> {
  const { job, behind, guestsAtOnce, verify, force = false, dryRun } = options;
  let [locks, fleet]: [typeof noLocks, LiveFleet?] = [noLocks];
  let due = new Set<string>();

  // So that a guest moves once.
  const isLastResort = ({ node, pods }: Machine): boolean =>
    admission.atWork.has(node) ||
    locks.others().includes(node) ||
    (!admission.done.has(node) && ((due.has(node) && !behind) || (!job && pods.some(({ outdated }) => outdated))));
  const chooser = new Chooser(site, { guestsAtOnce, isLastResort });
  if (verify) await findMaterials(site.cloud, verify);
  await chooser.table.refresh();
  const admission: Admission = new Admission(
    site,
    chooser,
    { ...options, goesDown: job !== undefined, isPartial: behind === true },
    () => locks,
  );

  const novaZoneOf = (node: string): string => admission.likelyHostOn(node)?.zone ?? "";
  const isChosen = await chosenNodes(rollout, options, { machines: site.machines, novaZoneOf });
  const chosen = site.machines.filter(isChosen);
  // A node that only runs keepalived would pass for done.
  if (job) chooseMachines(site.machines, options.nodes ?? []);
  if (job && chosen.length === 0)
    throw new UnreadableInput("the flags choose no hypervisor of this stack; `computectl status` shows those it has");
  const backlog = await Backlog.read(site, options, chosen);
  const run: Run = { site, options, chooser, backlog, admission, note };
  const nodes = chosen.map(({ node }) => node);
  const absentees = job && absenteesOf(run, job, nodes);

  const isDrained = (member: Member): boolean => servesGuests(member) && (member.outdated || due.has(member.node));
  const drains = ({ members }: NodeTask): boolean => members.some(isDrained);
  return {
    needs: job && { scope: jobLease, rights: [{ verb: "patch", resource: "nodes", isClusterWide: true }] },
    absentees,
    zoneOf: rollout.zoneLabel ? undefined : novaZoneOf,
    choose(members, live) {
      fleet = live;
      due = new Set(nodes.filter((node) => backlog.isDue(node, live.node(node))));
      // A job is about its own hosts, and guests that are behind need no restart.
      const mayRestart = (member: Member): boolean => (job ? due.has(member.node) && !isGateway(member) : !behind);
      const own = members
        .filter(isChosen)
        .map((one) => ({ ...one, outdated: (one.outdated || force) && mayRestart(one) }));
      for (const { node } of own.filter(isDrained)) due.add(node);
      return own;
    },
    disturbs: (member) => member.outdated || isDrained(member),
    isHalfDone: (node) => backlog.isHalfDone(node, fleet?.node(node)),
    async onStages(stages, given) {
      ({ locks } = given);
      const drained = stages.map((stage) => stage.filter(drains));
      await admission.countGuests(drained.flat().map(({ node }) => node));
      if (!dryRun) return;
      const budget = new Budget(rollout, given.fleet, "hypervisors", { members: given.members, tasks: stages.flat() });
      await rehearse(run, { fleet: given.fleet, stages: drained, budget, onTurn });
    },
    pick: (waiting) => admission.pick(waiting),
    limitsOf: ({ node }) => (job && fleet && runsGateway(fleet, node) ? { [limitNames.gateways]: 1 } : {}),
    async runNode(context, members) {
      const first = members.find(isDrained);
      return first ? drainAndRestore(run, context, { members, first }) : restartInPlace(context, members);
    },
    isSetAside: async (node) => isSetAside(await likelyServiceOf(run, node)),
    onNodeEnd: ({ node }, result) => admission.end(node, result !== undefined && !result.skipReason),
    drains,
    hosts: () => ({
      due: [...due],
      others: nodes.filter((node) => !due.has(node)),
      absent: (fleet && absentees?.among(fleet)) ?? [],
    }),
    async confirm(guests, unfinished) {
      const finished = chosen.filter(({ node }) => !unfinished.includes(node));
      if (behind) await requireNoneBehind(site, finished, guests);
    },
  };
}
