// The report as a pull request's comment. Whatever a user wrote is shown as code, where Markdown means nothing.
import { groups } from "../../lib/groups";
import { few } from "../../lib/settings/text";
import type { AddressChange } from "./addresses";
import type { DaemonImpact, Report } from "./report";

const effects: Record<AddressChange["effect"], string> = {
  added: "is new.",
  removed: "**is removed.**",
  moves: "moves to a standby, if its holder stops or restarts.",
  interrupted: "**is unreachable until a new pod is ready:** no standby runs meanwhile.",
  unheld: "**is unreachable from then on:** no node is left to hold it.",
  doubled: "**may be held by two nodes** until all have restarted: old and new pods ignore each other's adverts.",
};

/** GitHub takes 65,536 characters. The sections' shares add up to less, so the first ones cannot crowd out the rest. */
export function asMarkdown(report: Report): string {
  const { stack, passed, hardStops, violations, errors, cautions, daemons, addresses, others, warnings } = report;
  if (passed && [hardStops, cautions, daemons, others].every((list) => list.length === 0)) {
    // What a preview that passes has to say about policies is advice.
    const remarks = warnings.length + violations.length;
    const note = remarks > 0 ? ` The preview has ${count(remarks, "warning")}; see \`--json\`.` : "";
    const gap = warnings.some((warning) => warning.includes("were rotated"))
      ? " A rotated credential would go unseen."
      : "";
    return `No changes to stack ${code(stack)}.${gap}${note}`;
  }
  return [
    `## Stack ${code(stack)}: ${headline(report)}`,
    ...section(
      "Hard stops",
      7000,
      hardStops.map((message) => block(message)),
    ),
    ...section("Policy violations", 7000, violationBlocks(violations)),
    ...section(
      "Errors",
      5000,
      errors.map((message) => block(message)),
    ),
    ...section(
      "Cautions",
      3000,
      cautions.map((message) => block(message)),
    ),
    ...section(passed ? "Pods" : "Pods, as far as the preview got", 16_000, table(daemons)),
    ...section(
      "Virtual addresses",
      2000,
      addresses.map(({ address, effect }) => `- ${code(address)} ${effects[effect]}`),
    ),
    ...section(
      "Privileges",
      4000,
      alike(daemons, privilegeLines).map(([line, whose]) => `- ${whose} ${line}`),
    ),
    ...section(
      "Only for guests started later",
      2000,
      alike(daemons, ({ laterGuests }) => laterGuests).map(([what, whose]) => `- ${whose}: ${what}`),
    ),
    ...section(
      "What changes",
      11_000,
      alike(daemons, diffBlocks).map(([diff, whose]) => `${whose}, ${diff}`),
    ),
    ...section(
      "Changes that restart nothing",
      1500,
      others.map(({ action, kind, name }) => `- ${action} ${kind} ${code(name)}`),
    ),
    ...section(
      "Warnings",
      4000,
      warnings.map((message) => block(message)),
    ),
  ].join("\n");
}

function headline({ passed, daemons }: Report): string {
  if (!passed) return "the preview failed";
  if (daemons.some(({ nodes }) => !nodes)) return `${count(daemons.length, "DaemonSet")} to change`;
  const fates = (["restart", "stop", "start"] as const).flatMap((fate) => {
    const nodes = daemons.flatMap((daemon) => daemon.nodes?.[fate] ?? []);
    return nodes.length > 0 ? `${count(nodes.length, "pod")} to ${fate} on ${count(new Set(nodes).size, "node")}` : [];
  });
  return fates.join(", ") || "no pod restarts";
}

/** Advice that stands on every pull request must not push the pods out of sight. */
function violationBlocks(violations: Report["violations"]): string[] {
  const mandatory = violations.filter(({ level }) => level !== "advisory").map((one) => [one] as const);
  const advice = groups(
    violations.filter(({ level }) => level === "advisory"),
    ({ policy }) => policy,
  );
  return [...mandatory, ...advice].map(([{ level, policy, message }, ...rest]) =>
    block(`${level} [${policy}] ${message}${rest.length > 0 ? `\nAnd ${rest.length} more like it.` : ""}`),
  );
}

function table(daemons: DaemonImpact[]): string[] {
  if (daemons.length === 0) return [];
  const rows = daemons.map(({ daemon, pool, nodes, reasons }) => {
    const numbers = (["restart", "start", "stop", "wait"] as const).map((fate) =>
      nodes ? nodes[fate].length || "" : "?",
    );
    return `| ${[daemon, pool ?? "", ...numbers, reasons.map(code).join(", ")].join(" | ")} |`;
  });
  return ["| Daemon | Pool | Restart | Start | Stop | Left outdated | Why |", "|-|-|-:|-:|-:|-:|-|", ...rows];
}

function privilegeLines({ privileges: { gained, lost } }: DaemonImpact): string[] {
  return [
    ...(gained.length > 0 ? [`**gains** ${gained.map(code).join(", ")}`] : []),
    ...(lost.length > 0 ? [`loses ${lost.map(code).join(", ")}`] : []),
  ];
}

function diffBlocks({ diffs }: DaemonImpact): string[] {
  return diffs.map(({ file, lines }) => `${code(file)}:\n${block(lines.join("\n"), "diff")}`);
}

/** Each message once, with the daemon and the pools that it applies to. */
function alike(daemons: DaemonImpact[], textsOf: (daemon: DaemonImpact) => string[]): [text: string, whose: string][] {
  const groups = new Map<string, { text: string; daemon: string; pools: string[] }>();
  for (const impact of daemons) {
    for (const text of textsOf(impact)) {
      const group = groups.get(impact.daemon + text) ?? { text, daemon: impact.daemon, pools: [] };
      if (impact.pool) group.pools.push(impact.pool);
      groups.set(impact.daemon + text, group);
    }
  }
  return [...groups.values()].map(({ text, daemon, pools }) => [
    text,
    pools.length > 0 ? `${daemon} (${few(pools)})` : daemon,
  ]);
}

function section(title: string, characters: number, items: string[]): string[] {
  if (items.length === 0) return [];
  let used = 0;
  const shown = items.filter((item) => (used += item.length + 1) <= characters);
  const rest = items.length - shown.length;
  return [`\n### ${title}\n`, ...shown, ...(rest > 0 ? [`\n${rest} more are left out here; \`--json\` has all.`] : [])];
}

const longestBlock = 2500;

function block(text: string, language = "text"): string {
  const whole = text.split("\n").map(printable).join("\n");
  const body = whole.length > longestBlock ? `${whole.slice(0, longestBlock)}… (--json has the rest)` : whole;
  const fence = fenceFor(body, 3);
  return `${fence}${language}\n${body}\n${fence}\n`;
}

function code(text: string): string {
  const [body, fence] = [printable(text), fenceFor(text, 1)];
  return body.includes("`") ? `${fence} ${body} ${fence}` : fence + body + fence;
}

function fenceFor(text: string, shortest: number): string {
  return "`".repeat(Math.max(shortest, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));
}

/** Nothing may start a line of its own, drive a terminal, or reorder what a reviewer reads. */
function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
