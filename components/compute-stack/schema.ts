import { z } from "zod";
import { cluster } from "../../lib/kube/schema";
import { rollout } from "../../lib/rollout/schema";
import { bmc } from "../../lib/settings/bmc";
import { toggle } from "../../lib/settings/fields";
import { parseFleet } from "../../lib/settings/fleet";
import { missingImage } from "../../lib/settings/images";
import { Layered } from "../../lib/settings/layered";
import type { Layer } from "../../lib/settings/layers";
import { withPools } from "../../lib/settings/pools";
import type { Problem } from "../../lib/settings/problems";
import { perRelease, type Release } from "../../lib/settings/releases";
import { releaseOf, site } from "../../lib/settings/site";
import type { IsCredential } from "../../lib/stack/exposure";
import { grantsSetting } from "../../lib/stack/grants";
import { ceph } from "../ceph-secrets/schema";
import { issuers } from "../issuers/schema";
import { keepalived } from "../keepalived/schema";
import { libvirtImage } from "../libvirt/daemon";
import { idProblems } from "../libvirt/isolation";
import { libvirtSection } from "../libvirt/schema";
import { monitoring } from "../monitoring/schema";
import { controlPlane } from "../nova-compute/control-plane";
import { novaProblems, novaSection } from "../nova-compute/schema";
import { ssh } from "../nova-compute/ssh";
import { watch, watchProblems } from "../watch/schema";
import { allowChangeFrom } from "./hard-stops/schema";
import { holdsSecret, include, withIncluded } from "./include";

/** Every key of a stack file, without the project's prefix. */
export function stackSchema(release: Release) {
  return withPools({
    include: include.describe(
      "YAML files of shared settings, which this file's own settings override. Paths are relative to this file.",
    ),
    grants: grantsSetting,
    cluster: cluster.describe("The Kubernetes cluster to deploy to, or a directory to write manifests to."),
    createNamespace: toggle
      .default(false)
      .describe(
        "Creates the namespace, as a resource that Pulumi protects from deletion. Otherwise the namespace must exist.",
      ),
    ...site,
    controlPlane: controlPlane
      .optional()
      .describe(
        "The OpenStack control plane that the hypervisors join. Without this section, the stack has no hypervisors.",
      ),
    issuers: issuers.prefault({}).describe("The cert-manager issuers that sign the hypervisors' certificates."),
    ceph: ceph.default({}).describe("One entry for each Ceph credential, on any number of clusters."),
    ssh: ssh.prefault({}).describe("SSH between hypervisors, for resize and cold migration."),
    libvirt: libvirtSection(release).describe("Settings for libvirtd, QEMU and their pods."),
    nova: novaSection(release).describe("Settings for nova-compute and its pods."),
    rollout: rollout.describe("How `pulumi up` restarts outdated pods."),
    bmc: bmc.optional().describe("The hypervisors' BMCs, through which a dead host is fenced."),
    watch: watch.describe("`computectl watch` in the cluster, which moves guests with no operator."),
    monitoring: monitoring.describe("Metrics, alerts and a dashboard."),
    keepalived: keepalived.optional().describe("Virtual IP addresses, which keepalived moves between nodes with VRRP."),
    allowChangeFrom: allowChangeFrom.describe(
      "Allows changes that a preview refuses as harmful to guests (hard stops). Each key is the name in the error, with the old value.",
    ),
  });
}

export type Settings = z.output<ReturnType<typeof stackSchema>>;

const hypervisorKeys = [
  "nodes",
  "security",
  "issuers",
  "ceph",
  "ssh",
  "libvirt",
  "nova",
  "pools",
  "bmc",
  "watch",
  "monitoring.exporter",
];

/** Both listen on the node's network, and a hypervisor may also hold virtual addresses. */
function portClashes({ ssh, keepalived, monitoring: { prometheus } }: Settings): Problem[] {
  if (!keepalived || !prometheus.enabled || prometheus.vipPort !== ssh.port) return [];
  return [{ path: ["ssh", "port"], message: "is also monitoring.prometheus.vipPort; give each its own port" }];
}

/** The rules between sections. They are applied to the fleet, and to each pool. */
function problemsBetween(settings: Settings, layered: Layered): Problem[] {
  if (settings.controlPlane) {
    return [
      ...missingImage(libvirtImage, settings.images, settings.release),
      ...idProblems(settings),
      ...novaProblems({ ...settings, controlPlane: settings.controlPlane }),
      ...portClashes(settings),
    ];
  }
  const orphans = hypervisorKeys.filter((key) => (layered.writerOf(key.split("."))?.value ?? null) !== null);
  if (settings.keepalived && orphans.length === 0) return [];
  const why = orphans.length > 0 ? `${orphans.join(", ")} would do nothing` : "the stack would be empty";
  return [
    {
      path: ["controlPlane"],
      message: `is missing, so there are no hypervisors and ${why}; set it, with a consoleUrl`,
    },
  ];
}

const schemaFor = perRelease(stackSchema);

/** The schema for what is the same in every release, such as which settings are credentials. */
const anyRelease = z.lazy(() => schemaFor(releaseOf({})));

export const settingNames = (): string[] => Object.keys(schemaFor(releaseOf({})).shape);

export const isCredential: IsCredential = (path, value) => holdsSecret(anyRelease, path, value);

/** A stack's own settings, over those of the files that they include from `directory`. */
export function layersOf(own: Layer, directory: string): Layered {
  return withIncluded(own, directory, anyRelease);
}

/** Checks a whole stack, and throws all of its problems together. It takes settings, or their layers. */
export function parseStack(input: unknown): Settings {
  const layered = input instanceof Layered ? input : layersOf({ value: input, path: [] }, ".");
  return parseFleet(schemaFor, layered, (settings, of) => [
    ...problemsBetween(settings, layered),
    ...(of === "fleet" ? watchProblems(settings) : []),
  ]);
}
