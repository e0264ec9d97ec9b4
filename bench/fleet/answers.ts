// What the pods of a healthy hypervisor with forty guests print.
import { rootCertificates } from "node:tls";

/** Any certificate that signs itself will do. */
const chain = { own: rootCertificates[0], trusted: rootCertificates[0] };

const guests = Array.from({ length: 40 }, (_, index) => ({
  name: `instance-${index.toString(16).padStart(8, "0")}`,
  pid: 1000 + index,
  qemuBuilt: 1_700_000_000,
  qemuIsCurrent: true,
}));

const host = {
  disabled: false,
  disabledReason: null,
  forcedDown: false,
  mapped: true,
  differences: [],
  shortfalls: [],
  memberships: [],
  sharedAgentFault: null,
  doubtedKeys: [],
};

/** By the end of the command. */
const reports: Record<string, object> = {
  "/report.py guests": guests,
  "/report.py guests warnings": { guests },
  "/report.py certificates": { notAfter: Date.UTC(2099, 0) / 1000, trouble: "", chains: { api: chain, vnc: chain } },
  "/ask_nova.py quiesce": { answer: { busy: [], quiet: true } },
  "/ask_nova.py host": { answer: { ...host, host: "node.example.com" } },
  "/ask_nova.py abandoned": { answer: [] },
};

/** Any other command finds nothing, such as no migration, and prints nothing. */
export function answerTo(command: string[]): string {
  const [, report] = Object.entries(reports).find(([end]) => command.join(" ").endsWith(end)) ?? [];
  return report ? JSON.stringify(report) : "";
}
