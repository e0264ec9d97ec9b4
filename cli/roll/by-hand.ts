// The rollout of `pulumi up`, on the nodes that an operator chooses, with a drain before each and a count after.
import { UnreadableInput } from "../../lib/input";
import type { Nova } from "../../lib/openstack/nova";
import { isDue, servesGuests, type Visit } from "../../lib/rollout/batches";
import type { Member } from "../../lib/rollout/fleet";
import { carryOut, type Rollout, schedule, survey } from "../../lib/rollout/rollout";
import { type Outcome, reasonToSpare, visit, type Visitor } from "../../lib/rollout/visit";
import { within } from "../../lib/rollout/within";
import { didYouMean } from "../../lib/suggest";
import { halfDrained, whileDrained } from "./drain";
import { witnessOn } from "./guests";

export interface Choice {
  pools?: string[];
  nodes?: string[];
  /** Drains through this. */
  nova?: Nova;
  dryRun?: boolean;
}

export interface Step {
  /** Nodes with the same number go together. */
  step: number;
  node: string;
  drain: boolean;
  restart: string[];
  done: boolean;
  /** What about the node had it passed over. */
  skipped?: string;
}

export interface Summary {
  steps: Step[];
  error?: string;
}

export async function rollByHand(rollout: Rollout, choice: Choice): Promise<Summary> {
  const { nova, nodes = [], dryRun } = choice;
  const steps = new Map<Member[], Step>();
  try {
    const { fleet, members } = await survey(rollout);
    const insisted = new Set(nova ? [...nodes, ...(await halfDrained(nova))] : []);
    const isDrained = (member: Member): boolean =>
      nova !== undefined && servesGuests(member) && (member.outdated || insisted.has(member.node));
    const batches = await schedule(
      rollout,
      chosen(members, choice).filter((member) => isDue(member) || isDrained(member)),
    );

    const stepFor = ({ node, members }: Visit, step: number): Step => {
      const restart = members.filter(({ outdated }) => outdated).map(({ app }) => app);
      return { step, node, drain: members.some(isDrained), restart, done: false };
    };
    for (const [index, batch] of batches.entries())
      for (const one of batch) steps.set(one.members, stepFor(one, index + 1));

    const attendAndNote = async (visitor: Visitor, members: Member[]): Promise<Outcome> => {
      const { excuse } = await attend(visitor, members, members.some(isDrained) ? nova : undefined);
      Object.assign(steps.get(members) ?? {}, { done: !excuse, skipped: excuse });
      return { excuse };
    };
    if (!dryRun) await carryOut(rollout, fleet, batches, attendAndNote);
    return { steps: [...steps.values()] };
  } catch (error) {
    if (error instanceof UnreadableInput) throw error;
    return { steps: [...steps.values()], error: (error as Error).message };
  }
}

async function attend(visitor: Visitor, members: Member[], nova?: Nova): Promise<Outcome> {
  const first = members.find(servesGuests);
  if (!first) return visit(visitor, members);
  const { timeoutSeconds } = visitor.settingsFor(first.pool);
  const spared = await within(timeoutSeconds, visitor.report, async () => ({
    excuse: await reasonToSpare(visitor, first),
  }));
  if (spared.excuse) return spared;
  const restart = async (): Promise<Outcome> => {
    const witness = witnessOn(visitor, first);
    const outcome = await visit({ ...visitor, witness }, members);
    if (!outcome.excuse) await witness.compare();
    return outcome;
  };
  return nova ? whileDrained(nova, visitor, first, restart) : restart();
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
