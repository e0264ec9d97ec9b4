// All that `roll --drain` does on one host: it is emptied, restarted, given to the job's command, checked and given back.
import { isReady } from "../../kube/pods";
import type { Member } from "../../rollout/fleet";
import { pullImages } from "../../rollout/helper-pods";
import { checkSkip, type NodeContext, type NodeResult, patienceOn } from "../../rollout/node-context";
import { until } from "../../wait";
import type { Host } from "../identity";
import { machineNamed } from "../list";
import { serviceOf } from "../service";
import { failureIn, verifyNodes } from "../verify/verify";
import { cannotBeEmptied } from "./admission";
import { Emptier } from "./emptier";
import { restartChecked } from "./guests";
import { type Job, JobOnNode } from "./job";
import { isLeftByJob, objectionIn, objectionTo } from "./objections";
import { failureOf, hostOf, Outage, withoutInterrupt } from "./outage";
import { untilBack } from "./reboot";
import type { Run } from "./run";

/** The node's pods, and one of them that serves guests. */
export interface Pods {
  members: Member[];
  first: Member;
}

/** How an earlier run has left a host. */
interface Past {
  isHalfDone: boolean;
  isLeftByJob: boolean;
  /** It may not be given back before it has proved healthy. */
  isSuspect: boolean;
}

export async function drainAndRestore(run: Run, context: NodeContext, pods: Pods): Promise<NodeResult> {
  const { site, backlog, options } = run;
  const { fleet } = context;
  const { node } = pods.first;
  const machine = machineNamed(site.machines, node);
  const objection = await objectionTo(run, fleet, node);
  if (objection) return { skipReason: objection };

  const isLeft = isLeftByJob(run, fleet, node);
  const isSuspect = isLeft || (backlog.marked.has(node) && machine.pods.some(({ pod }) => !isReady(pod)));
  const past = { isHalfDone: backlog.isHalfDone(node, fleet.node(node)), isLeftByJob: isLeft, isSuspect };
  const remainder = backlog.marked.has(node) ? ", and stays disabled in nova" : "";
  let host: Host;
  try {
    const job = new JobOnNode(context, pods.first, options.job, (remark) => run.note(node, { remark }));
    if (isLeft) await job.pickUp(options.takeOver === true);
    const skip = await until(patienceOn(context, pods.first), async () => {
      await context.lease.confirm();
      const found = await checkSkip(fleet, pods.first);
      // A boot brings taints that go by themselves, and a host that stays away must stop the run.
      return isLeft && found.skipReason && !fleet.node(node)?.spec?.unschedulable ? `it ${found.skipReason}` : found;
    });
    if (skip.skipReason) return { ...skip, skipReason: skip.skipReason + remainder };
    host = await hostOf(run, machine);
  } catch (error) {
    if (isSuspect) throw failureOf(run, node, error);
    if (context.signal.aborted) throw error;
    return { skipReason: cannotBeEmptied((error as Error).message) + remainder };
  }
  return new Drainer(run, context, pods, host, past).work();
}

class Drainer {
  private readonly node: string;
  private readonly outage: Outage;
  private readonly emptier: Emptier;
  /** Once the command has started, neither Ctrl-C nor another host's failure leaves this one half done. */
  private readonly steadfast: NodeContext;
  private readonly progress: JobOnNode;

  constructor(
    private readonly run: Run,
    private readonly context: NodeContext,
    private readonly pods: Pods,
    private readonly host: Host,
    private readonly past: Past,
  ) {
    const node = (this.node = host.machine.node);
    this.outage = new Outage(run, host, context);
    this.emptier = new Emptier(run, host);
    this.steadfast = { ...context, signal: context.lease.lost };
    this.progress = new JobOnNode(this.steadfast, pods.first, run.options.job, (remark) => run.note(node, { remark }));
  }

  async work(): Promise<NodeResult> {
    const { run, context, node, past, progress } = this;
    const { members } = this.pods;
    const isWanted = run.backlog.isWanted(node, context.fleet.node(node)) && !progress.hasRun;
    const isOutdated = members.some(({ outdated }) => outdated);
    const job = isWanted ? run.options.job : undefined;

    const emptied = await this.orGiveUp(async () => {
      const isResumed = past.isHalfDone && !run.options.job && (await this.outage.isUnderWay());
      return isWanted || isResumed || (isOutdated && !progress.hasRun) ? this.empty() : {};
    });
    if (emptied.skipReason ?? emptied.isTooEarly) return emptied;

    // After a boot, the wait for a restarted pod would take a late container for a failed one.
    const restarts = isOutdated || !past.isLeftByJob;
    const restarted = restarts ? await this.orFail(() => restartChecked(context, members)) : {};
    if (restarted.skipReason) {
      if (past.isLeftByJob) throw failureOf(run, node, new Error(`it ${restarted.skipReason}`));
      await this.outage.end({ isWell: false });
      return restarted;
    }

    const secured = job ? await this.orGiveUp(() => this.secure(job)) : {};
    return secured.skipReason ? secured : this.orFail(() => this.finish(job));
  }

  private async empty(): Promise<NodeResult> {
    const { context, emptier } = this;
    const admitted = await emptier.askToStart(this.past);
    if (admitted.skipReason ?? admitted.isTooEarly) return admitted;
    const pulled = await pullImages(context, this.pods.members);
    if (pulled.skipReason) return pulled;
    await context.lease.confirm();
    const objection = objectionIn(this.run, this.node, await this.outage.begin());
    return { skipReason: objection ?? (await emptier.empty(context)) };
  }

  /** Cordons the host, and makes sure that the command may run. */
  private async secure(job: Job): Promise<NodeResult> {
    const { context } = this;
    await until(patienceOn(context, this.pods.first), () => Promise.resolve(context.blockedBy() ?? {}));
    await context.lease.confirm();
    if (!(await this.progress.cordon(job))) return { skipReason: "was cordoned by someone else meanwhile" };
    const skipReason = (await this.emptier.doubt()) ?? (await this.outage.interference());
    context.signal.throwIfAborted();
    await context.lease.confirm();
    return { skipReason };
  }

  private async finish(job?: Job): Promise<NodeResult> {
    const { run, steadfast, host, node, progress } = this;
    const site = withoutInterrupt(run.site, steadfast.lease);
    if (job) {
      run.note(node, { log: job.command.logOf?.(node) });
      await progress.run(job);
    }
    if (progress.hasRun) {
      steadfast.fleet.markChanged(node);
      await progress.requireKernel();
    }
    if (progress.hasRun || this.past.isLeftByJob) await untilBack(steadfast, site, host, this.pods.members);
    await progress.uncordon();
    await this.outage.end();

    const { verify } = run.options;
    if (verify) {
      const { disabled } = await serviceOf(site.cloud.nova, host.name);
      if (disabled) return { skipReason: "stays disabled in nova, and so cannot be verified" };
      site.board?.node(node, "verifying");
      const failure = (await verifyNodes(site, { ...verify, nodes: [node] })).map(failureIn).find(Boolean);
      if (failure) throw new Error(failure);
    }
    await progress.finish();
    return {};
  }

  /** For a step that leaves the node itself as it is. If that goes no further, the host is given back. */
  private async orGiveUp(step: () => Promise<NodeResult>): Promise<NodeResult> {
    const { run, node, outage, progress } = this;
    const { isSuspect } = this.past;
    let result: NodeResult;
    try {
      result = await step();
      if (result.skipReason && isSuspect) throw new Error(`it ${result.skipReason}`);
    } catch (error) {
      if (isSuspect) throw failureOf(run, node, error);
      await progress.uncordon().catch(() => undefined);
      throw await outage.abandon(error);
    }
    if (!result.skipReason) return result;
    try {
      await progress.uncordon();
      await outage.end();
    } catch (error) {
      throw await outage.abandon(error);
    }
    return result;
  }

  /** For a step after which the host is not known to work. */
  private async orFail(step: () => Promise<NodeResult>): Promise<NodeResult> {
    try {
      return await step();
    } catch (error) {
      await this.outage.prolong().catch(() => undefined);
      throw failureOf(this.run, this.node, error);
    }
  }
}
