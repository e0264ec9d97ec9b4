import { mapAtOnce } from "../at-once";
import { onBoard } from "../board";
import { isReady } from "../kube/pods";
import type { Server, Service } from "../openstack/nova";
import { SignInRefused } from "../openstack/session";
import { commandLine } from "../shell";
import { type Patience, until } from "../wait";
import { listingOf } from "./census";
import { domainsOn } from "./domains";
import { overdueSeconds, renewalOf } from "./fencing/heartbeat";
import { readmit } from "./fencing/readmit";
import { isFenced, isOutOfService, outOfService } from "./fencing/taint";
import { cordonOn } from "./guard";
import type { Hypervisors } from "./hypervisors";
import type { Host } from "./identity";
import { appOf, chooseMachines, type Machine, reread } from "./list";
import { copyElsewhere } from "./mobility";
import { briefSeconds, hasLibvirt, patientSeconds } from "./pods";
import { describeStray, messageOf } from "./result";
import { jobStateOf } from "./roll/job-state";
import { givingBack } from "./roll/outage";
import { endReason, reasonsOf, serviceOf, untilOffered, whyNotUp, withoutMark } from "./service";
import { outdatedAmong, update } from "./update";

export interface ResumeOptions {
  nodes: string[];
  /** Ends only this one. */
  reason?: string;
  /** Leaves outdated pods to the next `pulumi up`. */
  keepsPods?: boolean;
  dryRun?: boolean;
}

export interface Resumed {
  node: string;
  /** In nova, or it would be after a run that is not dry. */
  enabled: boolean;
  /** Its pods should have been restarted, and were not. */
  outdated?: true;
  message: string;
  /** Its servers that are in ERROR, each with what to do. */
  inError?: (Pick<Server, "id" | "name" | "project"> & { fix: string })[];
}

const nodesAtOnce = 8;

/** Giving capacity back must never wait for a rollout, so a node is enabled even if the Lease cannot be had. */
export async function resumeNodes(site: Hypervisors, options: ResumeOptions): Promise<Resumed[]> {
  const { nodes, dryRun } = options;
  const machines = chooseMachines(site.machines, nodes);
  const outdated = outdatedAmong(
    site,
    await site.fleet.members(),
    machines.filter(({ object }) => !isOutOfService(object) && !options.keepsPods),
  );
  const updating = update(site, dryRun ? [] : outdated);
  // Those that wait for the rollout come last, so that they hold up no other.
  const inOrder = machines.toSorted((a, b) => Number(outdated.includes(a.node)) - Number(outdated.includes(b.node)));
  const resumeOne = async (machine: Machine): Promise<Resumed> => {
    const { node } = machine;
    const failure = outdated.includes(node) ? (await updating).get(node) : undefined;
    if (failure?.hasBegun) return { node, enabled: false, outdated: true, message: failure.reason };
    try {
      const resumed = await resume(site, machine, options);
      const { message } = resumed;
      if (failure) {
        const left = `but its pods are outdated until this command or \`pulumi up\` runs again. ${failure.reason}`;
        return { ...resumed, outdated: true, message: `${message}, ${left}` };
      }
      const reminder = machine.object.spec?.unschedulable ? "; rollouts skip it until you uncordon it" : "";
      const restart = outdated.includes(node) ? `; its outdated pods ${dryRun ? "would be" : "were"} restarted` : "";
      return { ...resumed, message: message + restart + reminder };
    } catch (error) {
      return { node, enabled: false, message: messageOf(site, error) };
    }
  };
  const shown = onBoard(site.board, { activity: "resuming", all: machines.length }, resumeOne);
  const results = await mapAtOnce(nodesAtOnce, inOrder, shown);
  return results.sort((a, b) => nodes.indexOf(a.node) - nodes.indexOf(b.node));
}

async function resume(site: Hypervisors, machine: Machine, { reason, dryRun }: ResumeOptions): Promise<Resumed> {
  const { cloud, deployed, signal } = site;
  const { node, pool } = machine;
  const report = (message: string): void => site.report(`node ${node}: ${message}`);
  const patience = { seconds: dryRun ? 0 : deployed.rolloutOf(pool).timeoutSeconds, report, signal };

  // Just after a boot a pod may still be listed as ready, though it cannot be asked yet.
  const outlasts = (error: unknown): boolean => !(error instanceof SignInRefused);
  if (isFenced(machine.object)) {
    await untilHeard(site, machine, { ...patience, outlasts });
    if (dryRun)
      return { node, enabled: true, message: "it would lose its taint, and be enabled once its pods are ready" };
    await readmit(site, await site.identities.hostOfSilent(machine));
  } else if (isOutOfService(machine.object)) {
    // Whoever said that its power is off takes that back.
    throw new Error(
      `it is marked as switched off. Once it runs, run \`${site.kubectl("taint", "node", node, `${outOfService}-`)}\``,
    );
  }
  const host = await until({ ...patience, outlasts }, () => answeringHost(site, machine));
  // nova's pod waits for that.
  if (!dryRun) await readmit(site, host);
  await until({ ...patience, outlasts }, async () => whyUnready(site, await reread(site, machine)) ?? {});
  // Its command may yet reboot it.
  if (jobStateOf(machine.object)?.isCordoned)
    throw new Error(`it is in the middle of a job. If that has stopped, first run \`${givingBack(site, node)}\``);
  await until(patience, async () => whyNotUp(await serviceOf(cloud.nova, host.name)) ?? {});

  const { guests, strays } = await listingOf(site, host, () => domainsOn(site, machine, patientSeconds));
  const twice = strays.find(({ running, elsewhere }) => running && elsewhere);
  if (twice) throw new Error(describeStray(twice));
  const broken = guests.map(({ server }) => server).filter(({ status }) => status === "ERROR");
  const inError = await Promise.all(broken.map((server) => withFix(site, host, server)));

  // As late as can be, since nova has no compare-and-set for the reason.
  const service = await serviceOf(cloud.nova, host.name);
  const ended = service.disabled ? reasonToEnd(site, node, service, reason) : undefined;
  const others = reasonsOf(service).filter((other) => other !== ended);
  const resumed = { node, enabled: others.length === 0, ...(inError.length > 0 && { inError }) };
  const end = ended ? `; ${dryRun ? "that would end" : "that ends"} the reason "${withoutMark(ended)}"` : "";

  if (ended && !dryRun) await endReason(cloud.nova, service, ended);
  if (others.length > 0) return { ...resumed, message: `it stays disabled for ${quoted(others)}${end}` };
  const cordon = await cordonOn(site, node);
  const but = cordon ? `, but ${cordon}` : "";
  if (dryRun) return { ...resumed, message: `${ended ? "it would be enabled" : "it is enabled already"}${but}${end}` };
  if (cordon) return { ...resumed, message: `it is enabled in nova${but}${end}` };
  await untilOffered(site, host, patience);
  return { ...resumed, message: `nova schedules to ${host.name}${end}` };
}

/** Just after a power cut Kubernetes still lists a node as ready. */
async function untilHeard({ client }: Hypervisors, { node }: Machine, patience: Patience): Promise<void> {
  let first: number | undefined;
  await until({ ...patience, seconds: Math.max(patience.seconds, overdueSeconds) }, async () => {
    const last = renewalOf((await client.nodeLease(node)) ?? {});
    return last === (first ??= last) ? "it was fenced, and its kubelet is not heard; switch it on" : {};
  });
}

async function answeringHost(site: Hypervisors, machine: Machine): Promise<Host | string> {
  const { object } = await reread(site, machine);
  const unready = isReady(object) && hasLibvirt(machine) ? undefined : whyUnready(site, machine);
  return unready ?? site.identities.hostOn(machine, briefSeconds);
}

function whyUnready(site: Hypervisors, { object, pods, daemonSets }: Machine): string | undefined {
  if (!isReady(object)) return "the node is not ready";
  const unready = daemonSets.map(appOf).find((app) => !pods.some((one) => one.app === app && isReady(one.pod)));
  return unready && `${unready} is not ready; \`${site.typed("doctor")}\` says why`;
}

/** It fails rather than end a reason that may be someone else's. */
function reasonToEnd({ typed }: Hypervisors, node: string, service: Service, named?: string): string {
  const reasons = reasonsOf(service);
  const [first] = reasons;
  if (!first) {
    const command = commandLine(["openstack", "compute", "service", "set", "--enable", service.host, "nova-compute"]);
    const fault = `it stays disabled, for a reason that is not a drain's or an evacuation's: ${service.reason ?? "none"}`;
    throw new Error(`${fault}. If that is over, run \`${command}\``);
  }
  const found = named === undefined && reasons.length === 1 ? first : reasons.find((one) => withoutMark(one) === named);
  if (found) return found;
  const commands = reasons.map((one) => `\`${typed("resume", node, "--reason", withoutMark(one))}\``);
  throw new Error(`it stays disabled for ${quoted(reasons)}. End the one that is over with ${commands.join(" or ")}`);
}

const quoted = (reasons: string[]): string => reasons.map((one) => `"${withoutMark(one)}"`).join(" and ");

async function withFix(
  site: Hypervisors,
  host: Host,
  server: Server,
): Promise<NonNullable<Resumed["inError"]>[number]> {
  const { id, name, project } = server;
  const fix = (await copyElsewhere(site, host, server)) ?? `\`openstack server reboot --hard ${id}\` starts it`;
  return { id, name, project, fix };
}
