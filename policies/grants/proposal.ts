// What a grants file lacks for some objects, as an addition to paste into it.
import { type Finding, findingsOf } from "../evaluate";
import { matchesName } from "../model/names";
import { confinementOf, isConfinedTo } from "../model/placement";
import { podOf } from "../model/pod";
import type { Grant, Labels } from "../model/policy";
import type { Resource } from "../model/resource";
import { defaultGrants, defaultNamespace, optionalGrants } from "./built-in";
import { parseSettings } from "./settings";

const builtIn = { ...defaultGrants, ...optionalGrants };

/** It moves the built-in grants and switches them on where that helps, and spells out only what is then left. */
export function proposalFor(resources: Resource[], file: object): object {
  const refusedWith = (addition: object): Finding[] =>
    findingsOf(resources, parseSettings(merged(file, addition))).filter(({ level }) => level === "mandatory");

  const [asItIs, moved] = [refusedWith({}), relocation(resources, file)];
  const afterMove = refusedWith(moved);
  const [start, refused] = afterMove.length < asItIs.length ? [moved, afterMove] : [{}, asItIs];
  const switches = switchesFor(refused).map((name) => ({ "privileged-scope": { builtIn: { [name]: true } } }));
  const proposal = switches.reduce(merged, start);

  const left = refusedWith(proposal);
  const grants = joined(left.flatMap(({ remedy }) => remedy?.grant ?? []));
  const exemptions = left.flatMap<object>(({ policy, exemption }) =>
    exemption ? { [policy]: { exempt: [exemption] } } : [],
  );
  return [...(grants.length > 0 ? [{ "privileged-scope": { grants } }] : []), ...exemptions].reduce(merged, proposal);
}

/** The namespace and the selectors of the workloads that the built-in grants name, where the file has others. */
function relocation(resources: Resource[], file: object): object {
  const { approvedSelectors } = parseSettings(file);
  const { namespace = defaultNamespace } =
    (file as { "privileged-scope"?: { namespace?: string | string[] } })["privileged-scope"] ?? {};
  const placed = resources.flatMap((resource) => {
    const [pod, { identity }] = [podOf(resource), resource];
    const grant = Object.values(builtIn)
      .flat()
      .find(({ workload }) => identity && matchesName(workload, identity.object));
    return pod && identity && grant ? { pod, namespace: identity.namespace, nodes: grant.nodes } : [];
  });
  const selectors = [...new Set(placed.map(({ nodes }) => nodes))].flatMap((nodes) => {
    const pods = placed.filter((one) => one.nodes === nodes).map(({ pod }) => pod);
    const confinesAll = (labels: Labels = {}): boolean => pods.every((pod) => isConfinedTo(pod, labels));
    const labels = pods.slice(0, 1).flatMap((pod) => Object.entries(confinementOf(pod)));
    const shared = labels.filter(([key, value]) => confinesAll({ [key]: value }));
    if (confinesAll(approvedSelectors[nodes]) || shared.length === 0) return [];
    return { "node-selector": { approved: { [nodes]: Object.fromEntries(shared) } } };
  });
  const home = placed[0]?.namespace;
  // A list is for several fleets, so it grows.
  const move = { "privileged-scope": { namespace: Array.isArray(namespace) ? [home] : home } };
  return selectors.reduce(merged, home === undefined || [namespace].flat().includes(home) ? {} : move);
}

/** The one that answers most findings comes first, and of two such the one that grants less. */
function switchesFor(findings: Finding[]): string[] {
  const answers = (name: string): Finding[] => findings.filter(({ remedy }) => remedy?.switches.includes(name));
  const size = (name: string): number => builtIn[name]?.length ?? 0;
  const [best] = Object.keys(builtIn)
    .filter((name) => answers(name).length > 0)
    .sort((a, b) => answers(b).length - answers(a).length || size(a) - size(b));
  if (!best) return [];
  return [best, ...switchesFor(findings.filter(({ remedy }) => !remedy?.switches.includes(best)))];
}

/** One grant for all that the same containers need. */
function joined(grants: Grant[]): Grant[] {
  const byScope = new Map<string, Grant>();
  for (const grant of grants) {
    const scope = JSON.stringify({ ...grant, allow: undefined });
    byScope.set(scope, { ...grant, allow: [...new Set([...(byScope.get(scope)?.allow ?? []), ...grant.allow])] });
  }
  return [...byScope.values()];
}

/** As a reader would merge them: lists are joined, and a selector replaces the one of its name. */
export function merged(file: object, addition: object): object {
  const merge = (old: unknown, added: unknown, depth: number): unknown => {
    if (Array.isArray(old) && Array.isArray(added))
      return [...new Map([old, added].flat().map((item: unknown) => [JSON.stringify(item), item])).values()];
    if (old === undefined || typeof added !== "object" || added === null || depth === 3) return added;
    const entries = (typeof old === "string" ? { enforcementLevel: old } : old) as Record<string, unknown>;
    const changed = Object.entries(added).map(([key, one]) => [key, merge(entries[key], one, depth + 1)] as const);
    return { ...entries, ...Object.fromEntries(changed) };
  };
  return merge(file, addition, 0) as object;
}
