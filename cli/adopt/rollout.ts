// How fast a chart's pods are replaced. A more careful pace than the stack's is kept, and any other is reported.
import { rollout } from "../../lib/rollout/schema";
import type { Daemon } from "./daemon";
import { compact, type Draft } from "./draft";
import { carried, differs, type Notes } from "./notes";
import { verdicts } from "./refusals";

const usual = rollout.parse({});

/** The settings for the nodes of these DaemonSets. */
export function rolloutOf(daemons: Daemon[]): Draft {
  const specs = daemons.map(({ daemonSet }) => daemonSet.spec);
  const settleSeconds = Math.max(...specs.map((spec) => spec?.minReadySeconds ?? 0));
  return compact({
    manual: specs.some((spec) => spec?.updateStrategy?.type === "OnDelete") || undefined,
    settleSeconds: settleSeconds > usual.settleSeconds ? settleSeconds : undefined,
  });
}

/** `settings` are those that the stack file has for the DaemonSet's nodes. */
export function notePace({ daemonSet: { spec }, main }: Daemon, settings: Draft | undefined, notes: Notes): void {
  const stack = { ...usual, ...settings };
  const tell = (field: string, chart: string | number, setting: keyof typeof usual, value: unknown = chart): void => {
    const ours = stack[setting];
    const verdict =
      String(ours) !== String(value)
        ? differs(`The chart has ${chart}, and the stack's rollout.${setting} is ${String(ours)}`)
        : ours === usual[setting]
          ? verdicts.same
          : carried(`It is in rollout.${setting}`);
    notes.tell(`${main.name}'s DaemonSet: field ${field}`, verdict);
  };
  const { updateStrategy, minReadySeconds } = spec ?? {};
  const { type = "RollingUpdate", rollingUpdate } = updateStrategy ?? {};
  if (updateStrategy) tell("updateStrategy.type", type, "manual", type === "OnDelete");
  if (rollingUpdate?.maxUnavailable !== undefined) {
    tell("updateStrategy.rollingUpdate.maxUnavailable", rollingUpdate.maxUnavailable, "nodesAtOnce");
  }
  if (Number.parseInt(String(rollingUpdate?.maxSurge)) > 0) {
    const reason = "The stack never runs two of a daemon's pods on one node";
    notes.tell(`${main.name}'s DaemonSet: field updateStrategy.rollingUpdate.maxSurge`, differs(reason));
  }
  if (minReadySeconds !== undefined) tell("minReadySeconds", minReadySeconds, "settleSeconds");
}
