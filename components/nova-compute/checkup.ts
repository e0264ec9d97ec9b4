// What keeps servers off a hypervisor whose pods are ready. scripts/nova_report.py answers, with nova's own credentials.
import { type Checkup, doubtedKey, type Finding, type Patient } from "../../lib/checkup";
import { marks } from "../../lib/marks";
import { script } from "../../lib/workload/containers";
import { novaDaemon } from "./daemon";
import { hasMemberships } from "./memberships";
import type { NovaComputeSettings } from "./schema";

interface Host {
  host: string;
  disabled: boolean;
  disabledReason: string | null;
  forcedDown: boolean;
  mapped: boolean;
  differences: Difference[];
  doubtedKeys: string[];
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

export function novaCheckup(pools: NovaComputeSettings[]): Checkup {
  const cells = new Map(pools.map(({ pool, controlPlane }) => [pool.name, JSON.stringify(controlPlane)]));
  /** For each cell, a nova that answers. */
  const witnesses = new Map<string | undefined, Patient>();
  const withMemberships = new Set(pools.filter(hasMemberships).map(({ pool }) => pool.name));
  const examined = new Set<string>();
  return {
    daemon: novaDaemon,
    async examine(patient) {
      examined.add(shortName(patient.node));
      const host = patient.isReady ? await askNova<Host>(patient, "host") : undefined;
      if (!host) return {};
      witnesses.set(cells.get(patient.pool ?? ""), patient);
      const refusals = withMemberships.has(patient.pool ?? "") ? await membershipFindings(patient) : [];
      return { facts: { host: host.host }, findings: [...findingsAbout(patient.node, host), ...refusals] };
    },
    async compare(nodes) {
      const answers = await Promise.all([...witnesses.values()].map((one) => askNova<Abandoned[]>(one, "abandoned")));
      const hosts = new Map(answers.flatMap((answer) => answer ?? []).map((one) => [one.host, one]));
      // A node that should run nova is a problem already if it does not.
      return [...hosts.values()]
        .filter(({ host }) => !examined.has(shortName(host)))
        .map((one) => abandoned(one, nodes));
    },
  };
}

/** Nothing from a pod of 0.1.0, which lacks the script. */
async function askNova<T>({ ask }: Patient, question: string): Promise<T | undefined> {
  const ifThere = ["bash", "-c", '[[ ! -e /pod/nova_report.py ]] || exec "$@"', "report"];
  const reply = await ask("nova-compute", [...ifThere, ...script("nova_report.py", question)]);
  const { answer, error } = JSON.parse(reply || "{}") as { answer?: T; error?: string };
  if (error) throw new Error(`nova-compute cannot answer: ${error}`);
  return answer;
}

/** Nothing from a pod that is older than the settings, and lacks the file. */
async function membershipFindings({ ask }: Patient): Promise<Finding[]> {
  const reply = await ask("nova-compute", [
    "bash",
    "-c",
    '[[ ! -e $1 ]] || cat "$1"',
    "read",
    "/run/nova/aggregates.json",
  ]);
  const refusals = JSON.parse(reply || "[]") as string[];
  if (refusals.length === 0) return [];
  return [
    {
      cause: "aggregates-differ",
      summary: "the host's zone or aggregates are not those that the stack gives it",
      evidence: refusals.join("\n"),
      next: ["openstack", "aggregate", "list", "--long"],
    },
  ];
}

function findingsAbout(node: string, report: Host): Finding[] {
  const { host, disabled, disabledReason, forcedDown, mapped, differences, doubtedKeys } = report;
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
  if (differences.length > 0) {
    findings.push({
      cause: "placement-differs",
      summary: "Placement has other values for the host than the stack",
      evidence: differences.map(describe).join("\n"),
      next: ["openstack", "resource", "provider", "list", "--name", host],
    });
  }
  return findings;
}

function describe({ resource, field, found, option, wanted }: Difference): string {
  const values = `${resource} has the ${field} ${found}`;
  const unset = /^initial_(\w+)_allocation_ratio$/.exec(option)?.[1];
  if (!unset) return `${values}, but ${option} is ${wanted}; nova puts it back at its next refresh`;
  return (
    `${values}, but a new host would get ${wanted}. nova keeps a ratio that is not set: set nova.allocationRatios.${unset}, ` +
    `or nova.conf.DEFAULT.${option} to ${found} if you manage it in Placement`
  );
}

function abandoned({ host, servers }: Abandoned, nodes: string[]): Finding {
  return {
    cause: "abandoned-guests",
    node: nodes.find((node) => shortName(node) === shortName(host)),
    summary: "servers are on a host that runs none of the stack's pods, so nova cannot manage them",
    evidence:
      `${host} sends no heartbeat and has ${servers} ${servers === 1 ? "server" : "servers"}, which may well be running; ` +
      "give the node the labels of nodes.selector again",
    next: ["openstack", "server", "list", "--all-projects", "--host", host],
  };
}

/** Kubernetes and nova may know a node with or without its domain. */
function shortName(name: string): string {
  return name.toLowerCase().replace(/\.[a-z].*/, "");
}
