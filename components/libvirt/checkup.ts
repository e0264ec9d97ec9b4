// What can be wrong with a hypervisor whose libvirt pod is ready. scripts/report.py answers.
import { z } from "zod";
import { type Checkup, doubtedKey, type Examined, type Finding, NotUnderstood, type Patient } from "../../lib/checkup";
import { oldAmong } from "../../lib/ceph-keys";
import { type ReportedGuest as Guest, reportedGuests } from "../../lib/reported-guests";
import { script } from "../../lib/workload/containers";
import { Authorities } from "./authorities";
import { libvirtDaemon } from "./daemon";

const chain = z.object({ own: z.string(), trusted: z.string() });

const certificates = z.object({
  /** When the first of them expires, in seconds, unless one is missing. */
  notAfter: z.number().nullable(),
  /** Why one is not issued, renewed or loaded. */
  trouble: z.string(),
  chains: z.object({ api: chain, vnc: chain }).partial(),
});

const hypervisor = z.object({
  guests: reportedGuests,
  doubtedKeys: z.array(z.string()).default([]),
  /** Some of the nodes for whose sake libvirt's API is open to QEMU's key. */
  olderNodes: z.array(z.string()).default([]),
  /** Why it is not installed. */
  shutdownUnit: z.array(z.string()).default([]),
});

const mostNamed = 5;

const catchUp: Finding["next"] = ["computectl", "roll", "--drain", "--behind"];

const timeOf = (seconds: number): string => new Date(seconds * 1000).toISOString().replace(/\.\d+/, "");

export function libvirtCheckup(replacedCeph: string[] = []): Checkup {
  const authorities = new Authorities();
  return {
    daemon: libvirtDaemon,
    async examine(patient) {
      const parts = await Promise.all([
        examineCertificates(patient, authorities),
        examineHypervisor(patient, replacedCeph),
      ]);
      return {
        facts: { ...parts[0].facts, ...parts[1].facts },
        findings: parts.flatMap(({ findings = [] }) => findings),
      };
    },
    compare: () => authorities.splits(),
  };
}

function read<T>(form: z.ZodType<T>, report: string): T {
  const { data } = form.safeParse(JSON.parse(report));
  if (!data) throw new NotUnderstood("its report.py answers in another form");
  return data;
}

async function examineCertificates({ node, runs, ask }: Patient, authorities: Authorities): Promise<Examined> {
  if (!runs("certificates")) return {};
  const report = await ask("certificates", script("report.py", "certificates"));
  const { notAfter, trouble, chains } = read(certificates, report);
  authorities.add(node, chains);

  const facts = notAfter ? { certificateExpires: timeOf(notAfter) } : {};
  const expired = notAfter && notAfter * 1000 < Date.now() ? `it expired at ${timeOf(notAfter)}` : "";
  if (!trouble && !expired) return { facts };
  const finding: Finding = {
    cause: "certificate",
    summary: "a certificate is not issued, renewed or loaded",
    evidence: [trouble, expired].filter(Boolean).join("; "),
    next: ["kubectl", "get", "issuers,clusterissuers", "-o", "wide"],
  };
  return { facts, findings: [finding] };
}

async function examineHypervisor({ pod, runs, ask }: Patient, replacedCeph: string[]): Promise<Examined> {
  if (!runs("libvirt")) return {};
  const report = await ask("libvirt", script("report.py", "guests", "warnings"));
  const { guests, doubtedKeys, olderNodes, shutdownUnit } = read(hypervisor, report);
  const unprotected = (evidence: string): Finding => ({
    cause: "shutdown-unit",
    summary: "a shutdown of the node would cut its guests' power",
    evidence,
    next: ["kubectl", "logs", pod, "-c", "libvirt"],
  });
  return {
    facts: { guests: guests.length },
    findings: [
      ...oldQemu(guests),
      ...sharedUser(guests),
      ...oldCephKeys(guests, replacedCeph),
      ...sharedKey(olderNodes),
      ...doubtedKeys.map(doubtedKey),
      ...shutdownUnit.map(unprotected),
    ],
  };
}

function oldQemu(guests: Guest[]): Finding[] {
  const old = guests.filter(({ qemuIsCurrent }) => !qemuIsCurrent);
  if (old.length === 0) return [];
  const named = old.slice(0, mostNamed).map(({ name, qemuBuilt }) => `${name} runs one built at ${timeOf(qemuBuilt)}`);
  return [
    {
      cause: "old-qemu",
      summary: "guests run another QEMU than the image's",
      evidence: `${old.length} of ${guests.length} guests: ${named.join(", ")}`,
      next: catchUp,
      notice: { guests: old.length },
    },
  ];
}

function sharedUser(guests: Guest[]): Finding[] {
  const exposed = guests.filter(({ isIsolated }) => !isIsolated).map(({ name }) => name);
  if (exposed.length === 0) return [];
  return [
    {
      cause: "qemu-user",
      summary: "guests do not run as QEMU's own user",
      evidence: `${exposed.length} of ${guests.length} guests: ${exposed.join(", ")}`,
      next: catchUp,
      notice: { guests: exposed.length },
    },
  ];
}

const oldKeyFindings = {
  revoked: {
    cause: "revoked-ceph-key",
    summary: "guests hold a key that Ceph no longer accepts, and will lose their disks unless they are migrated",
  },
  replaced: {
    cause: "old-ceph-key",
    summary: "guests hold the key of a replaced Ceph entry, so it must not be revoked yet",
  },
};

function oldCephKeys(guests: Guest[], replaced: string[]): Finding[] {
  // Silence would tell the operator that the key may be revoked.
  if (replaced.length > 0 && guests.some(({ cephKeys }) => !cephKeys))
    throw new NotUnderstood("its report.py does not say which Ceph keys its guests hold");
  return Object.entries(oldKeyFindings).flatMap(([state, finding]): Finding | [] => {
    const holders = guests.flatMap(({ name, cephKeys = {} }) => {
      const entries = Object.entries(oldAmong(cephKeys, replaced)).filter((key) => key[1] === state);
      return entries.length > 0 ? `${name} (${entries.map(([entry]) => `ceph.${entry}`).join(", ")})` : [];
    });
    const evidence = `${holders.length} of ${guests.length} guests: ${holders.join(", ")}`;
    const notice = state === "replaced" && { notice: { guests: holders.length } };
    return holders.length > 0 ? { ...finding, evidence, next: catchUp, ...notice } : [];
  });
}

function sharedKey(olderNodes: string[]): Finding[] {
  return olderNodes.map((node) => ({
    cause: "shared-key",
    summary: "QEMU's key opens libvirt's API while a hypervisor of a chart or of an earlier release remains",
    evidence: `${node} is one; update it, hand it over or retire it`,
    next: ["kubectl", "get", "pods", "--field-selector", `spec.nodeName=${node}`],
  }));
}
