// Where an operator works: beside the stack file, on the lab's network, with an administrator's clouds.yaml.
import { mkdir, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { checkout } from "../../../tools/scratch-project";
import { kubernetesBinaries } from "../../../tools/toolchain";
import type { Stack } from "../../support/stack";
import { openstackEnvironment } from "../build/openstack";
import { admin, keystone } from "../cloud/openstack-api";
import { control } from "../machine/host";
import { type Command, run } from "../machine/shell";
import { lab } from "../variant";
import { labStack } from "./deployment";

export interface Invocation {
  program: string;
  args: string[];
  options: { cwd: string; env: NodeJS.ProcessEnv };
}

/** How to run a command that finds `kubectl`, `pulumi`, `computectl` and `openstack`, all pointed at the lab. */
export async function asOperator(command: Command, stack?: Stack): Promise<Invocation> {
  const { directory, env } = stack ?? (await labStack());
  const named = {
    username: admin.name,
    project_name: admin.name,
    user_domain_id: "default",
    project_domain_id: "default",
  };
  const auth = { auth_url: keystone.url, password: admin.password, ...named };
  await writeFile(join(directory, "clouds.yaml"), JSON.stringify({ clouds: { lab: { auth } } }));

  // Commands that the manual gives for a clone must work here too. npx looks in this folder.
  await run(["ln", "-sf", join(checkout, "examples"), directory]);
  const programs = join(directory, "node_modules/.bin");
  const targets = {
    computectl: join(checkout, "cli/computectl.js"),
    openstack: join(await openstackEnvironment(lab.release), "bin/openstack"),
  };
  await mkdir(programs, { recursive: true });
  for (const [name, target] of Object.entries(targets)) await run(["ln", "-sf", target, join(programs, name)]);

  const PATH = [programs, await kubernetesBinaries(), env.PATH].join(delimiter);
  const [program = "", ...args] = control.withNetwork(command);
  return { program, args, options: { cwd: directory, env: { ...env, PATH, OS_CLOUD: "lab" } } };
}

/** Runs the `openstack` client, which must succeed, and returns what it printed. */
export async function openstack(...words: string[]): Promise<string> {
  const { program, args, options } = await asOperator(["openstack", ...words]);
  return run([program, ...args], "", options);
}
