import { appendFile, cp, mkdir, readFile, symlink } from "node:fs/promises";
import { containerd2, kubernetesBinaries } from "../../../tools/toolchain";
import { waitFor } from "../../support/wait";
import { Daemon } from "./daemon";
import { control, Host } from "./host";
import { imageStore } from "../build/image-store";
import { kubectl } from "../cloud/kubectl";
import { plugIn, podNetwork, unplug } from "./network";
import { openstackEnvironment } from "../build/openstack";
import { debianRoot } from "../build/roots";
import { run, words } from "./shell";
import { lab } from "../variant";

/** systemd must leave the kernel and the clock alone: they are the machine's. */
const maskedUnits = words(`
  systemd-sysctl.service systemd-binfmt.service systemd-modules-load.service systemd-random-seed.service
  systemd-pstore.service systemd-timesyncd.service proc-sys-fs-binfmt_misc.mount proc-sys-fs-binfmt_misc.automount
  sys-kernel-config.mount sys-kernel-debug.mount sys-kernel-tracing.mount sys-fs-fuse-connections.mount
  dev-hugepages.mount timers.target`);

/** A Kubernetes node. A pod's host paths and host namespaces are this host's, never the machine's. */
export class Node extends Host {
  private readonly podRange = `203.0.113.${32 * (this.number - 10)}/27`;
  private readonly containerd = new Daemon(this, "containerd", ["containerd"], ["ctr", "version"]);
  private readonly kubelet = new Daemon(
    this,
    "kubelet",
    words(`kubelet --config /etc/kubelet.yaml --config-dir /etc/kubelet.d --node-ip ${this.address}
      --kubeconfig /pki/${this.name}.conf --tls-cert-file /pki/${this.name}.crt --tls-private-key-file /pki/${this.name}.key`),
  );
  private readonly proxy = new Daemon(
    this,
    "kube-proxy",
    words(`kube-proxy --kubeconfig /pki/proxy.conf --proxy-mode iptables --cluster-cidr ${podNetwork} --oom-score-adj 0
      --conntrack-max-per-core 0 --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0`),
  );

  /** A node that is not preloaded pulls every image from the registry. */
  async create({ preloaded }: { preloaded: boolean }): Promise<void> {
    const systemd = this.platform.init === "systemd";
    await this.install({
      root: await debianRoot("node"),
      overlays: ["node", ...(systemd ? ["node-systemd"] : []), ...(this.platform.cgroups === "v2" ? ["node-v2"] : [])],
      shares: {
        "/opt/kubernetes": await kubernetesBinaries(),
        ...(this.platform.cgroups === "v2" && { "/opt/containerd-2": await containerd2() }),
        // For Neutron's agents.
        ...(lab.network !== "ovn" && { "/var/lib/openstack": await openstackEnvironment(lab.release) }),
      },
    });
    for (const folder of ["/etc/kubelet.d", "/usr/lib/modules"]) await mkdir(this.file(folder), { recursive: true });
    for (const unit of maskedUnits) await symlink("/dev/null", this.file(`/etc/systemd/system/${unit}`));
    await appendFile(this.file("/etc/containerd/config.toml"), `SystemdCgroup = ${systemd}\n`);
    for (const file of ["ca.crt", "proxy.conf", `${this.name}.conf`, `${this.name}.crt`, `${this.name}.key`]) {
      await cp(control.file(`/pki/${file}`), this.file(`/pki/${file}`));
    }
    const bridge = { type: "bridge", isDefaultGateway: true, ipam: { type: "host-local", subnet: this.podRange } };
    await this.write(
      "/etc/cni/net.d/lab.conflist",
      JSON.stringify({ cniVersion: "1.0.0", name: "lab", plugins: [bridge] }),
    );
    if (preloaded) await this.linkImageStore();
  }

  async boot(): Promise<void> {
    await this.powerOn();
    await plugIn(this);
    await control.sh(`ip route replace ${this.podRange} via ${this.address}`);
    if (this.platform.init === "systemd") {
      // The second removes /run/nologin, as at the end of a real boot. That file also tells of a shutdown.
      const start = "systemctl start dbus systemd-user-sessions";
      await waitFor(`systemd on ${this.name}`, () => this.sh(start).then(() => true));
    }
    for (const daemon of [this.containerd, this.kubelet, this.proxy]) await daemon.start();
    await kubectl(["wait", "--for=create", "--timeout=2m", `node/${this.name}`]);
    await kubectl(["wait", "--for=condition=Ready", "--timeout=2m", `node/${this.name}`]);
  }

  /** What its kubelet reports: the machine id, which host-init.sh also shows in place of the firmware's UUID. */
  async systemUuid(): Promise<string> {
    return (await readFile(this.file("/etc/machine-id"), "utf8")).trim();
  }

  /** The processes, the mounts and /run are lost, and the disk is kept. The links go first, so no peer is told. */
  async cutPower(): Promise<void> {
    await unplug(this);
    await this.powerOff();
  }

  async reboot(): Promise<void> {
    await this.cutPower();
    await this.boot();
  }

  async restartRuntime(): Promise<void> {
    await this.kubelet.whileStopped(async () => {
      await this.containerd.stop();
      await this.containerd.start();
    });
  }

  /** Sets labels, and removes those that are null. */
  async label(labels: Record<string, string | null>): Promise<void> {
    await kubectl(["patch", "node", this.name, "--type=merge", "--patch", JSON.stringify({ metadata: { labels } })]);
  }

  /** Removes an image under all of its names, as kubelet's garbage collection does. */
  async removeImage(image: string): Promise<void> {
    const table = (await this.sh("ctr --namespace k8s.io images list")).split("\n").map(words);
    const digest = table.find(([reference]) => reference === image)?.[2];
    const references = table.filter((row) => row[2] === digest).map(([reference]) => reference);
    if (digest) await this.sh(`ctr --namespace k8s.io images remove --sync ${references.join(" ")}`);
  }

  /** Layers never change, so nodes share them as hard links. Only containerd's databases are copied. */
  private async linkImageStore(): Promise<void> {
    const [store, target] = [await imageStore(), this.file("/var/lib/containerd")];
    await run(["cp", "--archive", "--link", `${store}/.`, target]);
    for (const database of [
      "io.containerd.metadata.v1.bolt/meta.db",
      "io.containerd.snapshotter.v1.overlayfs/metadata.db",
    ]) {
      await run(["cp", "--remove-destination", `${store}/${database}`, `${target}/${database}`]);
    }
  }
}

export const node1 = new Node("node1", 11, { cgroups: "v1", init: "bash" });
export const node2 = new Node("node2", 12, { cgroups: "v1", init: "systemd" });
export const node3 = new Node("node3", 13, { cgroups: "v2", init: "bash" });
export const nodes = [node1, node2, node3];
