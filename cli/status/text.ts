import { groups } from "../../lib/groups";
import { type Gap, type HostStatus, states } from "../../lib/hypervisors/status/hosts";
import { programs, type Status, type Sums, type ZoneStatus } from "../../lib/hypervisors/status/status";
import { few } from "../../lib/settings/text";
import { type Line, styled } from "../output";
import { table } from "../table";

const unknown = styled("yellow", "unknown");

const columns = [
  { kind: "VCPU", heading: "VCPUS", format: String },
  { kind: "PCPU", heading: "PCPUS", format: String },
  { kind: "MEMORY_MB", heading: "MEMORY", format: (mebibytes: number) => `${Math.floor(mebibytes / 1024)} GiB` },
];

/** A zone of a pool, or the whole fleet. */
interface Row extends Sums, Partial<Pick<ZoneStatus, "couldLoseAHost">> {
  place: Line[];
}

export function asText({ total, zones, nodes, problems }: Status): Line[] {
  const rows: Row[] = [
    ...zones.map((one) => ({ ...one, place: [one.pool, one.zone ?? unknown] })),
    ...(zones.length > 1 ? [{ ...total, place: ["(all)", ""] }] : []),
  ];
  const paragraphs = [
    nodes.length > 0 ? roomTable(rows, total) : ["The stack has no hypervisor."],
    nodes.length > 0 ? versionTable(rows) : [],
    nodeTable(nodes),
    gapLines(problems),
  ];
  return paragraphs.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])).slice(1);
}

function roomTable(rows: Row[], total: Sums): Line[] {
  const shown = columns.filter(({ kind }) => kind !== "PCPU" || total.resources[kind]);
  const amounts = ({ resources, states, uncounted }: Row): Line[] =>
    shown.flatMap(({ kind, format }) =>
      (["used", "free"] as const).map((key) => {
        const amount = resources[kind]?.[key];
        if (amount === undefined) return uncounted.resources > 0 ? unknown : "-";
        const isPartial = key === "used" ? uncounted.resources > 0 : states.unknown !== 0;
        return format(amount) + (isPartial ? "+?" : "");
      }),
    );
  const headings = shown.flatMap(({ heading }) => [`${heading} USED`, "FREE"]);
  return table(
    ["POOL", "ZONE", "HOSTS", ...headings, "COULD LOSE ONE", "STATES"],
    rows.map((row) => [...row.place, String(row.hosts), ...amounts(row), verdictOn(row), statesOf(row)]),
  );
}

function verdictOn({ couldLoseAHost }: Row): Line {
  if (couldLoseAHost === undefined) return "-";
  if (couldLoseAHost === null) return unknown;
  return couldLoseAHost ? styled("green", "yes") : styled("red", "no");
}

function statesOf(row: Row): string {
  return states.flatMap((state) => (row.states[state] === 0 ? [] : `${row.states[state] ?? "?"} ${state}`)).join(", ");
}

function versionTable(rows: Row[]): Line[] {
  const linesOf = ({ place, versions, uncounted }: Row): Line[][] => {
    const cells = programs.map((program) => [
      ...versions[program].map(({ version, count }) => `${version ?? "unknown"} (${count})`),
      ...(program === "qemu" && uncounted.guests > 0 ? [`unknown on ${uncounted.guests} of the hosts`] : []),
    ]);
    return Array.from({ length: Math.max(...cells.map(({ length }) => length)) }, (_, nth) => [
      ...(nth === 0 ? place : ["", ""]),
      ...cells.map((column) => column[nth] ?? (nth === 0 ? "-" : "")),
    ]);
  };
  return table(["POOL", "ZONE", "KERNEL", "LIBVIRT", "QEMU (GUESTS)", "NOVA"], rows.flatMap(linesOf));
}

/** After an update every host is outdated, which the sums say well enough. */
function nodeTable(nodes: HostStatus[]): Line[] {
  const rows = nodes
    .filter((host) => host.states.some(({ state }) => state !== "ready" && state !== "outdated"))
    .map(({ pool, zone, node, states }) => {
      const words = states.map(({ state, why }) => (why ? `${state} (${why})` : state));
      return [pool, zone ?? unknown, node, words.join(", ")];
    });
  return rows.length > 0 ? table(["POOL", "ZONE", "NODE", "STATES"], rows) : [];
}

/** One outage is one line, though each node's message has its own pod and address. */
function gapLines(problems: Gap[]): Line[] {
  return groups(problems, ({ message }) => message.replace(/\S*(\d|-\w{5}\b)\S*/g, "")).map((group) => {
    const nodes = group.flatMap(({ node }) => node ?? []);
    return `${nodes.length > 0 ? few(nodes) : "All nodes"}: cannot read ${group[0].message}`;
  });
}
