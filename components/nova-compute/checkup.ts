// What keeps servers off a hypervisor whose pods are ready. scripts/questions.py answers, with nova's own credentials.
import { type Checkup, doubtedKey, type Finding, type Patient } from "../../lib/checkup";
import { mayBeSame } from "../../lib/host-names";
import { marks } from "../../lib/marks";
import { askNova } from "./questions";
import { novaDaemon } from "./daemon";

interface Host {
  host: string;
  disabled: boolean;
  disabledReason: string | null;
  forcedDown: boolean;
  cordoned: boolean;
  mapped: boolean;
  differences: Difference[];
  shortfalls: Shortfall[];
  /** Why the host is not in its zone or aggregates. */
  memberships: string[];
  /** A fault of the node's network agent that most other nodes have too. */
  sharedAgentFault: string | null;
  doubtedKeys: string[];
}

/** A reserve that the host's guests leave no room for. */
interface Shortfall {
  resource: "MEMORY_MB" | "DISK_GB";
  reserved: number;
  wanted: number;
}

/** Between a field of the host's inventory in Placement and the option of nova.conf that should decide it. */
interface Difference {
  resource: string;
  field: string;
  found: number;
  option: string;
  wanted: number;
}

interface Abandoned {
  host: string;
  servers: number;
}

export function novaCheckup(pools: Record<string, { cell: string }>): Checkup {
  const cells = new Map(Object.entries(pools).map(([pool, { cell }]) => [pool, cell]));
  /** For each cell, a nova that answers. */
  const witnesses = new Map<string | undefined, Patient>();
  const examined: string[] = [];
  return {
    daemon: novaDaemon,
    async examine(patient) {
      examined.push(patient.node);
      const host = patient.isReady ? await answerOf<Host>(patient, "host") : undefined;
      if (!host) return {};
      witnesses.set(cells.get(patient.pool ?? ""), patient);
      return { facts: { host: host.host }, findings: findingsAbout(patient.node, host) };
    },
    async compare(nodes) {
      const answers = await Promise.all([...witnesses.values()].map((one) => answerOf<Abandoned[]>(one, "abandoned")));
      const hosts = new Map(answers.flatMap((answer) => answer ?? []).map((one) => [one.host, one]));
      // A node that should run nova is a problem already if it does not.
      return [...hosts.values()]
        .filter(({ host }) => !examined.some((node) => mayBeSame(node, host)))
        .map((one) => abandoned(one, nodes));
    },
  };
}

function answerOf<T>({ ask }: Patient, question: "host" | "abandoned"): Promise<T | undefined> {
  return askNova<T>((command) => ask("nova-compute", command), question);
}

function findingsAbout(node: string, report: Host): Finding[] {
  const {
    host,
    disabled,
    disabledReason,
    forcedDown,
    cordoned,
    mapped,
    differences,
    shortfalls,
    memberships,
    sharedAgentFault,
    doubtedKeys,
  } = report;
  const setService = (flag: string): Finding["next"] => [
    "openstack",
    "compute",
    "service",
    "set",
    flag,
    host,
    "nova-compute",
  ];
  const findings = doubtedKeys.map(doubtedKey);
  if (!mapped) {
    findings.push({
      cause: "unmapped",
      summary: "the host is not mapped to a cell, so nova can put no server on it",
      evidence: `nova's API does not know ${host}; run this where the control plane's nova.conf is`,
      next: ["nova-manage", "cell_v2", "discover_hosts", "--by-service"],
    });
  }
  if (forcedDown) {
    findings.push({
      cause: "forced-down",
      summary: "the host is forced down in nova",
      evidence: `nova treats ${host} as dead although it is running, and would let its servers be evacuated`,
      next: setService("--up"),
    });
  }
  if (disabled) {
    const isBy = (who: keyof typeof marks): boolean => disabledReason?.startsWith(marks[who]) ?? false;
    const afterRoll: Finding["next"] = ["computectl", "roll", "--drain", "--node", node];
    findings.push({
      cause: "disabled",
      summary: "the host is disabled in nova, and gets no new servers",
      evidence: `${host}: ${disabledReason ?? "no reason is given"}`,
      next:
        isBy("drain") || isBy("evacuate")
          ? ["computectl", "resume", node]
          : isBy("roll")
            ? afterRoll
            : setService("--enable"),
      // nova does this itself while libvirtd is away.
      awaited: isBy("nova") ? { kind: "libvirt", name: "" } : undefined,
    });
  }
  if (cordoned) {
    findings.push({
      cause: "cordoned",
      summary: "the node is cordoned, and gets no new servers",
      evidence: "with nodes.drainGuard, a hypervisor keeps servers off until it is uncordoned",
      next: ["kubectl", "uncordon", node],
    });
  }
  if (differences.length > 0) {
    findings.push({
      cause: "placement-differs",
      summary: "Placement has other values for the host than the stack",
      evidence: differences.map(describe).join("\n"),
      next: ["openstack", "resource", "provider", "list", "--name", host],
    });
  }
  if (shortfalls.length > 0) {
    findings.push({
      cause: "reserve-short",
      summary: "guests have been given memory or disk that the node needs for itself",
      evidence: [...shortfalls.map(describeShortfall), "the reserve grows as guests leave; move some away"].join("\n"),
      next: ["computectl", "guests", node],
    });
  }
  if (memberships.length > 0) {
    findings.push({
      cause: "aggregates-differ",
      summary: "the host's zone or aggregates are not those that the stack gives it",
      evidence: memberships.join("\n"),
      next: ["openstack", "aggregate", "list", "--long"],
    });
  }
  if (sharedAgentFault) {
    findings.push({
      cause: "network-agents",
      summary: "the network agent is down here and on most other nodes, so the host is not held back for it",
      evidence: sharedAgentFault,
      next: ["openstack", "network", "agent", "list"],
    });
  }
  return findings;
}

function describeShortfall({ resource, reserved, wanted }: Shortfall): string {
  const unit = resource === "MEMORY_MB" ? "MiB of memory" : "GiB of disk";
  return `${reserved} of ${wanted} ${unit} are reserved`;
}

function describe({ resource, field, found, option, wanted }: Difference): string {
  const values = `${resource} has the ${field} ${found}`;
  const unset = /^initial_(\w+)_allocation_ratio$/.exec(option)?.[1];
  if (!unset) return `${values}, but ${option} is ${wanted}; nova puts it back at its next refresh`;
  return (
    `${values}, but a new host would get ${wanted}. An operator or an earlier release set it there: set nova.allocationRatios.${unset}, ` +
    `or nova.conf.DEFAULT.${option} to ${found} if you manage it in Placement`
  );
}

function abandoned({ host, servers }: Abandoned, nodes: string[]): Finding {
  return {
    cause: "abandoned-guests",
    node: nodes.find((node) => mayBeSame(node, host)),
    summary: "servers are on a host that runs none of the stack's pods, so nova cannot manage them",
    evidence:
      `${host} sends no heartbeat and has ${servers} ${servers === 1 ? "server" : "servers"}, which may well be running; ` +
      "give the node the labels of nodes.selector again",
    next: ["openstack", "server", "list", "--all-projects", "--host", host],
  };
}
