// The rollout of `pulumi up`, on the nodes that an operator chooses, with a drain before each and a count after.
import { servesGuests } from "../../daemon";
import { UnreadableInput } from "../../input";
import type { NodeTask } from "../../rollout/schedule";
import type { Member } from "../../rollout/fleet";
import type { Rollout } from "../../rollout/plan";
import { runRollout } from "../../rollout/rollout";
import { restartPods } from "../../rollout/restart";
import { checkSkip, type NodeContext, type NodeResult, patienceOn } from "../../rollout/node-context";
import { didYouMean } from "../../suggest";
import { until } from "../../wait";
import type { Hypervisors } from "../hypervisors";
import type { Machine } from "../list";
import { Halt } from "../mover";
import type { Result } from "../result";
import { Drainer } from "./drain";
import { guestCheckOn } from "./guests";

export interface RollOptions {
  pools?: string[];
  nodes?: string[];
  /** With it, each node is drained before its restart. */
  site?: Hypervisors;
  /** Restarts current pods too. */
  force?: boolean;
  dryRun?: boolean;
}

/** A node that was drained has the result of that too. */
export interface Step extends Partial<Omit<Result, "error">> {
  /** Its place in the order. */
  step: number;
  node: string;
  drain: boolean;
  restart: string[];
  done: boolean;
  /** Why the node was skipped. */
  skipped?: string;
}

export interface Rolled {
  steps: Step[];
  error?: string;
}

export async function rollByHand(rollout: Rollout, options: RollOptions): Promise<Rolled> {
  const { site, nodes = [], force = false, dryRun } = options;
  const steps = new Map<NodeTask, Step>();
  const drained = new Map<string, Step>();
  const isUnfinished = ({ node, pods }: Machine): boolean =>
    drained.has(node) ? !drained.get(node)?.done : pods.some(({ outdated }) => outdated);
  const noteOn = (node: string) => (result: Result) => Object.assign(drained.get(node) ?? {}, result);
  try {
    const drainer = site && (await Drainer.open(site, isUnfinished));
    const insisted = new Set(drainer ? [...nodes, ...drainer.marked.keys()] : []);
    const isDrained = (member: Member): boolean =>
      drainer !== undefined && servesGuests(member) && (member.outdated || insisted.has(member.node));
    const stepFor = ({ node, members }: NodeTask, step: number): Step => {
      const restart = members.filter(({ outdated }) => outdated).map(({ app }) => app);
      return { step, node, drain: members.some(isDrained), restart, done: false };
    };
    const whileEmpty: Around = async ({ lease, signal }, node, restart) => {
      const confirm = (): Promise<void> =>
        signal.aborted ? Promise.reject(new Halt("the rollout has stopped")) : lease.confirm();
      let outcome: NodeResult = {};
      await drainer?.whileEmpty(
        node,
        { lost: lease.lost, confirm },
        noteOn(node),
        async () => !(outcome = await restart()).skipReason,
      );
      return outcome;
    };

    await runRollout(rollout, {
      dryRun,
      choose: (members) =>
        chosen(members, options).map((member) => ({ ...member, outdated: member.outdated || force })),
      disturbs: (member) => member.outdated || isDrained(member),
      onStages(stages) {
        stages.flat().forEach((one, index) => steps.set(one, stepFor(one, index + 1)));
        for (const step of steps.values()) if (step.drain) drained.set(step.node, step);
      },
      runNode: (context, members) => runNode(context, members, members.some(isDrained) ? whileEmpty : undefined),
      onNodeEnd: (one, outcome) =>
        Object.assign(steps.get(one) ?? {}, {
          done: outcome !== undefined && !outcome.skipReason,
          skipped: outcome?.skipReason,
        }),
    });
    for (const node of dryRun ? drained.keys() : []) {
      await drainer?.foresee(node, noteOn(node)).catch((error: unknown) => {
        throw new Error(`The rollout would stop at node ${node}: ${(error as Error).message}`);
      });
    }
    return { steps: [...steps.values()] };
  } catch (error) {
    if (error instanceof UnreadableInput) throw error;
    return { steps: [...steps.values()], error: (error as Error).message };
  }
}

type Around = (context: NodeContext, node: string, restart: () => Promise<NodeResult>) => Promise<NodeResult>;

async function runNode(context: NodeContext, members: Member[], drain?: Around): Promise<NodeResult> {
  const first = members.find(servesGuests);
  if (!first || !(drain ?? members.some(({ outdated }) => outdated))) return restartPods(context, members);
  const skip = await until(patienceOn(context, first), async () => {
    await context.lease.confirm();
    return checkSkip(context.fleet, first);
  });
  if (skip.skipReason) return skip;
  const restart = async (): Promise<NodeResult> => {
    const guestCheck = guestCheckOn(context, first);
    const outcome = await restartPods({ ...context, guestCheck }, members);
    if (!outcome.skipReason) await guestCheck.compare();
    return outcome;
  };
  return drain ? drain(context, first.node, restart) : restart();
}

function chosen(members: Member[], { pools, nodes }: RollOptions): Member[] {
  refuseUnknown(
    "--pool",
    pools,
    members.flatMap(({ pool }) => pool ?? []),
  );
  refuseUnknown(
    "--node",
    nodes,
    members.map(({ node }) => node),
  );
  if (!pools && !nodes) return members;
  return members.filter(({ pool = "", node }) => pools?.includes(pool) === true || nodes?.includes(node));
}

function refuseUnknown(flag: string, given: string[] = [], known: string[]): void {
  const unknown = given.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const guess = didYouMean(unknown, [...new Set(known)]);
  const fix = guess ? `did you mean "${guess}"?` : "`computectl doctor` lists those that have";
  throw new UnreadableInput(`${flag}: "${unknown}" has no pod of this stack; ${fix}`);
}
