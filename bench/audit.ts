// Does `computectl audit` grow linearly, fit 10,000 workloads into 512 MiB, and refuse hostile input at once?
// Run: npx tsx bench/audit.ts
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { stringify } from "yaml";

const MAX_MIB = 512;
/** Four times the workloads may cost this many times as much. Quadratic growth would give 16. */
const MAX_GROWTH = 6;
/** A refusal may cost this many times as much as auditing one workload, which is nearly all start-up. */
const MAX_REFUSAL = 2;

const computectl = resolve(__dirname, "../cli/computectl.js");
const folder = mkdtempSync(join(tmpdir(), "audit-bench-"));
const file = join(folder, "input");
const probe = join(folder, "probe.js");

interface Cost {
  cpuSeconds: number;
  peakMib: number;
}

/** A Deployment of ordinary size. Each has an advisory, and every tenth a privileged container too. */
function workload(index: number): object {
  const labels = { app: `app-${index}`, tier: "backend" };
  const container = (name: string, image: string): object => ({
    name,
    image,
    args: ["--listen", ":8080"],
    env: ["REGION", "LOG_LEVEL", "PEER"].map((variable) => ({ name: variable, value: `${name}-${index}` })),
    ports: [{ name: "http", containerPort: 8080 }],
    readinessProbe: { httpGet: { path: "/ready", port: 8080 } },
    resources: { requests: { cpu: "100m", memory: "128Mi" } },
    securityContext: { privileged: name === "app" && index % 10 === 0, capabilities: { drop: ["ALL"] } },
    volumeMounts: [{ name: "config", mountPath: "/etc/app", readOnly: true }],
  });
  const spec = {
    nodeSelector: { "openstack-control-plane": "enabled" },
    containers: [container("app", "example.com/app:1"), container("proxy", `example.com/p@sha256:${"0".repeat(64)}`)],
    volumes: [{ name: "config", configMap: { name: labels.app } }],
  };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: labels.app, namespace: "apps", labels },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

const yaml = (value: object): string => stringify(value, { aliasDuplicateObjects: false });
const layouts: Record<string, (items: object[]) => string> = {
  documents: (items) => items.map(yaml).join("---\n"),
  "YAML List": (items) => yaml({ kind: "List", items }),
  "JSON List": (items) => JSON.stringify({ kind: "List", items }, null, 4),
};

/** Processor time, unlike the clock, hardly depends on what else the machine is doing. */
function measure(expectedStatus: number): Cost {
  const args = ["--require", probe, computectl, "audit", "--json", file];
  const { status, output } = spawnSync(process.execPath, args, { stdio: ["ignore", "ignore", "pipe", "pipe"] });
  if (status !== expectedStatus) throw new Error(`audit exited with ${String(status)}: ${String(output[2])}`);
  const usage = JSON.parse(String(output[3])) as NodeJS.ResourceUsage;
  return { cpuSeconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6, peakMib: usage.maxRSS / 1024 };
}

function costOf(text: string, expectedStatus = 1): Cost {
  writeFileSync(file, text);
  return measure(expectedStatus);
}

function report(passes: boolean, line: string): void {
  console.log(`${passes ? "ok  " : "FAIL"} ${line}`);
  if (!passes) process.exitCode = 1;
}

function main(): void {
  const reportUsage = `require("fs").writeSync(3, JSON.stringify(process.resourceUsage()))`;
  writeFileSync(probe, `if (require("worker_threads").isMainThread) process.on("exit", () => ${reportUsage});`);
  costOf(yaml(workload(0))); // Fills the compiler's cache.
  const start = measure(1).cpuSeconds;
  console.log(`     one workload: ${start.toFixed(2)} s`);

  for (const [name, layOut] of Object.entries(layouts)) {
    const fleet = (length: number): Cost => costOf(layOut(Array.from({ length }, (_, index) => workload(index))));
    const [quarter, whole] = [fleet(2_500), fleet(10_000)];
    const growth = (whole.cpuSeconds - start) / (quarter.cpuSeconds - start);
    report(
      growth < MAX_GROWTH && whole.peakMib < MAX_MIB,
      `10,000 as ${name} (${(statSync(file).size / 2 ** 20).toFixed(0)} MiB): ${whole.cpuSeconds.toFixed(1)} s, ` +
        `${growth.toFixed(1)} times as long as 2,500, peak ${whole.peakMib.toFixed(0)} MiB`,
    );
  }

  const levels = Array.from({ length: 40 }, (_, n) => `l${n + 1}: &l${n + 1} [*l${n}, *l${n}, *l${n}]`);
  const bomb = costOf(["l0: &l0 [x]", ...levels].join("\n"), 2);
  truncateSync(file, 2 ** 32);
  for (const [name, { cpuSeconds }] of Object.entries({ "an alias bomb": bomb, "a 4 GiB file": measure(2) })) {
    report(cpuSeconds / start < MAX_REFUSAL, `refusing ${name}: ${(cpuSeconds / start).toFixed(1)} times one workload`);
  }
}

try {
  main();
} finally {
  rmSync(folder, { recursive: true });
}
