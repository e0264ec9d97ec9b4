// The operator's command on one empty host, from the cordon to the new boot.
import { isIP } from "node:net";
import type { V1Node } from "@kubernetes/client-node";
import { isReady } from "../../kube/pods";
import { annotations } from "../../labels";
import type { Member } from "../../rollout/fleet";
import { type NodeContext, patienceOn } from "../../rollout/node-context";
import { until } from "../../wait";
import { bootOf, type JobState, jobStateOf, kernelOf } from "./job-state";
import { untilSteady } from "./reboot";
import type { NodeCommand } from "./shell";

export interface Job {
  name: string;
  /** The one that every host is to run afterwards. */
  kernel?: string;
  command: NodeCommand;
  /** For the command, and again for the reboot. */
  timeoutSeconds: number;
}

/** ssh ends so when a reboot cuts its connection. */
const connectionLost = 255;
export const usualJobSeconds = 3600;

export function isDoneOn(node: V1Node | undefined, { name, kernel }: Job): boolean {
  const state = jobStateOf(node);
  return kernel ? kernelOf(node) === kernel : state?.name === name && state.step === "done";
}

/** Without a `job` it can only end what an earlier run has begun. */
export class JobOnNode {
  private readonly node: string;

  constructor(
    private readonly context: NodeContext,
    private readonly member: Member,
    private readonly job: Job | undefined,
    /** Hears what the operator should know of how the command ended. */
    private readonly remark: (text: string) => void,
  ) {
    this.node = member.node;
  }

  get state(): JobState | undefined {
    return jobStateOf(this.object);
  }

  get hasRun(): boolean {
    return this.state?.step === "ran" && this.state.name === this.job?.name;
  }

  /** Waits for whatever a killed run has set off, and takes the cordon off. The host is still disabled in nova. */
  async pickUp(isImpatient: boolean): Promise<void> {
    const { state } = this;
    if (state?.step === "started") await this.conclude(state, await this.earlierOutcome(state, isImpatient));
    // A command that has failed may have planned a reboot too.
    if (state?.step === "ran" || this.state?.step === "failed") await this.untilSteady();
    if (!this.state?.isCordoned) return;
    await until(patienceOn(this.context, this.member), () =>
      Promise.resolve(isReady(this.object ?? {}) ? {} : "the node is not ready"),
    );
    await this.uncordon();
  }

  /** Says whether the cordon is the job's own. */
  async cordon({ name }: Job): Promise<boolean> {
    if ((await this.context.client.node(this.node))?.spec?.unschedulable) return false;
    await this.save({ name, step: "emptied", isCordoned: true });
    return true;
  }

  async uncordon(): Promise<void> {
    if (this.state?.isCordoned) await this.save({ ...this.state, isCordoned: false });
  }

  /** Ends when the command has, and the node is not about to go down. */
  async run({ name, command, timeoutSeconds }: Job): Promise<void> {
    const deadline = new Date(Date.now() + timeoutSeconds * 1000);
    const bootId = bootOf(this.object);
    const started: JobState = { name, step: "started", isCordoned: true, bootId, deadline: deadline.toISOString() };
    const log = command.logOf?.(this.node);
    const see = log ? `; see ${log}` : "";
    await this.save(started);
    this.context.report(`running the command${see}`);
    const code = await command.run({ name: this.node, address: this.address }, deadline);
    if (await this.conclude(started, code)) return;
    throw new Error(
      code === undefined
        ? `the command was ended after ${timeoutSeconds} s${see}`
        : `the command exited with ${code}${see}`,
    );
  }

  async requireKernel(): Promise<void> {
    const [{ state }, wanted, found] = [this, this.job?.kernel, kernelOf(this.object)];
    if (!state || !wanted || found === wanted) return;
    await this.save({ ...state, step: "failed" });
    throw new Error(`after the command it runs the kernel ${found ?? "?"}, and not ${wanted}`);
  }

  async finish(): Promise<void> {
    if (this.job && this.hasRun) await this.save({ name: this.job.name, step: "done", isCordoned: false });
  }

  private get object(): V1Node | undefined {
    return this.context.fleet.node(this.node);
  }

  /** A node writes its own addresses, so anything else there must not reach a shell. */
  private get address(): string {
    const all = this.object?.status?.addresses?.filter(({ address }) => isIP(address)) ?? [];
    return (all.find(({ type }) => type === "InternalIP") ?? all[0])?.address ?? "";
  }

  /** Says whether the command counts as having ended well. */
  private async conclude(started: JobState, code: number | undefined): Promise<boolean> {
    const ended = { ...started, bootId: bootOf(this.object), deadline: undefined };
    if (code === 0) await this.save({ ...ended, step: "ran" });
    if (code === 0 || code === connectionLost) await this.untilSteady(ended.bootId);
    if (code === 0) return true;

    const isCutOff = code === connectionLost && bootOf(this.object) !== started.bootId;
    if (isCutOff) this.remark(`its command exited with ${code}, as ssh does at a reboot`);
    await this.save({ ...ended, step: isCutOff ? "ran" : "failed" });
    return isCutOff;
  }

  /** The command of a killed run goes on, and may yet reboot the host. A boot tells neither that it has ended, nor how. */
  private async earlierOutcome(started: JobState, isImpatient: boolean): Promise<number | undefined> {
    const deadline = new Date(started.deadline ?? 0);
    const patience = { ...patienceOn(this.context, this.member), seconds: Infinity };
    const kernel = started.name === this.job?.name ? this.job.kernel : undefined;
    const unknown = "the exit code of an earlier run's command is not known";
    const { code, isOverdue } = await until(
      patience,
      async (): Promise<{ code?: number; isOverdue?: true } | string> => {
        const known = await this.job?.command.outcomeOf?.(this.node, deadline);
        const isOver = Date.now() > Number(deadline);
        if (typeof known === "number") return { code: known };
        if (known === "running") return isOver ? { isOverdue: true } : "an earlier run's command is still at work";
        if (kernel && kernelOf(this.object) === kernel && bootOf(this.object) !== started.bootId) {
          this.remark(`${unknown}, but it has booted the kernel ${kernel}`);
          return { code: 0 };
        }
        if (!isOver && !isImpatient)
          return `an earlier run's command may be at work until ${deadline.toISOString()}. If it has ended, --take-over does not wait`;
        this.remark(`${unknown}, so that attempt counts as failed`);
        return {};
      },
    );
    if (isOverdue) throw new Error("an earlier run's command still runs on this machine, past its time limit; end it");
    return code;
  }

  private untilSteady(bootId = this.state?.bootId): Promise<void> {
    return untilSteady(this.context, this.member, bootId, this.job?.timeoutSeconds ?? usualJobSeconds);
  }

  /** The state and the cordon change in one write, so that no one takes it for an operator's. It ends when the watch shows that. */
  private async save(state: JobState): Promise<void> {
    const { client, lease } = this.context;
    const text = JSON.stringify(state);
    // The watch may still show a cordon that is gone. Another's cordon is never taken off.
    const spec = state.isCordoned || this.state?.isCordoned ? { unschedulable: state.isCordoned } : undefined;
    let isSent = false;
    await until({ ...patienceOn(this.context, this.member), report: () => undefined }, async () => {
      lease.lost.throwIfAborted();
      if (!isSent) await client.patchNode(this.node, { annotations: { [annotations.job]: text } }, spec);
      isSent = true;
      return this.object?.metadata?.annotations?.[annotations.job] === text
        ? {}
        : "the Node does not show its new state";
    });
  }
}
