import assert from "node:assert/strict";
import {
  diagnoses,
  ensureDeployed,
  exporter,
  Guest,
  images,
  isReady,
  libvirt,
  node1,
  node2,
  novaCompute,
  rabbitmq,
  restarts,
  schedulable,
  up,
} from "../drivers";
import { waitFor } from "../../support/wait";

const hypervisors = [node1, node2];

async function maxWorkers(node) {
  const pool = await libvirt.exec(node, ["virt-admin", "server-threadpool-info", "libvirtd"]);
  return Number(/maxWorkers *: (\d+)/.exec(pool)[1]);
}

describe("probes", () => {
  before(() => ensureDeployed());

  it("make nova-compute unready without RabbitMQ, and restart nothing", async () => {
    const lives = async () =>
      [...(await novaCompute.pods()), ...(await libvirt.pods())].map((pod) => [pod.metadata.name, restarts(pod)]);
    for (const node of hypervisors) await schedulable(node);
    const before = await lives();

    await rabbitmq.whileStopped(async () => {
      for (const node of hypervisors) await novaCompute.until(node, "to be unready", (pod) => !isReady(pod));
      await novaCompute.describes(node1, /check RabbitMQ/);
      await diagnoses("unready", node1, /check RabbitMQ/);
      const { livenessProbe } = (await novaCompute.pod(node1)).spec.containers[0];
      await novaCompute.exec(node1, livenessProbe.exec.command);
    });

    for (const node of hypervisors) await schedulable(node);
    assert.deepEqual(await lives(), before);
  });

  it("restart a libvirtd that hangs, and spare its guest", async () => {
    const guest = await Guest.start(node2, "patient");
    try {
      const [before, hung] = [restarts(await libvirt.ready(node2)), await node2.pidOf("libvirtd")];

      await node2.signal("libvirtd", "STOP");

      await libvirt.until(node2, "to restart", (pod) => restarts(pod) > before && isReady(pod));
      assert.notEqual(await node2.pidOf("libvirtd"), hung);
      await guest.assertUndisturbed();
    } finally {
      await guest.destroy();
    }
  });

  describe("when a change comes with a broken exporter", () => {
    // That image has no entrypoint, so the exporter's arguments are taken for a command.
    const change = { images: { exporter: images.keepalived }, libvirt: { conf: { libvirtd: { max_workers: 37 } } } };

    it("let a pod that is left outdated restart its container with its own config", async () => {
      await up({ ...change, rollout: { manual: true } });
      const pod = await libvirt.ready(node1);
      const delivered = `grep -r 'max_workers = 37' /var/lib/kubelet/pods/${pod.metadata.uid}/volumes`;
      await waitFor("kubelet to deliver the new config", () => node1.sh(delivered));

      await node1.signal("libvirtd", "KILL");

      await libvirt.until(node1, "to restart", (now) => restarts(now) > restarts(pod) && isReady(now));
      assert.equal(await maxWorkers(node1), 50);
    });

    it("stop the rollout at the first node", async () => {
      await assert.rejects(up(change), /stopped at node node1: .*exporter.* has failed/);

      assert.deepEqual([await maxWorkers(node1), await maxWorkers(node2)], [37, 50]);
      await exporter.until(node1, "to keep failing", (pod) => restarts(pod) > 0 && !isReady(pod));
      await diagnoses("crash-loop", node1, /exporter ended with status.*\n.*--libvirt.uri/);
    });
  });
});
