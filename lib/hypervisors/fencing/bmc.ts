// A node's BMC, once it is certain to be that node's.
import type { V1Node } from "@kubernetes/client-node";
import { anyFailure, Timeout, until } from "../../wait";
import type { Site } from "../site";
import type { BmcDriver, Endpoint, Power, System } from "./driver";
import { bmcHost, endpointOf, readSecret, type SecretData } from "./endpoint";
import { fenceAgents } from "./fence-agents";
import { byteOrders, digitsOf, isPlaceholder } from "./uuid";

export interface Bmc {
  host: string;
  power(): Promise<Power>;
  /** It ends once the BMC has been asked again, and says off. */
  powerOff(): Promise<void>;
}

export type BmcSite = Pick<Site, "client" | "deployed" | "signal" | "bmcDriver">;

/** Asks a node's BMC whose it is, and fails unless it is that node's. */
export type BmcFinder = (node: V1Node) => Promise<Bmc>;

interface Machine {
  name: string;
  uuid: string;
}

/** How long a BMC has to say off. One that has failed at the command may still have obeyed it. */
const offSeconds = { accepted: 120, failed: 10 };

/** `nodes` are all of the cluster's. The credentials are read once. */
export function bmcFinder({ client, deployed, signal, bmcDriver = fenceAgents }: BmcSite, nodes: V1Node[]): BmcFinder {
  const settings = deployed.record.bmc;
  let secret: Promise<SecretData> | undefined;
  let owners: Map<string, string[]> | undefined;
  return async (node) => {
    if (!settings) throw new Error("the stack names no BMCs; set `bmc`, and run `pulumi up`");
    const [machine, host] = [machineOf(node), bmcHost(node, settings)];
    const doubt = doubtAbout(machine, (owners ??= ownersByUuid(nodes)));
    if (doubt) throw new Error(`the BMC ${host} cannot be known to be ${machine.name}'s: ${doubt}`);
    const endpoint = endpointOf(machine.name, host, settings, await (secret ??= readSecret(client, settings)));
    return connect(machine, endpoint, bmcDriver, signal);
  };
}

function machineOf({ metadata, status }: V1Node): Machine {
  return { name: metadata?.name ?? "", uuid: status?.nodeInfo?.systemUUID ?? "" };
}

/** The Nodes that a BMC could mean by each UUID. */
function ownersByUuid(nodes: V1Node[]): Map<string, string[]> {
  const owners = new Map<string, string[]>();
  for (const { name, uuid } of nodes.map(machineOf)) {
    // Two are enough to name another one.
    for (const digits of byteOrders(uuid)) owners.set(digits, [...(owners.get(digits) ?? []), name].slice(0, 2));
  }
  return owners;
}

function doubtAbout({ name, uuid }: Machine, owners: Map<string, string[]>): string | undefined {
  const fix = "give the machine one of its own in its firmware, and reboot it";
  if (!digitsOf(uuid)) return `the Node has no system UUID; ${fix}`;
  if (isPlaceholder(uuid)) return `the Node's system UUID ${digitsOf(uuid)} is a placeholder; ${fix}`;
  const other = byteOrders(uuid)
    .flatMap((digits) => owners.get(digits) ?? [])
    .find((owner) => owner !== name);
  return other && `the Node ${other} has the same system UUID; delete that Node if it is stale, or else ${fix}`;
}

async function connect(machine: Machine, endpoint: Endpoint, driver: BmcDriver, signal: AbortSignal): Promise<Bmc> {
  const { host } = endpoint;
  const identify = async (): Promise<System> => ownSystem(machine, host, await driver.systems(endpoint, signal));
  const system = await identify();
  // An address may have passed to another BMC since, and an agent believes any page to which it is redirected.
  const confirm = async (): Promise<void> => {
    if ((await identify()).path !== system.path) throw new Error(`the BMC ${host} has renamed its systems; try again`);
  };
  const power = async (): Promise<Power> => {
    const state = await driver.power(endpoint, system, signal);
    if (state === "off") await confirm();
    return state;
  };
  const awaitOff = (seconds: number): Promise<object> =>
    until({ seconds, signal, outlasts: anyFailure, quiet: true, report: () => undefined }, async () =>
      (await power()) === "off"
        ? {}
        : `the BMC ${host} still says that the power is on; check that its user may control the power`,
    );
  return {
    host,
    power,
    async powerOff() {
      await confirm();
      const failure = await driver.powerOff(endpoint, system, signal).catch((error: unknown) => error as Error);
      await awaitOff(failure ? offSeconds.failed : offSeconds.accepted).catch((error: unknown) => {
        throw failure && error instanceof Timeout ? failure : error;
      });
    },
  };
}

function ownSystem({ name, uuid }: Machine, host: string, systems: System[]): System {
  const [system, second] = systems.filter((one) => byteOrders(uuid).includes(digitsOf(one.uuid) ?? ""));
  if (second) throw new Error(`the BMC ${host} has several systems with ${name}'s UUID; give each one of its own`);
  if (system?.flaw) throw new Error(`the BMC ${host} cannot cut ${name}'s power: ${system.flaw}`);
  if (system) return system;
  const found = systems.flatMap((one) => digitsOf(one.uuid) ?? []).join(", ");
  throw new Error(
    found
      ? `the BMC ${host} is another machine's: it has the system UUID ${found}, and ${name} has ${digitsOf(uuid)}; correct the Node's label or \`bmc.host\``
      : `the BMC ${host} gives no system UUID, so it cannot be known to be ${name}'s; update its firmware, or try the other \`bmc.protocol\``,
  );
}
