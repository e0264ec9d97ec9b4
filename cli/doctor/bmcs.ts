// The live hypervisors that could not be fenced if they died.
import type { V1Node } from "@kubernetes/client-node";
import { mapAtOnce } from "../../lib/at-once";
import { type BmcSite, bmcFinder } from "../../lib/hypervisors/fencing/bmc";
import { nameOf } from "../../lib/kube/mirror";
import { annotations } from "../../lib/labels";
import { gistOf, type Problem } from "./problem";

/** Each runs a fence agent, which takes tens of MiB. */
const bmcsAtOnce = 8;

/** `computectl watch` has asked them already, and from where it counts. */
export function notedBmcFaults(site: BmcSite, live: V1Node[]): Problem[] {
  const problems = live.flatMap((node) => problemOf(node, node.metadata?.annotations?.[annotations.bmcFault]));
  return commonTo(site, live, problems, `All ${live.length} have this fault.`) ?? problems;
}

/** `nodes` are all of the cluster's. */
export async function askedBmcFaults(
  site: BmcSite,
  live: V1Node[],
  nodes: V1Node[],
  progress?: (status: string) => void,
): Promise<Problem[]> {
  const find = bmcFinder(site, nodes);
  let done = 0;
  const faultOf = async (node: V1Node): Promise<string | undefined> => {
    const bmc = await find(node);
    return (await bmc.power()) === "on" ? undefined : `its BMC ${bmc.host} says that it is off, though it runs`;
  };
  const askOne = async (node: V1Node): Promise<Problem[]> => {
    const fault = await faultOf(node).catch((error: unknown) => (error as Error).message);
    progress?.(`asked ${++done} of ${live.length} BMCs`);
    return problemOf(node, fault);
  };
  const ask = async (some: V1Node[]): Promise<Problem[]> => (await mapAtOnce(bmcsAtOnce, some, askOne)).flat();

  // A few from all over the fleet first. With no way to the BMCs, asking thousands would take hours.
  const step = Math.ceil(live.length / bmcsAtOnce);
  const sample = live.filter((_, index) => index % step === 0);
  const others = live.filter((node) => !sample.includes(node));
  const first = await ask(sample);
  const extent = `All ${sample.length} that were asked, of ${live.length}, have this fault.`;
  return commonTo(site, sample, first, extent) ?? [...first, ...(await ask(others))];
}

function problemOf(object: V1Node, evidence?: string): Problem[] {
  const [node, summary] = [nameOf(object), "the hypervisor could not be fenced if it died"];
  if (!evidence) return [];
  return [{ cause: "bmc-fault", node, summary, evidence, next: ["kubectl", "get", "node", node, "--show-labels"] }];
}

function commonTo({ deployed }: BmcSite, nodes: V1Node[], problems: Problem[], extent: string): Problem[] | undefined {
  const [first, second] = problems;
  if (!first || !second || problems.length < nodes.length || new Set(problems.map(gistOf)).size > 1) return undefined;
  return [
    {
      cause: "bmc-fault",
      summary: "no hypervisor is known to have a BMC that could fence it",
      evidence: `${first.node ?? ""}: ${first.evidence}\n${extent}`,
      next: ["kubectl", "describe", "secret", deployed.record.bmc?.secret ?? ""],
    },
  ];
}
