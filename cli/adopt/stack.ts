import { servesAdmissionPolicy } from "../../components/issuers/schema";
import type { LiveCluster } from "../../lib/kube/schema";
import type { Cloud } from "./cloud";
import { compare } from "./comparison";
import type { Daemon } from "./daemon";
import { checkSize, compact, type Draft, settle } from "./draft";
import { grantsFor } from "./grants";
import { keepalivedSettings } from "./keepalived";
import { stockAgentOf } from "./network";
import { differs, Notes } from "./notes";
import { readFleet } from "./pools";
import type { Report } from "./report";
import { notePace } from "./rollout";

export interface Adoption {
  settings: Draft;
  grants: Draft;
  report: Report;
}

/** The stack that takes a cloud's compute plane over, if it has one. */
export function adoption(cloud: Cloud, cluster: LiveCluster): Adoption | undefined {
  const notes = new Notes();
  const [keepalived, ...further] = cloud.keepalived;
  for (const { name } of further)
    notes.problem(`DaemonSet ${name}`, "A stack has one keepalived DaemonSet; put this one in another stack");
  const daemons = [...cloud.libvirt, ...cloud.nova, ...(keepalived ? [keepalived] : [])];

  const { settings: ofFleet, successions } = readFleet(cloud, notes);
  const { release, images, issuers, ...fleet } = ofFleet;
  if (!release && !keepalived) return undefined;
  if (keepalived) notePace(keepalived, fleet.rollout as Draft | undefined, notes);
  const agent = keepalived && stockAgentOf(keepalived);
  const pullSecrets = new Set(daemons.flatMap((daemon) => cloud.pullSecretsOf(daemon)));
  const settings = compact({
    cluster,
    namespace: cloud.namespace,
    release,
    images: {
      ...(images as Draft | undefined),
      keepalived: keepalived?.main.image,
      // The default would come from a registry that this cloud may not reach.
      keepalivedGate: agent && cloud.nova[0]?.main.image,
      pullPolicy: pullPolicyOf(daemons, notes),
      pullSecrets: pullSecrets.size > 0 ? [...pullSecrets] : undefined,
    },
    network: { backend: agent },
    ...fleet,
    issuers: release && { ...(issuers as Draft | undefined), admissionPolicy: admissionPolicyOf(cloud) },
    keepalived: keepalived && keepalivedSettings(cloud, keepalived, notes),
  });
  const plan = settle(settings, notes);
  checkSize(settings, notes);
  if (plan) for (const [hypervisor, pool] of successions) compare(hypervisor, plan, pool, notes);
  return {
    settings,
    grants: plan ? grantsFor(plan) : {},
    report: { daemonSets: daemons.map(({ name }) => name), ...notes.parts(), commands: [...notes.commands] },
  };
}

function pullPolicyOf(daemons: Daemon[], notes: Notes): string | undefined {
  const policies = new Set(daemons.map(({ main }) => main.imagePullPolicy ?? "IfNotPresent"));
  if (policies.size === 1) return policies.has("IfNotPresent") ? undefined : [...policies][0];
  for (const { main } of daemons.filter(
    (daemon) => (daemon.main.imagePullPolicy ?? "IfNotPresent") !== "IfNotPresent",
  )) {
    notes.tell(
      `${main.name}'s field imagePullPolicy`,
      differs("The stack uses images.pullPolicy for all pods, and it is IfNotPresent"),
    );
  }
  return undefined;
}

/** An older server gets the same limits from a webhook configuration. */
function admissionPolicyOf({ version }: Cloud): false | undefined {
  return !version.minor || servesAdmissionPolicy(version) ? undefined : false;
}
