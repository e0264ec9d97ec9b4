// computectl as an operator runs it: beside the stack file, on the lab's network, with an administrator's clouds.yaml.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Diagnosis } from "../../../cli/doctor/examine";
import type { Cause, Problem } from "../../../cli/doctor/problem";
import { checkout } from "../../../tools/scratch-project";
import { waitFor } from "../../support/wait";
import { labStack } from "./deployment";
import { control } from "../machine/host";
import type { Node } from "../machine/node";
import { admin, keystone } from "../cloud/openstack-api";

export interface Run {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** Keystone's catalogue names hosts that only the lab's DNS knows. The mount is private to this one process. */
const withLabResolver = ["unshare", "--mount", "sh", "-c", 'mount --bind "$0" /etc/resolv.conf && exec "$@"'];

/** It is killed, with no chance to clean up, as soon as its progress matches `killAt`. */
export async function computectl(args: string[], killAt?: RegExp): Promise<Run> {
  const { directory, env } = await labStack();
  const auth = { auth_url: keystone.url, username: admin.name, password: admin.password, project_name: admin.name };
  await writeFile(join(directory, "clouds.yaml"), JSON.stringify({ clouds: { lab: { auth } } }));

  const prefix = [...control.networkPrefix, ...withLabResolver, control.file("/etc/resolv.conf")];
  const [program = "", ...rest] = [...prefix, process.execPath, join(checkout, "cli/computectl.js"), ...args];
  const child = spawn(program, rest, { cwd: directory, env: { ...env, OS_CLOUD: "lab" } });
  const run = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text: string) => (run.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    run.stderr += text;
    if (killAt?.test(run.stderr)) child.kill("SIGKILL");
  });
  await once(child, "close");
  return { ...run, code: child.exitCode };
}

export async function doctor(): Promise<Diagnosis<string>> {
  const { code, stdout, stderr } = await computectl(["doctor", "--stack=lab", "--json"]);
  assert.ok(stdout, stderr);
  const diagnosis = JSON.parse(stdout) as Diagnosis<string>;
  assert.equal(code, diagnosis.problems.length > 0 ? 1 : 0);
  return diagnosis;
}

/** Waits until the doctor blames this cause and no other, for a node or for the virtual addresses. */
export function diagnoses(cause: Cause, where: Node | "addresses", evidence: RegExp): Promise<Problem<string>> {
  return waitFor(`the doctor to find ${cause}`, async () => {
    const own = (await doctor()).problems.filter(
      ({ node }) => node === (where === "addresses" ? undefined : where.name),
    );
    assert.ok(
      own.every((one) => one.cause === cause && evidence.test(one.evidence)),
      JSON.stringify(own, undefined, 2),
    );
    return own[0];
  });
}

export function healthyFleet(): Promise<Diagnosis<string>> {
  return waitFor("the doctor to find nothing", async () => {
    const diagnosis = await doctor();
    assert.deepEqual(diagnosis.problems, []);
    return diagnosis;
  });
}
