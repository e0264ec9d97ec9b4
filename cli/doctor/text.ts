import { stripVTControlCharacters } from "node:util";
import { type Group, groups } from "../../lib/groups";
import { type Line, styled } from "../output";
import { table } from "../table";
import type { Diagnosis } from "./examine";
import type { Row } from "./node";
import type { Problem } from "./problem";

const mostNamed = 5;

export function asText({ nodes, problems }: Diagnosis<string>): Line[] {
  const paragraphs = [...(nodes.length > 0 ? [tableOf(nodes)] : []), ...groups(problems, gistOf).map(paragraph)];
  return paragraphs.flatMap((lines) => ["", ...lines]).slice(1);
}

function tableOf(rows: Row[]): Line[] {
  const daemons = [...new Set(rows.toReversed().flatMap((row) => Object.keys(row.daemons)))];
  const headings = ["POOL", "NODE", ...daemons.map((app) => app.toUpperCase()), "CERTIFICATE", "GUESTS", "ADDRESSES"];
  return table(
    headings,
    rows.map((row) => cells(row, daemons)),
  );
}

function cells(row: Row, daemons: string[]): Line[] {
  const states = daemons.map((app) => {
    const { state, outdated } = row.daemons[app] ?? {};
    if (!state) return "-";
    return [...styled(state === "ready" ? "green" : "red", state), ...(outdated ? styled("yellow", ", outdated") : [])];
  });
  const expiry = row.certificateExpires?.slice(0, "2030-01-01".length);
  return [
    row.pool ?? "-",
    row.name,
    ...states,
    expiry ?? "-",
    String(row.guests ?? "-"),
    row.addresses.join(" ") || "-",
  ];
}

/** One outage is one paragraph, though each node reports it with its own name, pod and times. */
function gistOf({ node = "", summary, evidence }: Problem<string>): string {
  const words = evidence.replaceAll(node, "").split(/\s+/);
  return [summary, ...new Set(words.filter((word) => !/\d|-\w{5}\b/.test(word)))].join(" ");
}

function paragraph(group: Group<Problem<string>>): Line[] {
  const [{ summary, evidence, next }] = group;
  const nodes = [...new Set(group.flatMap(({ node }) => node ?? []))];
  const rest = nodes.length > mostNamed ? ` and ${nodes.length - mostNamed} more` : "";
  const where = nodes.length > 0 ? `${nodes.slice(0, mostNamed).join(", ")}${rest}: ` : "";
  // The end of a log may have colours, which would leave their numbers behind.
  const quoted = stripVTControlCharacters(evidence)
    .split("\n")
    .map((line) => `  ${line}`);
  return [styled("red", where + summary), ...quoted, ["  ", ...styled("cyan", `$ ${next}`)]];
}
