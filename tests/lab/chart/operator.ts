// An operator who follows docs/takeover.md, with the commands of that very page.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { checkout } from "../../../tools/scratch-project";
import { kubernetesBinaries } from "../../../tools/toolchain";
import { Stack } from "../../support/stack";
import { waitFor } from "../../support/wait";
import { kubeconfig } from "../cloud/kubernetes";
import { nova } from "../cloud/openstack-api";
import { offered, schedulable } from "../drivers/hypervisors";
import { keepalived, libvirt, novaCompute } from "../drivers/workloads";
import { control } from "../machine/host";
import type { Node } from "../machine/node";
import { attempt } from "../machine/shell";
import { chart } from ".";

const page = readFileSync(join(checkout, "docs/takeover.md"), "utf8");

/** One of the shell blocks of one of the page's steps. */
export function block(step: number, index = 0): string {
  const section = page.split(/^## /m).find((text) => text.startsWith(`${step}. `)) ?? "";
  const commands = [...section.matchAll(/^```sh\n([^]*?)^```/gm)][index]?.[1];
  assert.ok(commands, `step ${step} of the page has no block ${index}`);
  return commands;
}

/** The node's nova-compute has sent a heartbeat since now, and can take servers. The chart's pod has no probe. */
export async function reportsIn(node: Node): Promise<void> {
  const since = Date.now();
  const hasReported = async (): Promise<boolean> => {
    const path = `/os-services?binary=nova-compute&host=${node.fqdn}`;
    const { services } = await nova.get<{ services: { status: string; updated_at: string }[] }>(path);
    return services.some(({ status, updated_at }) => status === "enabled" && Date.parse(`${updated_at}Z`) > since);
  };
  await waitFor(`nova-compute on ${node.name} to report`, hasReported, 240);
  await offered(node);
}

export class Operator {
  private constructor(readonly stack: Stack) {}

  /** In a project that has no stack yet, since adopt overwrites nothing. */
  static async create(): Promise<Operator> {
    const options = { name: "adopted", env: { KUBECONFIG: kubeconfig }, prefix: control.networkPrefix };
    const operator = new Operator(await Stack.create(options));
    await operator.shell(`pulumi stack rm --yes ${options.name}`);
    return operator;
  }

  /** Runs commands in the project's directory, and returns what they printed. */
  async shell(script: string, expectedCode = 0): Promise<string> {
    const { stack } = this;
    const env = {
      ...stack.env,
      PATH: `${await kubernetesBinaries()}:${stack.env.PATH ?? ""}`,
      PULUMI_SKIP_CONFIRMATIONS: "true",
      PULUMI_OPTION_SKIP_PREVIEW: "true",
      CONTEXT: "lab",
      STACK: stack.name,
    };
    const setUp = `npx() { node '${checkout}/cli/computectl.js' "\${@:2}"; }`;
    const command = [...control.networkPrefix, "bash", "-eo", "pipefail", "-c", `${setUp}\n${script}`];
    const { code, stdout, stderr } = await attempt(command, "", { cwd: stack.directory, env });
    assert.equal(code, expectedCode, stdout + stderr);
    return stdout + stderr;
  }

  async handOver(node: Node, owner: "stack" | "chart"): Promise<void> {
    await this.shell(`NODE=${node.name}\n${block(4)}${block(4, owner === "stack" ? 1 : 3)}`);
    const workloads =
      owner === "stack" ? [libvirt, novaCompute, keepalived] : [chart.libvirt, chart.nova, chart.keepalived];
    for (const workload of workloads) await workload.ready(node);
    await (owner === "stack" ? schedulable(node) : reportsIn(node));
  }
}
