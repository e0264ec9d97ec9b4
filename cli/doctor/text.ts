import { stripVTControlCharacters } from "node:util";
import { type Group, groups } from "../../lib/groups";
import { few } from "../../lib/settings/text";
import { type Line, styled } from "../output";
import { table } from "../table";
import type { Diagnosis } from "./examine";
import type { Row } from "./node";
import { gistOf, type Problem } from "./problem";

export function asText({ nodes, problems }: Diagnosis<string>): Line[] {
  const [faults, notices] = [problems.filter(({ notice }) => !notice), problems.filter(({ notice }) => notice)];
  const paragraphs = [
    ...(nodes.length > 0 ? [tableOf(nodes)] : []),
    ...groups(faults, gistOf).map(paragraph),
    ...groups(notices, ({ next }) => next).map(noticeOf),
  ];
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

function paragraph(group: Group<Problem<string>>): Line[] {
  const [{ summary, evidence, next }] = group;
  // The end of a log may have colours, which would leave their numbers behind.
  const quoted = stripVTControlCharacters(evidence)
    .split("\n")
    .map((line) => `  ${line}`);
  return [styled("red", whereOf(group) + summary), ...quoted, commandOf(next)];
}

function noticeOf(notices: Group<Problem<string>>): Line[] {
  const kinds = groups(notices, ({ cause }) => cause).map((group) => {
    const guests = group.reduce((sum, { notice }) => sum + (notice?.guests ?? 0), 0);
    return `  ${whereOf(group)}${group[0].summary} (${guests} in all)`;
  });
  const heading = "Notice: guests are behind, until they are migrated or hard-rebooted";
  return [styled("yellow", heading), ...kinds, commandOf(notices[0].next)];
}

function whereOf(group: Problem<string>[]): string {
  const nodes = [...new Set(group.flatMap(({ node }) => node ?? []))];
  return nodes.length > 0 ? `${few(nodes)}: ` : "";
}

const commandOf = (next: string): Line => ["  ", ...styled("cyan", `$ ${next}`)];
