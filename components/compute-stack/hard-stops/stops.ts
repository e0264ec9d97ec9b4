// The changes that an update refuses without an override.
import { purposes, secondsOf } from "../../../lib/settings/signers";
import { qemuId } from "../../../lib/settings/site";
import { secretName } from "../../ceph-secrets/manifests";
import { cpusIn } from "../../nova-compute/features/cpu";
import { overlapRule } from "./authorities";
import { itemsIn, none, notKnown } from "./memory";
import { losesFiles } from "./mounts";
import { becomes, type Change, gainsItem, losesItem, type Rule } from "./rule";
import { leadsElsewhere } from "./sources";
import { toleratesAll } from "./tolerations";

const podsGo = "would lose libvirt and nova-compute, and their guests could not be managed or migrated";
const addressesGo = "would lose keepalived at once, and an address is unreachable if no node is left to hold it";
const newPool = "Make the change in a new pool, and move only empty nodes to it.";
const guestsFirst = "Move or delete those guests first.";

const dropsToleration = ({ old, current }: Change): boolean => !toleratesAll(current, old);
const isStacksOwn = (key: string): boolean => key.startsWith(`secret:${secretName}/`);

const ceph: Rule[] = [
  {
    facts: /^ceph\.[^.]+\.uuid$/,
    orGone: true,
    harm: ({ name, old, current }, { set, inProse }) =>
      "Guests and Cinder's attachments name the old UUID, so those guests could not start or migrate again. " +
      (current
        ? `To keep it, ${inProse(set(name.split("."), old))}.`
        : "To rename the entry, set the new one's `uuid` to it. After the override, a preview gives the " +
          "`pulumi state unprotect` command for its RandomUuid."),
  },
  {
    facts: /^ceph\.[^.]+\.user$/,
    harm:
      "Guests and Cinder's attachments name the old user, and libvirt would hand them the new user's key, so they " +
      "could not start or migrate again. Add an entry for the new user, and name it in this one's `replacedBy`.",
  },
  {
    facts: /^ceph\.[^.]+\.replacedBy$/,
    when: ({ current, applied }) => current !== none && applied(`ceph.${current}.uuid`) === undefined,
    harm:
      "No node has the new entry's key yet, so guests could not migrate from a restarted node to any other. Run " +
      "`pulumi up` with the new entry first, and set replacedBy afterwards.",
  },
  {
    facts: /^ceph\.[^.]+\.conf$/,
    when: ({ old, current }) => leadsElsewhere(old, current),
    harm:
      "The old and the new Ceph configuration have no monitor in common, as far as the stack can tell. On another cluster nova would not find " +
      "guests' disks, and would create new ones at a hard reboot. Add an entry for another cluster; override only if " +
      "it is the same.",
  },
  {
    facts: /^ceph\.[^.]+\.key$/,
    when: ({ old, current }) => isStacksOwn(old) && !isStacksOwn(current),
    harm:
      "The pods that run now read the key from the stack's own Secret, which would lose it. Until a node's pods are " +
      "replaced, nova may not reach Ceph there. Running guests keep their copy. Override this when the rollout can " +
      "reach every node, and roll manual pools straight after it.",
  },
];

const certificates: Rule[] = [
  ...purposes.map(overlapRule),
  {
    facts: /^issuers\.certificateDuration$/,
    when: ({ old, current }) => secondsOf(current) < secondsOf(old),
    harm:
      "The API server would at once refuse the longer certificates that the present pods ask for. On a node " +
      "that the rollout leaves out, in a manual pool or cordoned, they would expire, and migrations and consoles " +
      "would fail. Override this if you will roll every node before then.",
  },
];

const guestsFiles: Rule[] = [
  {
    facts: /^nodes\.[ug]id$/,
    harm: "Guests' disks and console logs belong to the old id, so nova and QEMU could no longer open them.",
  },
  {
    facts: /^stateDirectories$/,
    harm: `Guests' disks and definitions are in the old directories, where nova and libvirt would no longer look. ${newPool}`,
  },
  {
    facts: /^stateMounts$/,
    when: ({ old, current }) => losesFiles(old, current),
    unless: ["stateDirectories"],
    harm:
      "A container would no longer see guests' files, or could no longer write them. In `extraMounts`, give nova " +
      "and libvirt the same host path with `readOnly: false`, and mount nothing else over these directories.",
  },
  {
    facts: /^nova\.disks$/,
    harm:
      "nova would look for the disks of existing guests in the new place, or read them in the new format, and those " +
      "guests could not start again. Use a new pool of nodes.",
  },
];

const guestsHardware: Rule[] = [
  {
    facts: /^nodes\.virtType$/,
    harm:
      "Each guest would get another kind of machine and CPU at its next start, and could migrate to no node that is " +
      "restarted. Use a new pool of nodes.",
  },
  {
    facts: /^network\.backend$/,
    when: becomes(none),
    harm: "The pods would lose Open vSwitch, so no guest with a port on it could start or migrate.",
  },
  {
    facts: /^nova\.vtpm$/,
    when: becomes("false"),
    harm: `nova-compute refuses to start on a node where a guest has a vTPM. ${guestsFirst}`,
  },
  {
    facts: /^nova\.volumes$/,
    when: losesItem,
    harm: "Guests with a volume of that kind could not detach it, start again or migrate. Detach those volumes first.",
  },
  {
    facts: /^nova\.volumes\.nfs\.user$/,
    when: ({ current, applied }) => current !== none && itemsIn(applied("nova.volumes") ?? none).includes("nfs"),
    unless: ["nodes.uid"],
    headline: "QEMU would run as another user, and guests may have volumes on NFS.",
    harm: ({ old }) =>
      "A guest whose volume only the present user may write could not migrate, and might not start again. To keep " +
      `that user, set security.qemuIsolation to ${old === String(qemuId)}. Override this if every user may write ` +
      "the volumes' files, as with Cinder's nas_secure_file_permissions = false.",
  },
  {
    facts: /^nova\.cpu\.dedicatedSet$/,
    when: ({ old, current }) => !isSubset(cpusIn(old), new Set(cpusIn(current))),
    harm: `Guests stay pinned to the CPUs that leave the set, and nova could no longer account for them. ${guestsFirst}`,
  },
  {
    facts: /^nova\.(pci\.devices|mediatedDevices)$/,
    when: losesItem,
    harm:
      "nova would no longer manage devices in the form in which guests may hold them, and those guests might not start again or move. " +
      `${guestsFirst} To match more devices, add an entry and keep the old one.`,
  },
  {
    facts: /^nova\.conf\.pci\.report_in_placement$/,
    harm: ({ current }) =>
      "nova-compute refuses to start without it on a node whose devices it has once reported to Placement." +
      (current === "true" ? " So this cannot be taken back. Try it on a new pool first." : ""),
  },
  {
    facts: /^libvirt\.hostDevices$/,
    when: becomes("false"),
    unless: ["nova.pci.devices", "nova.mediatedDevices"],
    harm: `libvirt could no longer hand guests their devices, so those guests could not start again. ${guestsFirst}`,
  },
];

const hadOne = ({ old }: Change): boolean => old !== none;

const consoles: Rule[] = [
  {
    facts: /^network\.address$/,
    harm:
      "Running guests' consoles listen on the old address, and would fail until each is migrated or hard-rebooted. " +
      `${newPool} Override this if it picks the same address on every node.`,
  },
  {
    facts: /^controlPlane\.consoleType$/,
    when: hadOne,
    harm: `Running guests would have no console that works, and might not migrate, until each is hard-rebooted. ${newPool}`,
  },
  {
    facts: /^controlPlane\.serialConsoleUrl$/,
    when: hadOne,
    harm: `Running guests would lose their serial console, and could not migrate, until each is hard-rebooted. ${newPool}`,
  },
];

const addresses: Rule[] = [
  {
    facts: /^keepalived\.(vrrp|password)\./,
    when: ({ current }) => current !== notKnown,
    harm:
      "Restarted nodes and the others would not hear each other, so two would hold this address until the rollout " +
      "ends, and its connections would break. To avoid that, leave keepalived's label on only one node, override " +
      "this, and label the others again after the update.",
  },
];

const cloud: Rule[] = [
  {
    facts: /^controlPlane\.keystone$/,
    unless: ["cell"],
    harm:
      "This may lead to another cloud or region. There nova would still become ready, and find none of its guests' " +
      "ports and volumes. Override this if it is the same one, under another Secret or URL.",
  },
  {
    facts: /^nodes\.hostName$/,
    harm: "nova and Neutron know each guest by its node's name, and nova-compute refuses to start under another.",
  },
  {
    facts: /^cell$/,
    when: ({ old, current }) => current !== notKnown && leadsElsewhere(old, current),
    harm:
      "controlPlane.transportUrl may lead to another cell. Each guest is in the database of the old one, and " +
      "nova-compute refuses to join another with guests on its node. Use a new pool, and move only empty nodes to " +
      "it. Override this if it is the same cell, under another Secret or on other brokers.",
  },
  {
    facts: /^release$/,
    when: ({ old, current }) => current < old,
    harm: "nova-compute refuses to start in a cloud whose other hypervisors are newer, and guests cannot migrate to an older QEMU.",
  },
];

const placement: Rule[] = [
  {
    facts: /^nodes\.selector$/,
    when: gainsItem,
    harm: `Nodes that no longer match ${podsGo}. That happens at once, on all of them. Label or empty them first.`,
  },
  {
    facts: /^nodes\.poolLabel$/,
    harm: "Nodes would change pool, and so restart, all at once. Give each the new label with its present value first.",
  },
  {
    facts: /^tolerations$/,
    when: dropsToleration,
    harm: `Nodes with a taint that is no longer tolerated ${podsGo}. Remove the taint, or empty them, first.`,
  },
  {
    facts: /^pools\.[^.]+$/,
    orGone: true,
    harm: `The pool's nodes ${podsGo}. Move them to another pool, or empty them, first.`,
  },
  {
    facts: /^keepalived$/,
    orGone: true,
    harm: "Every virtual address would be unreachable at once. Give them to something else, or stop using them, first.",
  },
  {
    facts: /^keepalived\.nodeSelector$/,
    when: gainsItem,
    harm: `Nodes that no longer match ${addressesGo}. Label them first.`,
  },
  {
    facts: /^keepalived\.tolerations$/,
    when: dropsToleration,
    harm: `Nodes with a taint that is no longer tolerated ${addressesGo}. Remove the taint first.`,
  },
];

const stack: Rule[] = [
  {
    facts: /^namespace$/,
    harm: "Every daemon would be replaced at once, under new CAs and SSH keys: the old ones stay in the old namespace.",
  },
  {
    facts: /^createNamespace$/,
    when: becomes("false"),
    harm:
      "Pulumi would delete the namespace, with the CAs' keys and all that others keep in it. To keep it, override " +
      "this, and take the Namespace out of the state with `pulumi state delete --force`. Do not unprotect it.",
  },
  {
    facts: /^cluster$/,
    harm:
      "cluster.context leads to another cluster: that is the UID of its namespace kube-system. The old one would keep " +
      "its daemons, with no stack to update them. Use another stack. After an override, run `pulumi up` and then " +
      "`pulumi up --refresh`, which makes the objects in the new cluster.",
  },
  {
    facts: /^mode$/,
    harm:
      "Deployed daemons would stay in the cluster with no stack to update them, and rendered ones would count as " +
      "deployed when they are not. Use another stack, with the same Ceph UUIDs.",
  },
  {
    facts: /^owner$/,
    orGone: true,
    headline: "another stack owns DaemonSets that this stack would create.",
    harm:
      "This new stack would take them over, and `pulumi destroy` would then delete them. Select the stack that made " +
      'them. If its state is lost, follow "A lost state" in docs/operations.md: set each ceph.NAME.uuid, and ' +
      "run the next `pulumi up` with PULUMI_K8S_UPSERT_EXISTING_OBJECTS=true PULUMI_K8S_ENABLE_PATCH_FORCE=true.",
  },
];

export const stops: Rule[] = [
  ceph,
  certificates,
  guestsFiles,
  guestsHardware,
  consoles,
  addresses,
  cloud,
  placement,
  stack,
].flat();

function isSubset(items: number[], set: Set<number>): boolean {
  return items.every((item) => set.has(item));
}
