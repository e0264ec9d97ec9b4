// Who holds each virtual address. The node's interfaces are asked, since keepalived's own state may be wrong.
import ipaddr from "ipaddr.js";
import type { Checkup, Finding, Patient } from "../../lib/checkup";
import { labels } from "../../lib/labels";
import { hostPart } from "../../lib/settings/fields";
import { byName } from "../../lib/settings/text";
import { keepalivedDaemon } from "./daemon";

interface Instance {
  routerId: number;
  addresses: string[];
}

interface Gateway {
  /** Every address of the node. */
  addresses: string[];
  /** By instance: MASTER, BACKUP or FAULT. */
  states: Map<string, string>;
}

type Silence = "not running" | "unknown";

/** By node. */
type Gateways = Map<string, Gateway | Silence>;

const canonical = (address: string): string => ipaddr.parse(hostPart(address)).toString();

export function keepalivedCheckup(instances: Record<string, Instance>): Checkup {
  const gateways: Gateways = new Map();
  return {
    daemon: keepalivedDaemon,
    async examine(patient) {
      const runs = patient.runs("keepalived");
      // It stays so if the question fails.
      gateways.set(patient.node, runs || !patient.nodeIsReady ? "unknown" : "not running");
      if (!runs) return {};
      const gateway = await gatewayOf(patient);
      gateways.set(patient.node, gateway);
      return { facts: { addresses: addressesOf(instances, gateway) } };
    },
    compare: () => addressProblems(instances, new Map([...gateways].sort(([a], [b]) => byName(a, b)))),
  };
}

async function gatewayOf({ ask }: Patient): Promise<Gateway> {
  const script = "ip -oneline address && shopt -s nullglob && (grep -H . /dev/null /run/keepalived/*.state || true)";
  const listing = await ask("keepalived", ["bash", "-c", script]);
  return {
    addresses: [...listing.matchAll(/ inet6? (\S+)/g)].map(([, address = ""]) => canonical(address)),
    states: new Map([...listing.matchAll(/([^/]+)\.state:(\w+)$/gm)].map(([, name = "", state = ""]) => [name, state])),
  };
}

function addressesOf(instances: Record<string, Instance>, gateway: Gateway): string[] {
  const virtual = Object.values(instances).flatMap(({ addresses }) => addresses.map(canonical));
  return virtual.filter((address) => gateway.addresses.includes(address));
}

function addressProblems(instances: Record<string, Instance>, gateways: Gateways): Finding[] {
  const next: Finding["next"] = ["kubectl", "logs", "-l", `${labels.app}=keepalived`, "--prefix", "--tail=20"];
  return Object.entries(instances).flatMap(([name, { addresses, routerId }]) => {
    const stateOf = (gateway: Gateway | Silence): string =>
      typeof gateway === "string" ? gateway : (gateway.states.get(name) ?? "not running");
    const states = [...gateways.values()].map(stateOf);
    const listed = [...gateways].map(([node, gateway]) => `${stateOf(gateway)} on ${node}`);
    const seen = `instance ${name} is ${listed.join(", ") || "on no node"}`;

    return addresses.map(canonical).flatMap((address): Finding[] => {
      const holds = (gateway: Gateway | Silence): boolean =>
        typeof gateway !== "string" && gateway.addresses.includes(address);
      const holders = [...gateways].filter(([, gateway]) => holds(gateway)).map(([node]) => node);
      if (holders.length > 1) {
        const evidence = `${seen}; they do not hear each other, so see that IP protocol 112 passes between them`;
        return [{ cause: "address-doubled", summary: `${address} is on ${holders.join(" and ")}`, evidence, next }];
      }
      // A node that cannot be asked may well be the holder, and is a problem of its own.
      if (holders.length === 1 || states.includes("unknown")) return [];
      const evidence = states.includes("BACKUP")
        ? `${seen}; a standby hears some other router advertise the id ${routerId}`
        : seen;
      return [{ cause: "address-unheld", summary: `no node of the stack holds ${address}`, evidence, next }];
    });
  });
}
