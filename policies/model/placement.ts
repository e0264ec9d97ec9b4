import type { Field } from "./field";
import type { Pod } from "./pod";
import type { Labels } from "./policy";

/** Whether every node that the pod can run on has all of these labels, with these values. */
export function isConfinedTo(pod: Pod, labels: Labels): boolean {
  return Object.entries(labels).every(([key, value]) => requiredValue(pod, key) === value);
}

/** Whether each way in which the pod can be placed satisfies one of the selectors, not necessarily the same one. */
export function isConfinedToAny(pod: Pod, selectors: Labels[]): boolean {
  if (selectors.some((labels) => isConfinedTo(pod, labels))) return true;
  const terms = affinityTerms(pod);
  const satisfies = (term: Field, labels: Labels): boolean =>
    Object.entries(labels).every(([key, value]) => (selectedValue(pod, key) ?? termValue(term, key)) === value);
  return terms.length > 0 && terms.every((term) => selectors.some((labels) => satisfies(term, labels)));
}

/** The labels that every node which the pod can run on has. Each takes a pass over its affinity, so only the first 32. */
export function confinementOf(pod: Pod): Labels {
  const selected = pod.spec.get("nodeSelector").entries();
  const expressions = affinityTerms(pod).flatMap((term) => term.get("matchExpressions").items());
  const keys = [...selected.map(([key]) => key), ...expressions.map((expression) => expression.get("key").text())];
  const labels: Labels = {};
  for (const key of [...new Set(keys)].slice(0, 32)) {
    const value = requiredValue(pod, key);
    if (value !== undefined) labels[key] = value;
  }
  return labels;
}

/** Whether it says anything about its nodes, which a patch need not. */
export function setsPlacement({ spec }: Pod): boolean {
  return spec.get("nodeSelector").isSet || spec.get("affinity", "nodeAffinity").isSet;
}

export function formatLabels(labels: Labels): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join(",");
}

function requiredValue(pod: Pod, key: string): string | undefined {
  const selected = selectedValue(pod, key);
  if (selected !== undefined) return selected;
  // Terms are ORed, so one that is looser than the others lets the pod out.
  const [first, ...others] = affinityTerms(pod).map((term) => termValue(term, key));
  return others.every((value) => value === first) ? first : undefined;
}

function selectedValue({ spec }: Pod, key: string): string | undefined {
  const field = spec.get("nodeSelector", key);
  return field.isSet ? field.text() : undefined;
}

function affinityTerms({ spec }: Pod): Field[] {
  return spec
    .get("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms")
    .items();
}

/** The one value that a term leaves open for a label. */
function termValue(term: Field, key: string): string | undefined {
  return term
    .get("matchExpressions")
    .items()
    .filter((expression) => expression.get("key").text() === key && expression.get("operator").text() === "In")
    .map((expression) => [...new Set(expression.get("values").texts())])
    .find((values) => values.length === 1)?.[0];
}
