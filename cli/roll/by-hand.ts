// The rollout of `pulumi up`, on the nodes that an operator chooses, with a drain before each and a count after.
import { servesGuests } from "../../lib/daemon";
import { UnreadableInput } from "../../lib/input";
import type { Cloud } from "../../lib/openstack/cloud";
import type { Visit } from "../../lib/rollout/batches";
import type { Member } from "../../lib/rollout/fleet";
import type { Rollout } from "../../lib/rollout/plan";
import { carryOut } from "../../lib/rollout/rollout";
import { reasonToSpare, visit } from "../../lib/rollout/visit";
import { type Outcome, type Visitor, watchUntil } from "../../lib/rollout/visitor";
import { didYouMean } from "../../lib/suggest";
import { type Drain, halfDrained, whileDrained } from "./drain";
import { witnessOn } from "./guests";

export interface Choice {
  pools?: string[];
  nodes?: string[];
  /** With it, each node is drained through this cloud's API before its restart. */
  cloud?: Cloud;
  /** Restarts current pods too. */
  force?: boolean;
  dryRun?: boolean;
}

export interface Step {
  /** Its place in the order. */
  step: number;
  node: string;
  drain: boolean;
  restart: string[];
  done: boolean;
  /** Why the node was skipped. */
  skipped?: string;
}

export interface Summary {
  steps: Step[];
  error?: string;
}

export async function rollByHand(rollout: Rollout, choice: Choice): Promise<Summary> {
  const { cloud, nodes = [], force = false, dryRun } = choice;
  const steps = new Map<Visit, Step>();
  try {
    const insisted = new Set(cloud ? [...nodes, ...(await halfDrained(cloud))] : []);
    const isDrained = (member: Member): boolean =>
      cloud !== undefined && servesGuests(member) && (member.outdated || insisted.has(member.node));
    const stepFor = ({ node, members }: Visit, step: number): Step => {
      const restart = members.filter(({ outdated }) => outdated).map(({ app }) => app);
      return { step, node, drain: members.some(isDrained), restart, done: false };
    };

    const toCome = (): string[] => [...steps.values()].flatMap(({ node, drain, done }) => (drain && !done ? node : []));
    const drain = cloud && { cloud, toCome };

    await carryOut(rollout, {
      dryRun,
      choose: (members) => chosen(members, choice).map((member) => ({ ...member, outdated: member.outdated || force })),
      disturbs: (member) => member.outdated || isDrained(member),
      foresee: (stages) => stages.flat().forEach((one, index) => steps.set(one, stepFor(one, index + 1))),
      attend: (visitor, members) => attend(visitor, members, members.some(isDrained) ? drain : undefined),
      note: (one, outcome) =>
        Object.assign(steps.get(one) ?? {}, {
          done: outcome !== undefined && !outcome.excuse,
          skipped: outcome?.excuse,
        }),
    });
    return { steps: [...steps.values()] };
  } catch (error) {
    if (error instanceof UnreadableInput) throw error;
    return { steps: [...steps.values()], error: (error as Error).message };
  }
}

async function attend(visitor: Visitor, members: Member[], drain?: Drain): Promise<Outcome> {
  const first = members.find(servesGuests);
  if (!first || !(drain ?? members.some(({ outdated }) => outdated))) return visit(visitor, members);
  const spared = await watchUntil(visitor, first, async () => {
    await visitor.lease.confirm();
    return reasonToSpare(visitor.fleet, first);
  });
  if (spared.excuse) return spared;
  const restart = async (): Promise<Outcome> => {
    const witness = witnessOn(visitor, first);
    const outcome = await visit({ ...visitor, witness }, members);
    if (!outcome.excuse) await witness.compare();
    return outcome;
  };
  return drain ? whileDrained(drain, visitor, first, restart) : restart();
}

function chosen(members: Member[], { pools, nodes }: Choice): Member[] {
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
