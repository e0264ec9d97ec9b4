import ipaddr from "ipaddr.js";
import type { z } from "zod";
import { credential } from "../../lib/settings/credentials";
import { daemonFields, tolerations, waitSeconds } from "../../lib/settings/daemon-settings";
import {
  address,
  cidr,
  decimal,
  entryName,
  hostPart,
  integer,
  interfaceName,
  listOf,
  mapOf,
  nodeSelector,
  section,
  toggle,
} from "../../lib/settings/fields";
import { parseOrThrow, type Problem, report } from "../../lib/settings/problems";
import { site } from "../../lib/settings/site";
import { lineOfText } from "../../lib/settings/text";
import { keepalivedPassword } from "./format";

const healthCheck = section({
  command: listOf(lineOfText)
    .min(1, "is empty; give a program and its arguments")
    .describe("The health check's command and arguments. It runs in keepalived's container, with no shell."),
  intervalSeconds: integer(1, 3600)
    .default(2)
    .describe("The time between health checks, which is also the time limit for each."),
  fall: integer(1, 100)
    .default(2)
    .describe("The number of failed health checks in a row after which the node gives up the addresses."),
  rise: integer(1, 100)
    .default(2)
    .describe("The number of passed health checks in a row after which the node may hold the addresses again."),
});

const instanceFields = section({
  interface: interfaceName.describe(
    "The network interface for the virtual addresses. It needs an address of its own, of the same IP family.",
  ),
  routerId: integer(1, 255).describe(
    "The VRRP router ID. It must be unique on the network segment, which only you can check, so it has no default.",
  ),
  addresses: listOf(cidr, 20)
    .min(1, "is empty; give at least one address")
    .describe("The virtual addresses with their prefix lengths, either all IPv4 or all IPv6."),
  peers: listOf(address)
    .default([])
    .describe(
      "For unicast VRRP: the address that each keepalived node has on the interface. Without it, VRRP uses multicast.",
    ),
  priority: integer(1, 254)
    .default(100)
    .describe("The VRRP priority. Every node gets the same one, so it matters only against routers outside the stack."),
  version: integer(2, 3)
    .default(3)
    .describe("The VRRP version. Version 2 fails over more slowly and is IPv4 only, but supports a password."),
  advertSeconds: decimal(0.01, 40)
    .optional()
    .describe("The time between VRRP advertisements. By default, 0.2 in version 3 and 1 in version 2."),
  password: credential(keepalivedPassword, "keepalived password")
    .optional()
    .describe("The password for VRRP version 2, of up to 8 characters."),
  healthCheck: healthCheck
    .optional()
    .describe("A command that must keep passing on a node for it to hold the addresses."),
});

export type Instance = z.output<typeof instanceFields>;

export function familyOf(address: string | undefined): 4 | 6 {
  return address?.includes(":") ? 6 : 4;
}

/** Only an address that a host can have on a network. */
function isUnusable(address: string): boolean {
  const ranges = ["unspecified", "loopback", "multicast", "broadcast", "ipv4Mapped"];
  return ipaddr.isValid(address) && ranges.includes(ipaddr.parse(address).range());
}

const unusable = "holds an unspecified, loopback, multicast or broadcast address; give one that a host can have";

function instanceProblems({
  interface: link,
  healthCheck,
  addresses,
  peers,
  version,
  advertSeconds = 1,
  password,
}: Instance): Problem[] {
  const family = familyOf(addresses[0]);
  const steps = advertSeconds * (version === 2 ? 1 : 100);
  const rules: [broken: boolean, key: string, message: string][] = [
    [
      link === "lo",
      "interface",
      "is the loopback, on which keepalived runs no VRRP; name the one that the nodes share",
    ],
    [addresses.map(hostPart).some(isUnusable), "addresses", unusable],
    [peers.some(isUnusable), "peers", unusable],
    [
      addresses.some((one) => one.endsWith("/0")),
      "addresses",
      "has the prefix length 0, which would put all of the internet on the interface; give the network's",
    ],
    [
      healthCheck?.command[0]?.trim() === "",
      "healthCheck",
      "has a command with no program, which never passes; name one first",
    ],
    [addresses.some((one) => familyOf(one) !== family), "addresses", "mixes IPv4 and IPv6; make one instance for each"],
    [peers.some((one) => familyOf(one) !== family), "peers", `must all be IPv${family}, as the addresses are`],
    [
      peers.length === 1 || new Set(peers).size < peers.length,
      "peers",
      "must list two or more nodes, each once, this one included",
    ],
    [
      addresses.some((one) => peers.includes(hostPart(one))),
      "peers",
      "holds a virtual address; list the nodes' own addresses",
    ],
    [family === 6 && version === 2, "version", "must be 3 for IPv6, which has no password"],
    [
      version === 3 && password !== undefined,
      "password",
      "does not exist in VRRP version 3; remove it, or for IPv4 set version to 2",
    ],
    [
      Math.abs(steps - Math.round(steps)) > 1e-9,
      "advertSeconds",
      `must be in ${version === 2 ? "whole" : "hundredths of"} seconds in version ${version}`,
    ],
  ];
  return rules.filter(([broken]) => broken).map(([, key, message]) => ({ path: [key], message }));
}

function clashes(instances: Record<string, Instance>): Problem[] {
  const owners = new Map<string, string>();
  const claim = (name: string, key: string, claimed: string, fix: string): Problem[] => {
    const owner = owners.get(claimed);
    owners.set(claimed, name);
    return owner ? [{ path: [name, key], message: `repeats one of the instance "${owner}"; ${fix}` }] : [];
  };
  return Object.entries(instances).flatMap(([name, { interface: link, routerId, addresses }]) => [
    ...claim(name, "routerId", `${link} ${familyOf(addresses[0])} ${routerId}`, "on one interface, each needs its own"),
    ...addresses.flatMap((one) => claim(name, "addresses", hostPart(one), "list each address once")),
  ]);
}

const instance = instanceFields.superRefine((settings, context) => {
  report(context, instanceProblems(settings));
});

export const keepalived = section({
  nodeSelector: nodeSelector
    .prefault({ "openstack-control-plane": "enabled" })
    .describe("The labels of the nodes that run keepalived, and so may hold the virtual addresses."),
  tolerations: tolerations.default([]).describe("Tolerations for keepalived's pods."),
  instances: mapOf(entryName, instance)
    .refine((instances) => Object.keys(instances).length > 0, "is empty; add an instance, or remove keepalived")
    .superRefine((instances, context) => {
      report(context, clashes(instances));
    })
    .describe("VRRP instances: groups of addresses that move together, each under a name of your choice."),
  waitForNetworkAgent: toggle
    .default(false)
    .describe(
      "Makes keepalived wait for `network.agent` too. Use it when that agent creates the interface. While no node's agent is ready, it waits only 30 s.",
    ),
  waitSeconds,
  ...daemonFields(["keepalived", "gate"], { cpu: "50m", memory: "32Mi" }),
});

export const args = section({ namespace: site.namespace, images: site.images, network: site.network, keepalived });

export type KeepalivedSettings = z.output<typeof args>;

export function parseKeepalived(input: unknown): KeepalivedSettings {
  return parseOrThrow(args, input);
}
