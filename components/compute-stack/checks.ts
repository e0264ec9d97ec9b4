import * as pulumi from "@pulumi/pulumi";
import { openReader } from "../../lib/kube/reader";
import type { Finding } from "./finding";
import { hardStops } from "./hard-stops";
import { type Facts, factsOf } from "./hard-stops/facts";
import type { Plan } from "./plan";
import { preflight } from "./preflight";

/** The Stash's input. A program cannot read what it last applied, but a hook is told, whenever that differs. */
interface Memory {
  facts: Record<string, unknown>;
  /** Here so that setting one is a difference. */
  allowChangeFrom: Facts;
  /** Likewise. It is never stored, because the hook then refuses. */
  preflightFailed?: true;
}

/**
 * Runs the preflight and the hard stops. What has the result as its `dependsOn` changes only if both pass.
 */
export async function checked(
  parent: pulumi.ComponentResource,
  name: string,
  plan: Plan,
): Promise<pulumi.Input<pulumi.Resource>[]> {
  const { findings, clusterId, inherited } = await preflight(plan, openReader);
  const { allowChangeFrom } = plan.settings;
  const show = async (list: Finding[]): Promise<void> => {
    for (const { severity, message } of list)
      await pulumi.log[severity === "error" ? "error" : "warn"](message, parent);
  };
  const refusal = Object.assign(new pulumi.RunError("nothing in the cluster was changed"), { stack: undefined });
  let refused = false;
  const judge = async (applied: Memory["facts"], wanted: Memory["facts"]): Promise<void> => {
    const stops = hardStops(asText(applied), asText(wanted), allowChangeFrom);
    await show(stops);
    refused = [...findings, ...stops].some(isError);
    if (refused) throw refusal;
  };
  await show(findings);

  // One by one, so that a UUID that is not known yet hides no other fact. A secret one would hide all from the hook.
  const entries = Object.entries({ ...factsOf(plan), ...(clusterId && { cluster: clusterId }) });
  const facts = Object.fromEntries(entries.map(([fact, value]) => [fact, pulumi.unsecret(pulumi.output(value))]));
  const hook = new pulumi.ResourceHook(
    name,
    ({ oldInputs, newInputs }) =>
      judge((oldInputs?.input as Memory | undefined)?.facts ?? inherited, (newInputs?.input as Memory).facts),
    { onDryRun: true },
  );
  const input: Memory = { facts, allowChangeFrom, preflightFailed: findings.some(isError) || undefined };
  const stash = new pulumi.Stash(
    name,
    { input },
    {
      parent,
      // `destroy --exclude-protected` leaves the guests running, so it must leave this too.
      protect: true,
      hooks: { beforeCreate: [hook], beforeUpdate: [hook] },
      ignoreChanges: clusterId ? [] : ["input.facts.cluster"],
    },
  );
  const confirmed = stash.urn.apply(() => {
    // Under `--continue-on-error` the engine would go on, and delete what the program no longer declares.
    if (refused) throw refusal;
    // Under `--target` it passes over the Stash and its hook, and gives back what the Stash holds.
    return pulumi.all([stash.input as pulumi.Output<Memory | undefined>, facts]).apply(async ([held, wanted]) => {
      await judge(held?.facts ?? inherited, wanted);
      return stash;
    });
  });
  return [stash, confirmed];
}

function isError({ severity }: Finding): boolean {
  return severity === "error";
}

function asText(facts: Memory["facts"]): Facts {
  const spelt = (value: unknown): string => (typeof value === "string" ? value : "a new one");
  return Object.fromEntries(Object.entries(facts).map(([name, value]) => [name, spelt(value)]));
}
