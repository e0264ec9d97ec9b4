// What a rollout would find to do, from one look at the cluster.
import { groups } from "../groups";
import type { Client } from "../kube/client";
import { excuseOf } from "../kube/pods";
import { few } from "../settings/text";
import { isDue } from "./batches";
import { lackingPods, type Member, readFleet } from "./fleet";
import type { RolloutPlan } from "./plan";
import { leftForHand } from "./rollout";
import { missingSentries } from "./sentries";
import { whySpared } from "./visit";

export interface Outlook {
  /** The pods that it would restart or wait for, in words, if there are any. */
  due?: string;
  /** Warnings about those that it would leave as they are. */
  left: string[];
  /** The Secrets in which a rotation would go unseen. */
  uncheckedSecrets: string[];
}

export async function outlookOf(client: Client, plan: RolloutPlan): Promise<Outlook> {
  const { daemons, daemonSets, settingsFor, drainGuard } = plan;
  const fleet = await readFleet(client, daemons, daemonSets);
  if (!fleet) throw new Error("Kubernetes has not yet processed the last change to the DaemonSets");
  const members = await fleet.members();
  const isManual = ({ pool }: Member): boolean => settingsFor(pool).manual;
  const pending = members.filter((member) => isDue(member) && !isManual(member));

  // A node that is down for weeks must not be a change in every preview.
  const nodes = new Map((pending.length > 0 ? await client.nodes() : []).map((node) => [node.metadata?.name, node]));
  const excuseFor = (member: Member): string | undefined =>
    member.outdated ? whySpared(member, nodes.get(member.node), fleet, members) : excuseOf(nodes.get(member.node));
  const excused = groups(pending, (member) => excuseFor(member) ?? "").map((own) => ({
    excuse: excuseFor(own[0]),
    own,
  }));

  const sentries = drainGuard ? await missingSentries(client, fleet.daemonSets, daemons) : [];
  const unguarded = sentries.map(({ spec }) => spec?.nodeName ?? "");

  const due = [
    ...(unguarded.length > 0 ? [`the drain guard's pod on ${few(unguarded)}`] : []),
    ...groups(excused.find(({ excuse }) => !excuse)?.own ?? [], reasonOf).map(
      (own) => `${count(own)} (${reasonOf(own[0])})`,
    ),
    ...fleet.daemonSets.filter(lackingPods).map(({ metadata }) => `the missing pods of ${metadata?.name ?? ""}`),
  ];
  return {
    due: due.join("; ") || undefined,
    left: [
      ...leftForHand(members.filter(isManual)),
      ...excused.flatMap(({ excuse, own }) => (excuse ? `The rollout skips ${count(own)}: the node ${excuse}.` : [])),
    ],
    uncheckedSecrets: fleet.uncheckedSecrets,
  };
}

function reasonOf({ app, outdated, rotated }: Member): string {
  if (rotated.length > 0) return `${app}, as Secret ${rotated.join(" and ")} was rotated`;
  return `${app}, ${outdated ? "outdated" : "not ready"}`;
}

function count(members: Member[]): string {
  return `${members.length} ${members.length === 1 ? "pod" : "pods"} on ${few(members.map(({ node }) => node))}`;
}
