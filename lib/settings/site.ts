import { z } from "zod";
import { tolerations } from "./daemon-settings";
import {
  cidr,
  integer,
  interfaceName,
  labelKey,
  labelValue,
  mapOf,
  namespaceName,
  nodeSelector,
  section,
  toggle,
} from "./fields";
import { images } from "./images";
import { type Release, releases } from "./releases";

const release = z.enum(releases).default("2025.2");

const userId = integer(1, 65533).default(42424);

/** What a pool may set of `nodes`. */
export const poolNodes = section({
  virtType: z.enum(["kvm", "qemu"]).default("kvm").describe("`qemu` emulates in software, for test clouds."),
});

const nodes = section({
  selector: nodeSelector
    .prefault({ "openstack-compute-node": "enabled" })
    .describe("The labels that make a node a hypervisor."),
  poolLabel: labelKey.default("openstack-compute/pool").describe("The label whose value is a node's pool."),
  zoneLabel: labelKey
    .optional()
    .describe("The label whose value is a node's zone. A rollout takes one zone at a time."),
  availabilityZones: toggle
    .default(false)
    .describe("Has each host join the availability zone in nova that its `zoneLabel` names."),
  drainGuard: toggle
    .default(false)
    .describe(
      "Has Kubernetes refuse `kubectl drain` on a hypervisor until `computectl drain`. It needs Kubernetes 1.30.",
    ),
  tolerations: tolerations.default([]).describe("For every daemon on a hypervisor."),
  hostName: z
    .enum(["fqdn", "short"])
    .default("fqdn")
    .describe("Which of its names a node has in nova. It must match Neutron's, and cannot change under guests."),
  ...poolNodes.shape,
  uid: userId.describe("The id of the user nova in the images. QEMU runs as it too."),
  gid: userId.describe("The id of its group."),
})
  .refine(({ selector, poolLabel }) => !Object.hasOwn(selector, poolLabel), {
    path: ["poolLabel"],
    error: "is also in nodes.selector, so no node could be in the default pool; use another label",
  })
  .refine(({ availabilityZones, zoneLabel }) => !availabilityZones || zoneLabel !== undefined, {
    path: ["zoneLabel"],
    error: "is missing; nodes.availabilityZones needs it, so set it to a label such as topology.kubernetes.io/zone",
  });

const addressSource = section({
  interface: interfaceName.optional().describe("Only addresses of this interface."),
  cidr: cidr.optional().describe("Only addresses in this IPv4 or IPv6 network."),
}).refine((source) => source.interface ?? source.cidr, "needs an interface, a cidr or both");

const agent = section({
  wait: toggle.default(true).describe("Off where the node itself runs Open vSwitch."),
  selector: mapOf(labelKey, labelValue)
    .refine((labels) => Object.keys(labels).length > 0, "is empty, which would match any pod; name at least one label")
    .optional()
    .describe("The labels of its pods. By default, those that OpenStack-Helm gives the agent of `backend`."),
  namespace: namespaceName.optional().describe("Where its pods are. The stack's own by default."),
});

const network = section({
  backend: z
    .enum(["ovs", "ovn", "none"])
    .default("ovs")
    .describe("`ovs` and `ovn` give the pods the node's /run/openvswitch, and each has a default agent."),
  agent: agent.prefault({}).describe("The pod that must be ready on a node before the daemons start there."),
  address: addressSource.optional().describe("Picks the address for nova and consoles. The node's own by default."),
  migration: addressSource.optional().describe("Picks the address for migrations. The same by default."),
});

const security = section({
  migrationTls: toggle.default(true).describe("Encrypts guests' memory as it migrates, and refuses it in the clear."),
  consoleTls: toggle.default(true).describe("Encrypts VNC. The console proxy must speak VeNCrypt."),
  consoleClientChecks: toggle.default(true).describe("Has encrypted VNC demand the proxy's certificate."),
  sshHostKeyChecks: toggle.default(true).describe("Has nova copy guests only to a server with `ssh.hostKey`."),
});

/** The settings that several components share, under the same keys as in a stack file. */
export const site = {
  namespace: namespaceName.default("openstack").describe("Where everything goes: the control plane's namespace."),
  release: release.describe("The OpenStack release. It picks the default images and the options that exist."),
  images: images.prefault({}).describe("Atmosphere's public images by default."),
  nodes: nodes.prefault({}).describe("Which nodes are hypervisors, and what they are like."),
  network: network.prefault({}).describe("Neutron's backend, and which address of a node serves what."),
  security: security.prefault({}).describe("What a chart's nodes and guests cannot follow. Off only for a takeover."),
};

export type Site = z.output<z.ZodObject<typeof site>>;

/** Which options exist depends on the release, so it is read before the rest. The full parse reports a bad one. */
export function releaseOf(input: unknown): Release {
  return z.object({ release }).safeParse(input).data?.release ?? release.parse(undefined);
}
