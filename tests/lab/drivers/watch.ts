// `computectl watch`, as the stack deploys it.
import type { CoreV1Event, V1Pod } from "@kubernetes/client-node" with { "resolution-mode": "import" };
import type { Config } from "../../support/stack";
import { waitFor } from "../../support/wait";
import { kubectl, list, setSecret } from "../cloud/kubectl";
import { admin, keystone } from "../cloud/openstack-api";
import { control } from "../machine/host";
import { type Node, nodes } from "../machine/node";
import { ensureDeployed } from "./deployment";
import { watchImage } from "./watch-image";
import { isReady, Workload } from "./workloads";

export const replicas = new Workload("watch");

const secret = "keystone-admin";
const metricsPort = 9179;
const events = ["events", "--namespace=default", "--field-selector=source=computectl-watch"];

export async function deployWatch(changes: Config = {}): Promise<void> {
  await setSecret(secret, {
    OS_AUTH_URL: keystone.url,
    OS_USERNAME: admin.name,
    OS_PASSWORD: admin.password,
    OS_PROJECT_NAME: admin.name,
    OS_PROJECT_DOMAIN_NAME: "Default",
    OS_USER_DOMAIN_NAME: "Default",
  });
  // The lab loses more hosts in an hour than a fleet may.
  const watch = {
    enabled: true,
    credentials: { secret },
    hostsPerHour: 100,
    nodeSelector: { "openstack-compute-node": "enabled" },
  };
  await ensureDeployed({ images: { watch: await watchImage() }, watch, ...changes });
}

/** One of a replica's samples, such as `computectl_watch_leader`. */
export async function metric({ status }: V1Pod, sample: string): Promise<number | undefined> {
  const text = await control.sh(`curl --silent --fail --max-time 5 ${String(status?.podIP)}:${metricsPort}/metrics`);
  const line = text.split("\n").find((one) => one.startsWith(`${sample} `));
  return line ? Number(line.slice(sample.length)) : undefined;
}

export function leader(): Promise<V1Pod> {
  const find = async (): Promise<V1Pod | undefined> => {
    for (const pod of (await replicas.pods()).filter(isReady)) {
      if (await metric(pod, "computectl_watch_leader").catch(() => 0)) return pod;
    }
    return undefined;
  };
  return waitFor("a replica of watch to lead", find, 120);
}

/** Every node of the lab is a hypervisor, so a scenario says which of them the replicas share their fate with. */
export async function placeWatch(leading: Node, standby: Node): Promise<void> {
  for (const node of [leading, standby]) {
    const led = await leader();
    const others = (await replicas.pods()).filter(({ metadata }) => metadata?.uid !== led.metadata?.uid);
    const isPlaced = (node === leading ? [led] : others).every(({ spec }) => spec?.nodeName === node.name);
    if (!isPlaced) await movePods(node === leading ? [led, ...others] : others, node);
  }
  await waitFor("both replicas of watch", async () => (await replicas.pods()).filter(isReady).length === 2, 120);
}

async function movePods(pods: V1Pod[], target: Node): Promise<void> {
  const taint = (word: string): Promise<string> =>
    kubectl(["taint", "node", ...nodes.filter((node) => node !== target).map(({ name }) => name), word]);
  await taint("lab.test/no-watch:NoSchedule");
  try {
    await kubectl(["delete", "pod", "--ignore-not-found", ...pods.map(({ metadata }) => String(metadata?.name))]);
    await replicas.ready(target);
  } finally {
    await taint("lab.test/no-watch-");
  }
}

export async function forgetEvents(): Promise<void> {
  await kubectl(["delete", ...events]);
}

/** Each as "NODE REASON: MESSAGE". */
export async function watchEvents(): Promise<string[]> {
  return (await list<CoreV1Event>(...events)).map(
    ({ involvedObject, reason, message }) => `${String(involvedObject.name)} ${String(reason)}: ${String(message)}`,
  );
}

/** Waits for an Event on the Node whose "REASON: MESSAGE" matches. */
export async function watchSays({ name }: Node, what: RegExp, seconds = 240): Promise<void> {
  const said = async (): Promise<true> => {
    const all = await watchEvents();
    if (all.some((line) => line.startsWith(`${name} `) && what.test(line.slice(name.length + 1)))) return true;
    throw new Error(`It has said:\n${all.join("\n")}`);
  };
  await waitFor(`watch to say ${String(what)} of ${name}`, said, seconds, 1);
}

/** What it has done or tried to do to hosts, each once, as "NODE REASON". */
export async function watchActions(): Promise<string[]> {
  const actions = (await watchEvents()).flatMap((line) => /^\S+ (?!NotFenced|Bmc)\w+/.exec(line) ?? []);
  return [...new Set(actions)].sort();
}
