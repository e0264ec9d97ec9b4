// What do our own processes take on a hypervisor, and does the certificate agent leave the API alone between renewals?
import assert from "node:assert/strict";
import { ensureDeployed, kubectl, node1, up } from "../../tests/lab/drivers";
import { defineOperatorKinds, monitored } from "../../tests/lab/cloud/prometheus";
import { waitFor } from "../../tests/support/wait";
import { runs } from "./timings";

const goalMiB = 30;

const agent = "^bash /pod/pause.sh .*certificate_agent.py";

/** All that we add to a hypervisor and that stays, by process id. nova's wrapper is in nova's own process. */
async function processes(): Promise<Record<string, string[]>> {
  return {
    "libvirtd's supervisor": [await pidOf("--full", "^python3 .*/pod/run_libvirtd.py")],
    "certificate agent": [await pidOf("--full", agent), await agentsSleep()],
    "certificates' metrics": [await pidOf("--full", "^perl /pod/serve.pl .*certificates.sh")],
  };
}

function pidOf(...criteria: string[]): Promise<string> {
  return waitFor(`a process with ${criteria.join(" ")}`, () => node1.run(["pgrep", "--oldest", ...criteria]));
}

async function agentsSleep(): Promise<string> {
  return pidOf("--parent", await pidOf("--full", agent));
}

/**
 * In MiB. A page that two of them share counts once, and one that they share with any other program counts in full.
 * The lab's nodes share their images' files, so the kernel's own proportional figure would flatter us.
 */
async function residentMemory(pids: string[]): Promise<number> {
  const pages = new Map<string, number>();
  for (const pid of pids) {
    const mappings = (await node1.run(["cat", `/proc/${pid}/smaps`])).split(/\n(?=[0-9a-f]+-)/);
    for (const mapping of mappings) {
      const kib = (field: string): number => Number(new RegExp(`^${field}: +(\\d+)`, "m").exec(mapping)?.[1]);
      const [range, , offset, , inode, path] = mapping.split(/\s+/);
      const file = [inode, path, offset].join();
      pages.set([pid, range].join(), kib("Anonymous"));
      pages.set(file, Math.max(pages.get(file) ?? 0, kib("Rss") - kib("Anonymous")));
    }
  }
  return [...pages.values()].reduce((sum, kib) => sum + kib) / 1024;
}

/** By the API server's own count. They are all that the agent's code can ask; cert-manager watches and updates. */
async function agentCalls(): Promise<number> {
  const counters = (await kubectl(["get", "--raw", "/metrics"]))
    .split("\n")
    .filter((line) => /^apiserver_request_total.*resource="certificaterequests".*verb="(POST|GET|DELETE)"/.test(line));
  return counters.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}

async function callsDuring(work: () => Promise<unknown>): Promise<number> {
  const before = await agentCalls();
  await work();
  return (await agentCalls()) - before;
}

/** Cuts the agent's pause short, and waits until it has done its round and pauses again. */
async function wakeAgent(): Promise<void> {
  await node1.sh(`rm /run/libvirt/openstack-compute.*.validity; kill ${await agentsSleep()}`);
  await waitFor("the agent's round", () => node1.sh("cat /run/libvirt/openstack-compute.{api,vnc}.validity"));
  await agentsSleep();
}

async function renew(): Promise<void> {
  await node1.sh("rm /etc/pki/{qemu,libvirt-vnc}/current/record.json");
  await wakeAgent();
}

function verdict(passes: boolean, text: string): void {
  console.log(`${passes ? "ok  " : "FAIL"} ${text}`);
  if (!passes) process.exitCode = 1;
}

export async function measureFootprint(): Promise<void> {
  await defineOperatorKinds();
  await up(monitored);
  try {
    await agentsSleep();
    const idle = await callsDuring(async () => {
      for (let round = 0; round < runs; round++) await wakeAgent();
    });
    const renewing = await callsDuring(renew);
    assert.ok(renewing > 0, "the count misses the calls of a renewal, so it proves nothing");
    verdict(idle === 0, `API calls: ${idle} in ${runs} rounds of the agent, ${renewing} to renew both certificates`);

    const ours = await processes();
    for (const [name, pids] of Object.entries(ours)) {
      console.log(`     ${name}: ${(await residentMemory(pids)).toFixed(1)} MiB`);
    }
    const total = await residentMemory(Object.values(ours).flat());
    verdict(total < goalMiB, `memory, with shared pages counted once: ${total.toFixed(1)} MiB`);
  } finally {
    await ensureDeployed();
  }
}
