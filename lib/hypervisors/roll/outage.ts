// A host's time out of service. All that a later run must know of it is in the reason for which it is disabled.
import { isReady } from "../../kube/pods";
import type { Service } from "../../openstack/nova";
import type { Lease } from "../../rollout/lease";
import { type NodeContext, NodeFailure } from "../../rollout/node-context";
import { commandLine } from "../../shell";
import { Timeout, until } from "../../wait";
import { cordonOn } from "../guard";
import type { Hypervisors } from "../hypervisors";
import type { Host } from "../identity";
import { type Machine, reread } from "../list";
import { hasLibvirt, patientSeconds } from "../pods";
import { disable, serviceOf, untilOffered } from "../service";
import { markOf } from "./backlog";
import type { Run } from "./run";

export const staysDisabled = "Its service stays disabled";

const sentence = (cause: unknown, state: string): string => `${(cause as Error).message.replace(/\.$/, "")}. ${state}.`;

export async function hostOf({ site, backlog }: Run, machine: Machine): Promise<Host> {
  const { node } = machine;
  const unready = "its libvirt is not ready";
  const report = (message: string): void => site.report(`node ${node}: ${message}`);
  // Its pod may just have been replaced.
  await until({ seconds: patientSeconds, report, signal: site.signal }, async () =>
    hasLibvirt(await reread(site, machine)) || !isReady(machine.object) ? {} : unready,
  ).catch((error: unknown) => {
    if (!(error instanceof Timeout)) throw error;
  });
  if (hasLibvirt(machine)) return site.identities.hostOn(machine);
  // An earlier run's mark names the host too.
  const name = backlog.marked.get(node)?.host;
  const hypervisor = name && (await site.identities.hypervisors()).find(({ host }) => host === name);
  if (!hypervisor) throw new Error(`${unready}, so no guest can be migrated; roll it without --drain`);
  return { machine, id: hypervisor.id, name };
}

export const givingBack = ({ typed }: Hypervisors, node: string): string => typed("roll", "--drain", "--node", node);

/** For a host that is not known to work, and so ends the run. */
export function failureOf(run: Run, node: string, cause: unknown): Error {
  const message = sentence(cause, staysDisabled);
  return run.options.job ? new NodeFailure(message, adviceOn(run, node)) : new Error(message, { cause });
}

/** The ways on from a host that stops a job. */
export function adviceOn({ site, backlog, admission }: Run, node: string): string {
  const host = (backlog.marked.get(node) ?? admission.likelyHostOn(node))?.host ?? "HOST";
  const setting = ["--disable", "--disable-reason", "broken", host, "nova-compute"];
  return [
    "Mend the cause, and run the same command again.",
    `To give the host back as it is, run \`${givingBack(site, node)}\`.`,
    `To go on without it, first run \`${commandLine(["openstack", "compute", "service", "set", ...setting])}\`.`,
  ].join("\n");
}

export class Outage {
  /** As nova had it once the host was disabled. An operator's earlier reason stands. */
  private reason?: string | null;
  /** Giving a host back goes on after Ctrl-C. */
  private readonly site: Hypervisors;

  constructor(
    private readonly run: Run,
    private readonly host: Host,
    private readonly context: NodeContext,
  ) {
    this.site = withoutInterrupt(run.site, context.lease);
  }

  /** Another run may have ended it since this one began. */
  async isUnderWay(): Promise<boolean> {
    return (await serviceOf(this.site.cloud.nova, this.host.name)).reason === markOf(this.host.machine);
  }

  async begin(): Promise<Service> {
    const { nova } = this.site.cloud;
    this.context.report(await disable(nova, this.host.name, markOf(this.host.machine)));
    const service = await serviceOf(nova, this.host.name);
    this.reason = service.reason;
    return service;
  }

  /** What someone else has done to its service since `begin`. */
  async interference(): Promise<string | undefined> {
    const { disabled, reason } = await serviceOf(this.site.cloud.nova, this.host.name);
    if (disabled && reason === this.reason) return undefined;
    return `was ${disabled ? "disabled" : "enabled"} by someone else meanwhile`;
  }

  async end({ isWell = true } = {}): Promise<void> {
    const { site, host, context, run } = this;
    const { node, pool } = host.machine;
    const isEnabled = await this.enable();
    if (run.site.signal.aborted) return;
    // The next node's guests are to come here.
    const patience = {
      seconds: context.settingsFor(pool).timeoutSeconds,
      report: context.report,
      signal: run.site.signal,
    };
    if (isEnabled && isWell && !(await cordonOn(site, node))) await untilOffered(site, host, patience);
    // Its new pod may take guests that the old one could not.
    await reread(site, host.machine);
    await run.chooser.takeBack(host);
  }

  /** For a failure before anything was done to the node itself. */
  async abandon(cause: unknown): Promise<Error> {
    const isRestored = await this.enable().then(
      () => !this.context.lease.lost.aborted,
      () => false,
    );
    return new Error(sentence(cause, isRestored ? "Its service is as it was" : staysDisabled), { cause });
  }

  /** For a host that has failed its checks, which it may have done after it was enabled. */
  async prolong(): Promise<void> {
    if (!this.context.lease.lost.aborted)
      await disable(this.site.cloud.nova, this.host.name, markOf(this.host.machine));
  }

  /** An operator who disables the host meanwhile replaces the mark, and that stands. One who takes over relies on it. */
  private async enable(): Promise<boolean> {
    const { nova } = this.site.cloud;
    const service = await serviceOf(nova, this.host.name);
    const isOurs = !this.context.lease.lost.aborted && service.reason === markOf(this.host.machine);
    if (isOurs) await nova.enable(service);
    return isOurs;
  }
}

/** Only the loss of the node's lock ends its waits. */
export function withoutInterrupt(site: Hypervisors, { lost }: Lease): Hypervisors {
  return { ...site, signal: lost, cloud: site.cloud.within({ signal: undefined }) };
}
