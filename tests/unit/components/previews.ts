// What a preview would say between two plans, with no engine.
import { isDeepStrictEqual } from "node:util";
import type { EngineEvent } from "@pulumi/pulumi/automation";
import { type Preview, readEvents } from "../../../cli/impact/preview";
import type { Finding } from "../../../components/compute-stack/finding";
import { hardStops } from "../../../components/compute-stack/hard-stops";
import { factsOf } from "../../../components/compute-stack/hard-stops/facts";
import type { Facts } from "../../../components/compute-stack/hard-stops/memory";
import { type Plan, planOf } from "../../../components/compute-stack/plan";
import { parseStack } from "../../../components/compute-stack/schema";

/** Each generated UUID is its entry's name. */
export const planFor = (config: object): Plan => planOf(parseStack(config), (entry) => entry);

export function findingsBetween(from: Plan, to: Plan): Finding[] {
  return hardStops(factsOf(from) as Facts, factsOf(to) as Facts, {});
}

/** The steps that the engine plans and the cautions, as if every hard stop were overridden. */
export function previewBetween(from: Plan, to: Plan): Preview {
  const byName = ({ manifests }: Plan) => new Map(manifests.map((one) => [`${one.kind}/${one.metadata.name}`, one]));
  const [before, after] = [byName(from), byName(to)];
  const steps = [...new Set([...before.keys(), ...after.keys()])].map((key) => {
    const [old, current] = [before.get(key), after.get(key)];
    const op = !old ? "create" : !current ? "delete" : isDeepStrictEqual(old, current) ? "same" : "update";
    return {
      resourcePreEvent: { metadata: { op, type: "kubernetes:", old: { inputs: old }, new: { inputs: current } } },
    };
  });
  const warnings = findingsBetween(from, to).filter(({ severity }) => severity === "warning");
  const events = [...steps, ...warnings.map((diagnosticEvent) => ({ diagnosticEvent }))];
  return { stack: "prod", passed: true, ...readEvents(events as unknown as EngineEvent[]) };
}
