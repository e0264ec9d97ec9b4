// What the tier adds to the lab's cloud: Open vSwitch on node4's kernel, an iSCSI array, and a stack of its own.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { createVolumeType, runBackend } from "../lab/cloud/cinder";
import { apply } from "../lab/cloud/kubectl";
import { kubeconfig } from "../lab/cloud/kubernetes";
import { nova } from "../lab/cloud/openstack-api";
import { daemonSet } from "../lab/cloud/switch";
import { labConfig } from "../lab/drivers/lab-config";
import { Daemon } from "../lab/machine/daemon";
import { control, services } from "../lab/machine/host";
import { stateDirectory } from "../lab/machine/paths";
import { words } from "../lab/machine/shell";
import { type Config, Stack } from "../support/stack";
import { hardwareFile } from "./build";
import { node4 } from "./node";

export const shutdownSeconds = 90;

const { release, cluster, images, network, controlPlane } = labConfig;
const virtualFunction = { vendorId: "8086", productId: "10ca" };

const config: Config = {
  release,
  cluster,
  images,
  network,
  controlPlane,
  libvirt: { hugepages: ["2Mi"], shutdownSeconds, waitSeconds: 900 },
  nova: {
    cpu: { mode: "host-passthrough", sharedSet: "0", dedicatedSet: "1" },
    pci: { devices: { card: virtualFunction }, aliases: { vf: { ...virtualFunction, deviceType: "type-VF" } } },
    volumes: { iscsi: true, multipath: true },
    conf: { DEFAULT: { rpc_response_timeout: 300, report_interval: 30 } },
    waitSeconds: 900,
  },
  monitoring: { exporter: { enabled: false } },
  rollout: { timeoutSeconds: 1800 },
};

export function hardwareStack(changes: Config = {}): Promise<Stack> {
  return Stack.create({
    name: "hardware",
    directory: join(stateDirectory, "hardware-stack"),
    env: { KUBECONFIG: kubeconfig },
    prefix: control.networkPrefix,
    grants: { "privileged-scope": { builtIn: { hostDevices: true, iscsi: true, multipath: true } } },
    config: { ...config, ...changes },
  });
}

export async function deploy(changes: Config = {}): Promise<void> {
  await (await hardwareStack(changes)).up("--skip-preview");
}

export async function startKernelSwitch(): Promise<void> {
  const kernelSwitch = { "lab.test/datapath": "kernel" };
  const command = ["bash", "-c", await readFile(hardwareFile("open-vswitch.sh"), "utf8")];
  await apply(daemonSet({ application: "kernel-openvswitch", component: "server" }, kernelSwitch, { command }));
  await node4.label({ openvswitch: "enabled", ...kernelSwitch });
}

export async function startIscsiArray(): Promise<void> {
  await new Daemon(services, "tgtd", words("tgtd --foreground"), words("tgtadm --mode system --op show")).start();
  const module = "/usr/lib/python3/dist-packages/iscsi_files.py";
  await services.run(["tee", module], await readFile(hardwareFile("iscsi_files.py")));
  await runBackend("iscsi", { volume_driver: "iscsi_files.Driver" });
  await createVolumeType("iscsi", "iscsi");
}

export async function createFlavor(): Promise<void> {
  await nova.post("/flavors", { flavor: { id: "hardware", name: "hardware", ram: 192, vcpus: 1, disk: 1 } });
  const extra_specs = { "hw:cpu_policy": "dedicated", "hw:mem_page_size": "2MB", "pci_passthrough:alias": "vf:1" };
  await nova.post("/flavors/hardware/os-extra_specs", { extra_specs });
}
