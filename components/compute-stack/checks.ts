import * as pulumi from "@pulumi/pulumi";
import { connect } from "../../lib/kube/client";
import { openReader } from "../../lib/kube/reader";
import { isRefusal } from "../../lib/http/refusal";
import type { LiveCluster } from "../../lib/kube/schema";
import { earlySteps, type Update } from "./ca-rotation";
import { failure, type Failures } from "./failures";
import { error, type Finding, isError, notChecked } from "./finding";
import { hardStops } from "./hard-stops";
import { deployedFacts } from "./hard-stops/deployed";
import { factsOf } from "./hard-stops/facts";
import { type Facts, notKnown } from "./hard-stops/memory";
import { recall } from "./hard-stops/recall";
import type { Plan } from "./plan";
import { type Preflight, preflight } from "./preflight";

/** The Stash's input. A program cannot read what it last applied, but a hook is told, whenever that differs. */
interface Memory {
  facts: Record<string, unknown>;
  /** Included so that setting an override changes the Stash, and so runs its hook. */
  allowChangeFrom: Facts;
  /** Likewise. It is never stored, because the hook then refuses. */
  preflightFailed?: true;
}

interface Surroundings {
  /** Settles after the stack's dependencies. Absent where no cluster is to be read. */
  cluster?: Promise<LiveCluster | undefined>;
  /** What was found before the preflight. */
  objections: Promise<Finding[]>;
  dependsOn: pulumi.ResourceOptions["dependsOn"];
}

/** Runs the preflight and the hard stops, and gives what to put in `dependsOn` to wait until both have passed. */
export async function checked(
  failures: Failures,
  name: string,
  plan: Plan,
  surroundings: Surroundings,
): Promise<pulumi.Input<pulumi.Resource>[]> {
  const { findings: found, clusterId, inherited, nodeLabels } = await inspect(plan, surroundings);
  const findings = [...(await surroundings.objections), ...found];
  const { parent } = failures;
  const { allowChangeFrom } = plan.settings;
  const show = async (list: Finding[]): Promise<void> => {
    for (const { severity, message } of list)
      await pulumi.log[severity === "error" ? "error" : "warn"](message, parent);
  };
  const refusal = failure("nothing in the cluster was changed");
  let refused = false;
  const judge = async (held: Memory["facts"] | undefined, next: Memory["facts"]): Promise<void> => {
    const [wanted, verdicts] = [asText(next), [] as Finding[]];
    const applied = await recall({ held: held && asText(held), inherited, wanted }, async () => {
      // The preflight has said so if the cluster cannot be reached.
      const cluster = clusterId || "owner" in inherited ? await surroundings.cluster : undefined;
      try {
        return cluster ? await deployedFacts(await openReader(cluster), plan.settings.namespace) : {};
      } catch (fault) {
        verdicts.push(unread(fault));
        return {};
      }
    });
    verdicts.push(...hardStops(applied, wanted, allowChangeFrom, nodeLabels, plan.advice));
    verdicts.push(...(await rotationStops(plan, { applied, wanted }, await surroundings.cluster)));
    await show(verdicts);
    refused = [...findings, ...verdicts].some(isError);
    if (refused) throw refusal;
  };
  await show([...plan.warnings.map((message): Finding => ({ severity: "warning", message })), ...findings]);

  // One by one, so that a UUID that is not known yet hides no other fact. A secret one would hide all from the hook.
  const entries = Object.entries({ ...factsOf(plan), ...(clusterId && { cluster: clusterId }) });
  const facts = Object.fromEntries(entries.map(([fact, value]) => [fact, pulumi.unsecret(pulumi.output(value))]));
  const judgeChange: pulumi.ResourceHookFunction = ({ oldInputs, newInputs }) =>
    judge((oldInputs?.input as Memory | undefined)?.facts, (newInputs?.input as Memory).facts);
  const hooks = await failures.before(name, judgeChange, { onDryRun: true });
  const input: Memory = { facts, allowChangeFrom, preflightFailed: findings.some(isError) || undefined };
  const stash = new pulumi.Stash(
    name,
    { input },
    {
      parent,
      // `destroy --exclude-protected` leaves the guests running, so it must leave this too.
      protect: true,
      hooks,
      ignoreChanges: clusterId ? [] : ["input.facts.cluster"],
    },
  );
  const confirmed = stash.urn
    .apply(() => (refused ? failures.halt(refusal) : Promise.resolve()))
    .apply(() => {
      // Under `--target` it passes over the Stash and its hook, and gives back what the Stash holds.
      return pulumi.all([stash.input as pulumi.Output<Memory | undefined>, facts]).apply(async ([held, wanted]) => {
        await judge(held?.facts, wanted).catch((fault: unknown) => failures.halt(fault));
        return stash;
      });
    });
  return [stash, confirmed];
}

async function inspect(plan: Plan, { cluster: address, objections, dependsOn = [] }: Surroundings): Promise<Preflight> {
  if (!address || (await objections).some(isError)) return { findings: [], inherited: {} };
  const cluster = await address;
  if (!cluster) {
    return { findings: [notChecked("the cluster", "its address is not known before the update")], inherited: {} };
  }
  const found = await preflight({ ...plan, settings: { ...plan.settings, cluster } }, openReader);
  if (pulumi.runtime.isDryRun()) {
    const hasDependencies = !Array.isArray(dependsOn) || dependsOn.length > 0;
    return hasDependencies ? { ...found, findings: found.findings.map(postponed) } : found;
  }
  return found.clusterId || found.findings.some(isError) ? found : { ...found, findings: [unknownCluster] };
}

const unknownCluster = error(
  "This identity may not list namespaces, so it cannot tell whether this is the cluster of the last update. Grant that.",
);

async function rotationStops(
  plan: Plan,
  facts: Record<"applied" | "wanted", Facts>,
  cluster?: LiveCluster,
): Promise<Finding[]> {
  if (!cluster) return [];
  const open: Update["open"] = async () => ({
    fleet: await connect(cluster, plan.settings.namespace),
    reader: await openReader(cluster),
  });
  return earlySteps(plan, { ...facts, isPreview: pulumi.runtime.isDryRun(), open }).catch((fault: unknown) => [
    error(`Cannot tell whether the nodes are ready for this step of a CA's rotation: ${(fault as Error).message}.`),
  ]);
}

/** A preview makes nothing, so what `dependsOn` will install is still missing. */
function postponed(finding: Finding): Finding {
  if (!finding.absent) return finding;
  return { severity: "warning", message: `${finding.message} The update looks again, after its dependsOn.` };
}

function unread(fault: unknown): Finding {
  const what = "the stack's DaemonSets and ConfigMaps, which show the settings that its state did not record";
  if (isRefusal(fault, 403)) return notChecked(what, "this identity may not list them");
  return error(`Cannot read ${what}: ${(fault as Error).message}.`);
}

function asText(facts: Memory["facts"]): Facts {
  const spelt = (value: unknown): string => (typeof value === "string" ? value : notKnown);
  return Object.fromEntries(Object.entries(facts).map(([name, value]) => [name, spelt(value)]));
}
