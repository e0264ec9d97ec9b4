import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { checkout } from "../../../tools/scratch-project";
import { kubernetesBinaries } from "../../../tools/toolchain";
import {
  cephKeySecret,
  connectToConsole,
  control,
  type Guest,
  hypervisor,
  issueClientCertificates,
  keepalived,
  kubectl,
  lastTick,
  libvirt,
  list,
  type Node,
  node1,
  node2,
  nova,
  novaCompute,
  novaPassword,
  readSecret,
  schedulable,
  Server,
  soleHolder,
  virsh,
} from "../drivers";
import { chart, chartNodes, installChart, removeChart } from "../chart";
import { kubeconfig } from "../cloud/kubernetes";
import { offered } from "../drivers/hypervisors";
import { Sentry } from "../chart/sentry";
import { Stack } from "../../support/stack";
import { waitFor } from "../../support/wait";

const page = readFileSync(join(checkout, "docs/takeover.md"), "utf8");

/** The shell blocks of one of the page's steps. */
function blocksOf(step: number): string[] {
  const section = page.split(/^## /m).find((text) => text.startsWith(`${step}. `)) ?? "";
  return [...section.matchAll(/^```sh\n([^]*?)^```/gm)].map(([, block]) => block);
}

describe("taking over from a chart", () => {
  let stack: Stack;
  let sentry: Sentry;
  let server: Server;
  let guest: Guest;
  let preparation: string;

  /** Runs commands as the operator would, in the stack's directory. */
  async function shell(script: string, expectedCode = 0): Promise<string> {
    const variables = {
      ...stack.env,
      PATH: `${await kubernetesBinaries()}:${stack.env.PATH}`,
      PULUMI_SKIP_CONFIRMATIONS: "true",
      PULUMI_OPTION_SKIP_PREVIEW: "true",
      CONTEXT: "lab",
      STACK: stack.name,
    };
    const setUp = `ln -sfn '${checkout}/policies' policies; npx() { node '${checkout}/cli/computectl.js' "\${@:2}"; }`;
    const [program, ...args] = [...control.networkPrefix, "bash", "-eo", "pipefail", "-c", `${setUp}\n${script}`];
    const child = spawn(program, args, { cwd: stack.directory, env: variables, stdio: ["ignore", "pipe", "pipe"] });
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    assert.equal(child.exitCode, expectedCode, stdout + stderr);
    return stdout + stderr;
  }

  /** The node's nova-compute has sent a heartbeat since now, and can take servers. The chart's pod has no probe. */
  async function reportsIn(node: Node) {
    const since = Date.now();
    await waitFor(
      `nova-compute on ${node.name} to report`,
      async () => {
        const path = `/os-services?binary=nova-compute&host=${node.fqdn}`;
        const [service] = (await nova.get<{ services: { status: string; updated_at: string }[] }>(path)).services;
        return service.status === "enabled" && Date.parse(`${service.updated_at}Z`) > since;
      },
      240,
    );
    await offered(node);
  }

  async function handOver(node: Node, owner: "stack" | "chart") {
    const [definition, forward, , back] = blocksOf(4);
    await shell(`NODE=${node.name}\n${definition}${owner === "stack" ? forward : back}`);
    const workloads =
      owner === "stack" ? [libvirt, novaCompute, keepalived] : [chart.libvirt, chart.nova, chart.keepalived];
    for (const workload of workloads) await workload.ready(node);
    await (owner === "stack" ? schedulable(node) : reportsIn(node));
  }

  async function identityOf(node: Node) {
    const known = await hypervisor(node);
    assert.equal(known?.service.host, node.fqdn);
    const files = await node.sh("cat /var/lib/nova/compute_id /etc/pki/{qemu,libvirt-vnc}/ca-cert.pem");
    return { id: known.id, service: known.service.id, files };
  }

  // The helpers of Server wait for the stack's pods, which a node of the chart does not have.
  async function liveMigrate(target: Node) {
    const ticks = await (await server.guest()).ticks();
    await server.act({ "os-migrateLive": { host: target.fqdn, block_migration: "auto" } });
    await server.settle("ACTIVE");
    assert.equal((await server.guest()).node, target);
    assert.ok(lastTick(await server.consoleOutput()) > ticks, "the guest started again from zero");
  }

  before(async () => {
    await Server.deleteAll();
    await installChart();
    stack = await Stack.create({ name: "adopted", env: { KUBECONFIG: kubeconfig }, prefix: control.networkPrefix });
    // adopt comes before the stack exists, and overwrites nothing.
    await shell(`pulumi stack rm --yes ${stack.name}`);
    await Promise.all(chartNodes.map(reportsIn));
    // node2 has systemd-machined, which the chart's libvirtd reaches through the node's /run and the stack's does not.
    server = await Server.create(node2.fqdn);
    guest = await server.guest();
    if ((await soleHolder(chart.vip)) !== node2) await chart.keepalived.replace(node1);
    await soleHolder(chart.vip, node2);
    sentry = new Sentry(chartNodes, chart.vip);
  });

  after(async () => {
    sentry?.stop();
    await Server.deleteAll();
    await stack?.attempt("destroy", "--skip-preview", "--exclude-protected");
    await stack?.remove();
    await kubectl(["delete", "secret", "--ignore-not-found", "keepalived-password-1"]);
    await removeChart();
    await kubectl(["label", "nodes", "--all", "openstack-compute/owner-"]);
  });

  it("writes the stack file as a user who may only list, and shows no secret", async () => {
    await shell(`
      kubectl create clusterrole adopt --verb=list --resource=nodes,daemonsets,serviceaccounts,configmaps,secrets
      kubectl create clusterrolebinding adopt --clusterrole=adopt --user=reader
      kubectl config view --raw --flatten >reader.conf
      kubectl --kubeconfig reader.conf config set users.lab.act-as reader`);
    try {
      assert.match(await shell("kubectl --kubeconfig reader.conf auth can-i patch daemonsets", 1), /^no/);
      const report = await shell(`KUBECONFIG=reader.conf ${blocksOf(1)[0]}`);
      const [, commands] = report.split(/^To run before the handover$/m);
      preparation = commands;

      const written = report + (await readFile(stack.file, "utf8"));
      const secrets = [await readSecret(cephKeySecret, "key"), novaPassword, "lab-rabbit-password", "Vrrp4Lab"];
      for (const secret of [...secrets, "PRIVATE KEY", "pvc-ceph-client-key"]) assert.ok(!written.includes(secret));
    } finally {
      await kubectl(["delete", "clusterrole,clusterrolebinding", "adopt"]);
    }
  });

  it("deploys beside the chart, and restarts or starts no pod", async () => {
    const pods = async () => (await list<{ metadata: { uid: string } }>("pods")).map(({ metadata }) => metadata.uid);
    const before = await pods();

    await shell(preparation + blocksOf(2)[0]);
    const output = await shell(blocksOf(3)[0]);

    assert.match(
      output,
      /Switched off: security.migrationTls, security.consoleClientChecks, security.sshHostKeyChecks/,
    );
    assert.deepEqual(await pods(), before);
  });

  it("hands a node over with the same QEMU, compute_id, host name, CAs and Ceph UUID", async () => {
    const before = await identityOf(node2);

    await handOver(node2, "stack");

    await guest.assertUndisturbed();
    assert.deepEqual(await identityOf(node2), before);
    assert.match(await guest.virsh("dumpxml"), new RegExp(`<secret type='ceph' uuid='${chart.cephUuid}'/>`));
    assert.match(await virsh(node2, ["secret-list"]), new RegExp(`^${chart.cephUuid} +ceph cinder$`));
    await soleHolder(chart.vip, node1);
  });

  it("migrates the chart's guest live to the node that is not handed over, and back", async () => {
    await liveMigrate(node1);
    await liveMigrate(node2);
  });

  // So far the stack's keepalived has followed the chart's adverts. From here on it is the other way round.
  it("moves the address from the chart's keepalived to the stack's", async () => {
    await chart.keepalived.replace(node1);

    await soleHolder(chart.vip, node2);
    assert.match(await shell(blocksOf(4)[2]), new RegExp(`node2 .*${chart.vip}`));
  });

  it("leaves consoles open to a client without a certificate, as they were", async () => {
    await issueClientCertificates();

    assert.equal((await connectToConsole(await server.guest())).accepted, true);
  });

  it("resizes to that node, and back", async () => {
    await server.resize("other");
    assert.equal((await server.guest()).node, node1);
    assert.match(await chart.nova.logs(node1), /Accepted publickey for nova/);

    await server.resize("tiny");
    guest = await server.guest();
    assert.equal(guest.node, node2);
    assert.match(await novaCompute.logs(node2), /Accepted publickey for nova/);
  });

  // Without step 2's variable, the chart's libvirtd kills this guest, which systemd-machined does not know.
  it("hands the node back under a guest that the stack started", async () => {
    // The real charts start libvirtd through this command, so the variable must not break it.
    await node2.sh("DBUS_SYSTEM_BUS_ADDRESS=unix:path=/nonexistent systemd-run --scope --slice=system true");
    const before = await identityOf(node2);

    await handOver(node2, "chart");

    await guest.assertRunning();
    const status = ["virsh", "qemu-monitor-command", guest.name, "--hmp", "info status"];
    assert.equal(await chart.libvirt.exec(node2, status, { container: "libvirt" }), "VM status: running");
    assert.deepEqual(await identityOf(node2), before);
  });

  it("never had the address on two nodes, or two libvirtds on one", () => {
    assert.deepEqual([...sentry.seen].sort(), [
      "node1 runs the chart's libvirtd",
      "node2 runs the chart's libvirtd",
      "node2 runs the stack's libvirtd",
      "the address is on node1",
      "the address is on node2",
    ]);
  });

  it("goes all the way back, and leaves the chart its issuers, its pods and its guest", async () => {
    const pod = await chart.libvirt.podName(node1);

    await shell(`${preparation.trim().split("\n")[0]}\n${blocksOf(3)[1]}${blocksOf(2)[1]}`);

    const listing = () => kubectl(["get", "nodes,daemonsets", "--show-labels"]);
    await waitFor("the stack's traces to go", async () => !/openstack-compute\/|compute-libvirt/.test(await listing()));
    await kubectl(["get", "issuer/libvirt-api", "issuer/libvirt-vnc"]);
    assert.equal(await chart.libvirt.podName(node1), pod);
    await guest.assertRunning();
  });
});
