// What can be wrong with a hypervisor whose pods are ready.
import type { Certificates, Guest } from "../reports";
import type { Problem } from "./problem";

const mostNamed = 5;

export const timeOf = (seconds: number): string => new Date(seconds * 1000).toISOString().replace(/\.\d+/, "");

export function certificateProblems({ notAfter, trouble }: Certificates): Problem[] {
  const expired = notAfter && notAfter * 1000 < Date.now() ? `it expired at ${timeOf(notAfter)}` : "";
  if (!trouble && !expired) return [];
  return [
    {
      cause: "certificate",
      summary: "a certificate is not issued, renewed or loaded",
      evidence: [trouble, expired].filter(Boolean).join("; "),
      next: ["kubectl", "get", "issuers,clusterissuers", "-o", "wide"],
    },
  ];
}

export function guestProblems(node: string, guests: Guest[]): Problem[] {
  const old = guests.filter(({ qemuIsCurrent }) => !qemuIsCurrent);
  if (old.length === 0) return [];
  const named = old.slice(0, mostNamed).map(({ name, qemuBuilt }) => `${name} runs one built at ${timeOf(qemuBuilt)}`);
  return [
    {
      cause: "old-qemu",
      summary: "guests run another QEMU than the image's, until they are migrated or hard-rebooted",
      evidence: `${old.length} of ${guests.length} guests: ${named.join(", ")}`,
      next: ["computectl", "roll", "--drain", "--node", node],
    },
  ];
}
