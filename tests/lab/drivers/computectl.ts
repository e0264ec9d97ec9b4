import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Diagnosis } from "../../../cli/doctor/examine";
import type { Problem } from "../../../cli/doctor/problem";
import { waitFor } from "../../support/wait";
import { asOperator } from "./operator";
import type { Node } from "../machine/node";

export interface Run {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** It gets the signal as soon as its progress matches `killAt`, or that resolves. The usual one leaves it no chance to clean up. */
export async function computectl(
  words: string[],
  killAt?: RegExp | Promise<unknown>,
  signal: NodeJS.Signals = "SIGKILL",
): Promise<Run> {
  const { program, args, options } = await asOperator(["computectl", ...words]);
  const child = spawn(program, args, options);
  const run = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text: string) => (run.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    run.stderr += text;
    if (!child.killed && killAt instanceof RegExp && killAt.test(run.stderr)) child.kill(signal);
  });
  if (killAt instanceof Promise) void killAt.then(() => child.kill(signal));
  await once(child, "close");
  return { ...run, code: child.exitCode };
}

export async function doctor(): Promise<Diagnosis<string>> {
  const { code, stdout, stderr } = await computectl(["doctor", "--stack=lab", "--json"]);
  assert.ok(stdout, stderr);
  const diagnosis = JSON.parse(stdout) as Diagnosis<string>;
  assert.equal(code, diagnosis.problems.some(({ notice }) => !notice) ? 1 : 0);
  return diagnosis;
}

/** Waits until the doctor blames this cause and no other, for a node, the virtual addresses or the whole fleet. */
export function diagnoses(
  cause: string,
  where: Node | "addresses" | "fleet",
  evidence: RegExp,
  seconds?: number,
): Promise<Problem<string>> {
  return waitFor(
    `the doctor to find ${cause}`,
    async () => {
      const own = (await doctor()).problems.filter(
        ({ node }) => node === (typeof where === "string" ? undefined : where.name),
      );
      assert.ok(
        own.every((one) => one.cause === cause && evidence.test(one.evidence)),
        JSON.stringify(own, undefined, 2),
      );
      return own[0];
    },
    seconds,
  );
}

export function healthyFleet(): Promise<Diagnosis<string>> {
  return waitFor(
    "the doctor to find nothing",
    async () => {
      const diagnosis = await doctor();
      assert.deepEqual(diagnosis.problems, []);
      return diagnosis;
    },
    120,
  );
}
