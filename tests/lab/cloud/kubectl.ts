import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import type { V1Pod } from "@kubernetes/client-node" with { "resolution-mode": "import" };
import { control } from "../machine/host";
import type { Command } from "../machine/shell";

/** Where `kubectl proxy` listens, on the host "control". */
export const apiSocket = "/api.sock";

/** Runs kubectl as the cluster's administrator, in the namespace "openstack". */
export function kubectl(args: Command, input?: string | Buffer): Promise<string> {
  return control.run(["kubectl", ...args], input);
}

/** The objects that `kubectl get` lists for these arguments. */
export async function list<T>(...args: string[]): Promise<T[]> {
  return (JSON.parse(await kubectl(["get", "--output=json", ...args])) as { items: T[] }).items;
}

/** Scenarios poll pods all the time, and a kubectl for each look would take a sixth of the machine. */
export async function listPods(query: Record<string, string>): Promise<V1Pod[]> {
  const path = `/api/v1/namespaces/openstack/pods?${String(new URLSearchParams(query))}`;
  const request = get({ socketPath: `/proc/${control.pid}/root${apiSocket}`, path, agent: false });
  const [response] = (await once(request, "response")) as [IncomingMessage];
  return ((await json(response)) as { items: V1Pod[] }).items;
}

export async function apply(...items: object[]): Promise<void> {
  const manifest = JSON.stringify({ apiVersion: "v1", kind: "List", items });
  await kubectl(["apply", "--server-side", "--force-conflicts", "--filename=-"], manifest);
}

/** Makes a Secret, or replaces the keys that this function gave it. */
export function setSecret(name: string, values: Record<string, string>): Promise<void> {
  const data = Object.fromEntries(
    Object.entries(values).map(([key, value]) => [key, Buffer.from(value).toString("base64")]),
  );
  return apply({ apiVersion: "v1", kind: "Secret", metadata: { name }, data });
}

export async function readSecret(name: string, key: string): Promise<string> {
  return kubectl(["get", "secret", name, `--output=go-template={{index .data "${key}" | base64decode}}`]);
}
