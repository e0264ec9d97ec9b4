// The unchanged program and its policy pack, on a stack that lives as long as the lab.
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Config, type Operation, Stack } from "../../support/stack";
import { kubeconfig } from "../cloud/kubernetes";
import { control } from "../machine/host";
import { labConfig } from "./lab-config";
import { stateDirectory } from "../machine/paths";

let opened: Promise<Stack> | undefined;
let deployed: Config | undefined;

export function labStack(): Promise<Stack> {
  return (opened ??= Stack.create({
    name: "lab",
    directory: join(stateDirectory, "stack"),
    env: { KUBECONFIG: kubeconfig },
    prefix: control.networkPrefix,
    grants: { "privileged-scope": { builtIn: { vtpm: true, prometheus: true } } },
  }));
}

/** Runs `pulumi up` on the lab's configuration, with `changes` merged into it. */
export async function up(changes: Config = {}): Promise<Operation> {
  const stack = await labStack();
  deployed = undefined;
  await stack.configure(merge(labConfig, changes));
  const operation = await stack.up("--skip-preview");
  deployed = changes;
  return operation;
}

/** Like `up`, but does nothing if this process has already deployed just that. A scenario file starts with it. */
export async function ensureDeployed(changes: Config = {}): Promise<void> {
  if (!isDeepStrictEqual(deployed, changes)) await up(changes);
}

export async function destroy(): Promise<Operation> {
  deployed = undefined;
  return (await labStack()).destroy("--skip-preview", "--exclude-protected");
}

/** The UUID that the stack exports for the lab's Ceph credential. */
export async function cephUuid(): Promise<string> {
  const { cinder } = await (await labStack()).outputs<{ cinder: { volumes: { rbd_secret_uuid: string } } }>();
  return cinder.volumes.rbd_secret_uuid;
}

function isMap(value: unknown): value is Config {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function merge(base: Config, changes: Config): Config {
  const merged = Object.entries(changes).map(([key, change]): [string, unknown] => {
    const original = base[key];
    return [key, isMap(original) && isMap(change) ? merge(original, change) : change];
  });
  return { ...base, ...Object.fromEntries(merged) };
}
