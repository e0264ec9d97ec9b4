// Questions to a node's pods.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Role } from "../daemon";
import { isReady } from "../kube/pods";
import type { Member } from "../rollout/fleet";
import { until } from "../wait";
import { isReporting, type Machine, podsOn } from "./list";
import type { Site } from "./site";

/** For a node that the work is about: long enough for a pod to be replaced. */
export const patientSeconds = 90;
/** For one among many: long enough to look its pod up again. */
export const briefSeconds = 3;
/** Each costs the API server a connection to a kubelet. */
export const nodesAskedAtOnce = 32;

interface Question {
  role: Role;
  command: string[];
  seconds: number;
}

/** What a command prints. After a failure it looks the pod up again, since that may have been replaced. */
export async function ask(site: Site, machine: Machine, { role, command, seconds }: Question): Promise<string> {
  const { client, signal } = site;
  const { node } = machine;
  // Else each dead node would cost the wait for its kubelet.
  if (!isReporting(machine.object) || site.isSilent?.(node)) throw new Error("it is not ready");

  const report = (message: string): void => site.report(`node ${node}: ${message}; asking again`);
  const deadline = Date.now() + seconds * 1000;
  let attempts = 0;
  const { output } = await until({ seconds: Infinity, report, signal, quiet: true }, async () => {
    try {
      if (attempts++ > 0) machine.pods = await podsOn(site, node);
      const found = podOf(machine, role);
      if (!found)
        throw new Error(`it has no ${site.deployed.daemons.find((one) => one.role === role)?.app ?? role} pod`);
      return { output: await client.exec(found.pod, found.app, command) };
    } catch (error) {
      if (attempts > 1 && Date.now() >= deadline) throw error;
      return (error as Error).message;
    }
  });
  return output;
}

export function podOf({ pods }: Machine, role: Role): Member | undefined {
  const found = pods.filter(({ daemon }) => daemon.role === role);
  return found.find(({ pod }) => isReady(pod)) ?? found[0];
}

export const hasLibvirt = (machine: Machine): boolean => isReady(podOf(machine, "virtualization")?.pod ?? {});

export const libvirtPods = (machines: Machine[]): Member[] =>
  machines.flatMap((machine) => podOf(machine, "virtualization") ?? []);

/** Runs a script of this folder. It travels with the command, so it works in outdated pods too. Its last argument is the root. */
export function sentScript(file: string, ...args: string[]): string[] {
  return ["python3", "-c", readFileSync(join(__dirname, file), "utf8"), ...args, "/"];
}

export function jsonLines<T>(output: string): T[] {
  return output
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line) as T);
}
