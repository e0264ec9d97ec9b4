// What a rollout would find to do, from one look at the cluster.
import { groups } from "../groups";
import type { Client } from "../kube/client";
import { excuseOf } from "../kube/pods";
import { few } from "../settings/text";
import { isDue } from "./batches";
import { lackingPods, type Member, readFleet } from "./fleet";
import type { RolloutPlan } from "./plan";
import { leftForHand } from "./rollout";
import { describeRotation, type Source } from "./rotation";
import { missingSentries } from "./sentries";
import { whySpared } from "./visit";
import type { Outcome } from "./visitor";

export interface Outlook {
  /** The pods that it would restart or wait for, in words, if there are any. */
  due?: string;
  /** Warnings about those that it would leave as they are. */
  left: string[];
  /** Those in which a change would go unseen. */
  uncheckedSources: Source[];
}

export async function outlookOf(client: Client, plan: RolloutPlan): Promise<Outlook> {
  const { daemons, daemonSets, settingsFor, drainGuard } = plan;
  const fleet = await readFleet(client, daemons, daemonSets);
  if (!fleet) throw new Error("Kubernetes has not yet processed the last change to the DaemonSets");
  const members = await fleet.members();
  const isManual = ({ pool }: Member): boolean => settingsFor(pool).manual;
  const pending = members.filter((member) => isDue(member) && !isManual(member));

  // A node that is down for weeks must not be a change in every preview.
  const all = pending.length > 0 ? await client.nodes() : [];
  const nodes = new Map(all.map((node) => [node.metadata?.name, node]));
  const judged = pending.map((member): Outcome & { member: Member } => {
    const found = nodes.get(member.node);
    if (!member.outdated) return { member, excuse: excuseOf(found) };
    return { member, ...whySpared(member, fleet, { found, nodes: () => all, peers: members }) };
  });
  const skipped = groups(
    judged.filter(({ excuse }) => excuse),
    ({ excuse = "" }) => excuse,
  );
  // A skip that needs a fix fails every update until it has one.
  const toVisit = judged.filter(({ excuse, fix }) => !excuse || fix).map(({ member }) => member);

  const sentries = drainGuard ? await missingSentries(client, fleet.daemonSets, daemons) : [];
  const unguarded = sentries.map(({ spec }) => spec?.nodeName ?? "");

  const due = [
    ...(unguarded.length > 0 ? [`the drain guard's pod on ${few(unguarded)}`] : []),
    ...groups(toVisit, reasonOf).map((own) => `${count(own)} (${reasonOf(own[0])})`),
    ...fleet.daemonSets.filter(lackingPods).map(({ metadata }) => `the missing pods of ${metadata?.name ?? ""}`),
  ];
  return {
    due: due.join("; ") || undefined,
    left: [
      ...leftForHand(members.filter(isManual)),
      ...skipped.map((alike) => {
        const [{ excuse = "", fix }] = alike;
        const skip = `The rollout skips ${count(alike.map(({ member }) => member))}: the node ${excuse}.`;
        return fix ? `${skip} The update will fail for that. ${fix}` : skip;
      }),
    ],
    uncheckedSources: fleet.uncheckedSources,
  };
}

function reasonOf({ app, outdated, rotated }: Member): string {
  if (rotated.length > 0) return `${app}, as ${rotated.map(describeRotation).join(" and ")}`;
  return `${app}, ${outdated ? "outdated" : "not ready"}`;
}

function count(members: Member[]): string {
  return `${members.length} ${members.length === 1 ? "pod" : "pods"} on ${few(members.map(({ node }) => node))}`;
}
