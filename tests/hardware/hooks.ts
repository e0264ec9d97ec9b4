// Mocha's root hooks for the hardware tier. With KEEP_LAB set, the lab stays up, and the next run goes on with it.
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context, RootHookObject } from "mocha";
import { installLab, labIsUp, removeLab, startLab } from "../lab/lifecycle";
import { control } from "../lab/machine/host";
import { logDirectory } from "../lab/machine/paths";
import { step } from "../lab/machine/progress";
import { words } from "../lab/machine/shell";
import { stretchWaits } from "../support/wait";
import { nodeDisk } from "./build";
import { createFlavor, deploy, startIscsiArray, startKernelSwitch } from "./cloud";
import { node4 } from "./node";

if (labIsUp() && !node4.running) throw new Error("Another lab is up. Remove it first: npm run lab -- down");

let watch: NodeJS.Timeout | undefined;

/** Mocha fails whatever is running when a timer throws. Every wait would otherwise run to its end. */
function failOnCrash(): void {
  const { crash } = node4;
  if (!crash) return;
  clearInterval(watch);
  throw new Error(`${node4.name} has crashed. Its console ends:\n${crash}`);
}

async function start(): Promise<void> {
  await installLab();
  await nodeDisk();
  await startLab({ members: [], slowNodes: true });
  watch = setInterval(failOnCrash, 1000);
  await node4.create();
  await Promise.all([step("boot node4", () => node4.boot()), startIscsiArray(), createFlavor()]);
  await node4.addVirtualFunctions();
  await startKernelSwitch();
  await node4.label({ "openstack-compute-node": "enabled" });
  await step("pulumi up", deploy);
}

async function saveEvidence(): Promise<void> {
  const folder = join(logDirectory, "evidence");
  await mkdir(folder, { recursive: true });
  const reports = {
    pods: control.attempt(words("kubectl describe pods")),
    ...(!node4.crash && {
      journal: node4.attempt(words("journalctl --no-pager")),
      logs: node4.attempt(["sh", "-c", "tail -n 2000 /var/log/pods/*/*/*.log /var/log/libvirt/qemu/*.log"]),
    }),
  };
  for (const [name, report] of Object.entries(reports)) {
    const { stdout, stderr } = await report;
    await writeFile(join(folder, `${name}.txt`), stdout + stderr);
  }
  console.error(`lab: evidence is in ${folder}`);
}

export const mochaHooks: RootHookObject = {
  async beforeAll(this: Context): Promise<void> {
    this.timeout("120m"); // A first run builds every root and image.
    stretchWaits(5);
    if (labIsUp()) watch = setInterval(failOnCrash, 1000);
    else await start();
  },

  async afterAll(): Promise<void> {
    clearInterval(watch);
    try {
      if (node4.running) await saveEvidence();
    } finally {
      if (!process.env.KEEP_LAB) await removeLab();
    }
  },
};
