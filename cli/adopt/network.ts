// Which of a node's addresses serves what, and whose network agent the pods wait for.
import { isIP } from "node:net";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type Cloud, fileOf } from "./cloud";
import { readScript, variableIn } from "./conf-files";
import type { Daemon, Pair } from "./daemon";
import type { Draft } from "./draft";
import { differs, harmless, type Notes } from "./notes";
import type { NovaConf } from "./nova-conf";
import { verdicts } from "./refusals";

export type AddressSource = { interface: string } | { cidr: string };

/** What picks just this address. Nothing for a wildcard, a loopback address or a name. */
export function sourceOfAddress(address = ""): AddressSource | undefined {
  const family = /^(0\.0\.0\.0|127\..*|::1?)$/.test(address) ? 0 : isIP(address);
  return family ? { cidr: `${address}/${family === 4 ? 32 : 128}` } : undefined;
}

/** The charts leave SPICE and serial consoles open to all, and say nowhere from which addresses their proxies come. */
export function consoleProxiesOf({ consoleType, serialConsoleUrl }: Draft, notes: Notes): Draft {
  if (consoleType !== "spice" && serialConsoleUrl === undefined) return {};
  notes.problem(
    "network.consoleProxies",
    "SPICE and serial consoles ask for no password; replace its networks, which admit everyone, with the console proxies'",
  );
  return { consoleProxies: ["0.0.0.0/0", "::/0"] };
}

/** `listening` is where the chart's libvirtd listens, if not everywhere. */
export function networkOf(
  cloud: Cloud,
  pair: Pair,
  conf: NovaConf,
  listening: AddressSource | undefined,
  notes: Notes,
): Draft {
  const scriptAt = (path: string): string[] => readScript(fileOf(cloud, pair.nova, path));
  const initScript = "/tmp/nova-compute-init.sh";
  if (fileOf(cloud, pair.nova, initScript) === undefined)
    notes.tell(`${initScript} of ${pair.nova.name}`, verdicts.unreadable);
  const ofOption = (option: string): AddressSource | undefined => {
    const value = conf.text(option);
    const source = sourceOfAddress(value);
    if (value && !isIP(value) && value !== "$my_ip") {
      conf.problem(
        option,
        "The value is not an IP address; select the same address with network.address or network.migration",
      );
    } else if (!source && conf.chart.values.has(option)) conf.tell(option, verdicts.own);
    return source;
  };
  const address = ofOption("DEFAULT.my_ip") ?? pickedBy(scriptAt(initScript), "hypervisor");
  const inbound = ofOption("libvirt.live_migration_inbound_addr") ?? pickedBy(scriptAt(initScript), "migration");
  const ofResizes = ofOption("libvirt.migration_inbound_addr");
  const consoles = [
    ...["vnc.server_proxyclient_address", "spice.server_proxyclient_address", "serial_console.proxyclient_address"].map(
      ofOption,
    ),
    pickedBy(consoleBranch(scriptAt("/tmp/nova-console-compute-init.sh")), "client"),
  ].filter((source) => source !== undefined);
  const migration = inbound ?? listening;

  const rivals = [
    ...consoles.map((source) => ["consoles", "network.address", source, address] as const),
    ["libvirtd", "network.migration", listening, migration] as const,
    ["resizes", "network.migration", ofResizes, migration ?? address] as const,
  ];
  for (const [user, setting, source, chosen] of rivals) {
    if (!source || isDeepStrictEqual(source, chosen)) continue;
    notes.problem(
      `The address for ${user}, ${"cidr" in source ? `in ${source.cidr}` : `on the interface ${source.interface}`}`,
      `The stack uses the address of ${setting}, which may be another one; check that it is reachable, or change ${setting}`,
    );
  }
  const byRoute = "Where the chart names no interface, it uses the default route's interface";
  if (!address)
    notes.tell(
      "network.address",
      differs(`${byRoute}, while the stack uses the kubelet's address; set it if they differ`),
    );
  if (!migration)
    notes.tell("network.migration", differs(`${byRoute}, while the stack uses network.address; set it if they differ`));
  if (address && consoles.length === 0)
    notes.tell("The address for consoles", differs(`${byRoute}, while the stack uses network.address`));
  const subnet = variableIn(scriptAt("/tmp/ssh-start.sh"), "subnet_address");
  if (subnet && !subnet.endsWith("/0")) {
    notes.tell("The SSH server's subnet_address", differs("The stack's server listens on all of the node's addresses"));
  }
  return { ...backendOf(cloud, pair, conf, notes), address, migration };
}

function pickedBy(script: string[], purpose: string): AddressSource | undefined {
  const [link, cidr] = [variableIn(script, `${purpose}_interface`), variableIn(script, `${purpose}_network_cidr`)];
  return link ? { interface: link } : cidr && !cidr.endsWith("/0") ? { cidr } : undefined;
}

/** The script has a branch for each kind of console, and this starts with the one that it takes. */
function consoleBranch(script: string[]): string[] {
  const test = `== "${variableIn(script, "console_kind") ?? ""}"`;
  return script.slice(script.findIndex((line) => line.includes(test)) + 1);
}

const dependencies = z.array(
  z.object({
    labels: z.record(z.string(), z.string()),
    namespace: z.string().optional(),
    requireSameNode: z.boolean().optional(),
  }),
);

/** The backend whose agent, as OpenStack-Helm labels it, a pod waits for. */
export function stockAgentOf(daemon: Daemon): "ovs" | "ovn" | undefined {
  const awaited = daemon.env("DEPENDENCY_POD_JSON") ?? "";
  return awaited.includes("ovn-controller") ? "ovn" : awaited.includes("neutron-ovs-agent") ? "ovs" : undefined;
}

/** The other pods that one waits for, but libvirt's. */
function othersAwaitedBy(daemon: Daemon): z.output<typeof dependencies> {
  try {
    const all = dependencies.parse(JSON.parse(daemon.env("DEPENDENCY_POD_JSON") ?? ""));
    return all.filter(({ labels }) => !/^(libvirt|ovn-controller|neutron-ovs-agent)$/.test(labels.component ?? ""));
  } catch {
    // kubernetes-entrypoint too waits for nothing then.
    return [];
  }
}

function backendOf({ namespace }: Cloud, { libvirt, nova }: Pair, conf: NovaConf, notes: Notes): Draft {
  const stock = stockAgentOf(libvirt) ?? stockAgentOf(nova);
  const others = [libvirt, nova].flatMap(othersAwaitedBy);
  const foreign = stock ? undefined : others.find(({ requireSameNode }) => requireSameNode);
  for (const { labels } of others.filter((other) => !isDeepStrictEqual(other, foreign))) {
    const selector = Object.entries(labels).map((label) => label.join("="));
    notes.tell(
      `The wait for the pod ${selector.join()}`,
      harmless("The stack's pods wait for one agent on their node"),
    );
  }
  if (stock) return { backend: stock };

  const hasSwitch =
    conf.isSet("os_vif_ovs.ovsdb_connection") || [libvirt, nova].some((daemon) => daemon.hasMount("/run/openvswitch"));
  if (!hasSwitch) {
    notes.problem(
      "network.backend",
      "The chart shows no sign of Open vSwitch, so this setting is none; if the nodes have it, set it to ovs, and network.agent.wait to false",
    );
  }
  const elsewhere = foreign?.namespace === namespace ? undefined : foreign?.namespace;
  return {
    backend: hasSwitch ? "ovs" : "none",
    agent: foreign ? { selector: foreign.labels, namespace: elsewhere } : hasSwitch ? { wait: false } : undefined,
  };
}
