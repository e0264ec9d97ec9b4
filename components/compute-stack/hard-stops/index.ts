import { defaultPool } from "../../../lib/settings/pools";
import { type Advice, forStackFile } from "../advice";
import { type Finding, headings } from "../finding";
import { cautions } from "./cautions";
import { type Facts, partsOf, valueOf } from "./memory";
import type { Rule } from "./rule";
import { stops } from "./stops";

/**
 * Compares the facts that were last applied with the wanted ones, and gives the hard stops and the cautions.
 * `nodes` are the labels of each node in the cluster, if that could be read.
 */
export function hardStops(
  applied: Facts,
  wanted: Facts,
  allowChangeFrom: Facts,
  nodes?: Facts[],
  advice = forStackFile,
): Finding[] {
  const poolLabels = [applied, wanted].flatMap((facts) => facts["nodes.poolLabel"] ?? []);
  // A node that no longer matches the selector may still run guests, so the pool's label alone counts.
  const inUse =
    nodes && new Set([defaultPool, ...nodes.flatMap((node) => poolLabels.flatMap((key) => node[key] ?? []))]);
  const names = [...new Set([...Object.keys(applied), ...Object.keys(wanted), ...Object.keys(allowChangeFrom)])];
  return names.sort().flatMap((name): Finding | [] => {
    const allowed = allowChangeFrom[name];
    const override = ["allowChangeFrom", name];
    if (allowed !== undefined && allowed === valueOf(wanted, name) && ruleFor(stops, name)) {
      const fault = `allowChangeFrom names the present value of ${name}, and would let a later change through unseen.`;
      return stop(fault, "Remove it:", `  ${advice.remove(override)}`);
    }

    const [, pool] = /^pools\.([^.]+)/.exec(name) ?? [];
    if (pool && inUse && !inUse.has(pool)) return [];

    const old = valueOf(applied, name) ?? "";
    const harm = harmBy(stops, name, applied, wanted, advice);
    if (harm) return stopUnlessAllowed(name, old, harm, allowChangeFrom, advice);

    const caution = harmBy(cautions, name, applied, wanted, advice);
    return caution ? { severity: "warning", message: headings.caution + caution } : [];
  });
}

export function stopUnlessAllowed(
  name: string,
  old: string,
  harm: string,
  allowChangeFrom: Facts,
  advice: Advice,
): Finding {
  if (allowChangeFrom[name] === old) return { severity: "warning", message: headings.overridden + harm };
  return stop(harm, "To make this change anyway:", `  ${advice.set(["allowChangeFrom", name], old)}`);
}

function ruleFor(rules: Rule[], name: string): Rule | undefined {
  return rules.find(({ facts }) => facts.test(partsOf(name).fact));
}

/** Describes the change to one fact and its harm, if one of the rules objects to it. */
function harmBy(rules: Rule[], name: string, applied: Facts, wanted: Facts, advice: Advice): string | undefined {
  const rule = ruleFor(rules, name);
  const [old, current] = [valueOf(applied, name), valueOf(wanted, name)];
  if (!rule || old === undefined || old === current) return undefined;

  const { pool } = partsOf(name);
  const beside = (fact: string): string => (pool ? `${pool}.${fact}` : fact);
  const among = (facts: Facts) => (fact: string) => valueOf(facts, beside(fact));
  const change = { name, old, wanted: among(wanted), applied: among(applied) };
  const breaks = current === undefined ? rule.orGone : (rule.when?.({ ...change, current }) ?? true);
  if (!breaks || rule.unless?.some((fact) => harmBy(stops, beside(fact), applied, wanted, advice))) return undefined;

  const harm = typeof rule.harm === "string" ? rule.harm : rule.harm({ ...change, current }, advice);
  const edit = current ? `${name} changes from ${old} to ${current}.` : `${name} is removed (it was ${old}).`;
  return `${rule.headline ?? edit}\n${harm}`;
}

function stop(...lines: string[]): Finding {
  return { severity: "error", message: headings.hardStop + lines.join("\n") };
}
