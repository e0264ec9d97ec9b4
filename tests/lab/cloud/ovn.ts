// OVN under Neutron: its databases on the host "services", and on each node the pods that Atmosphere runs there.
import { readFileSync } from "node:fs";
import { images } from "../build/images";
import { Daemon } from "../machine/daemon";
import { services } from "../machine/host";
import { labFile } from "../machine/paths";
import { words } from "../machine/shell";
import { apply } from "./kubectl";

/** Nodes with these labels get Open vSwitch in a pod. The others may run their own. */
export const userSpaceSwitch = { "lab.test/datapath": "user-space" };

const runSwitch = ["bash", "-c", readFileSync(labFile("ovn/open-vswitch.sh"), "utf8"), "open-vswitch"];
const runController = words("ovn-controller unix:/run/openvswitch/db.sock");
const isConfigured = words("ovs-vsctl get open . external-ids:ovn-remote");

export async function startOvn(): Promise<void> {
  await new Daemon(services, "ovn-central", words("bash /opt/ovn-central.sh"), words("ovn-sbctl show")).start();
  // The host is a chassis too, so that scenarios can reach guests from it.
  await new Daemon(services, "open-vswitch", [...runSwitch, services.name, services.address], isConfigured).start();
  await new Daemon(services, "ovn-controller", runController, words("ovs-vsctl br-exists br-int")).start();
}

export async function deployOvn(): Promise<void> {
  const fromField = (name: string, fieldPath: string): object => ({ name, valueFrom: { fieldRef: { fieldPath } } });
  await apply(
    daemonSet({ application: "openvswitch", component: "server" }, userSpaceSwitch, {
      command: [...runSwitch, "$(NODE_NAME)", "$(NODE_ADDRESS)"],
      env: [fromField("NODE_NAME", "spec.nodeName"), fromField("NODE_ADDRESS", "status.hostIP")],
    }),
    daemonSet(
      { application: "ovn", component: "ovn-controller" },
      { openvswitch: "enabled" },
      { command: runController, env: [{ name: "OVN_RUNDIR", value: "/run/openvswitch" }] },
    ),
  );
}

export function daemonSet(
  labels: { application: string; component: string },
  nodeSelector: object,
  process: object,
): object {
  const { application: name } = labels;
  const container = {
    name,
    image: images.ovn,
    securityContext: { privileged: true },
    volumeMounts: [{ name: "run", mountPath: "/run/openvswitch" }],
    ...process,
  };
  const pod = {
    nodeSelector,
    hostNetwork: true,
    automountServiceAccountToken: false,
    terminationGracePeriodSeconds: 1,
    containers: [container],
    volumes: [{ name: "run", hostPath: { path: "/run/openvswitch", type: "DirectoryOrCreate" } }],
  };
  return {
    apiVersion: "apps/v1",
    kind: "DaemonSet",
    metadata: { name },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
  };
}
