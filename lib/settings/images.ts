import { z } from "zod";
import { listOf, objectName, section, text } from "./fields";
import type { Problem } from "./problems";
import type { Release } from "./releases";

const registry = "[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?(:\\d+)?";
const repository = "[a-z0-9]+((\\.|__?|-+)[a-z0-9]+)*";

const image = text(
  new RegExp(
    `^(?=.{1,512}$)(${registry}/)?${repository}(/${repository})*(:\\w[\\w.-]{0,127})?(@sha256:[0-9a-f]{64})?$`,
  ),
  "an image, such as registry.example.com/nova:2025.2@sha256:…",
);

export const poolImages = section({
  libvirt: image.optional().describe("Runs libvirtd, its gate and the certificate agent."),
  nova: image.optional().describe("Runs nova-compute and its gate."),
  ssh: image.optional().describe("Runs the SSH server that receives resized and cold-migrated guests."),
});

export const images = section({
  mirror: text(
    new RegExp(`^(?=.{1,200}$)${registry}(/${repository})*/?$`),
    "a registry with no scheme, such as harbor.example.com/proxy",
  )
    .optional()
    .describe("Put before every default image. An image that is set whole is used as it is."),
  ...poolImages.shape,
  exporter: image.optional().describe("Runs the Prometheus exporter."),
  keepalived: image.optional().describe("Runs keepalived."),
  keepalivedGate: image.optional().describe("Any image with bash and Python, for `keepalived.waitForNetworkAgent`."),
  metrics: image.optional().describe("Any image with bash, Perl and `ip`, for `monitoring.prometheus`."),
  pullPolicy: z.enum(["IfNotPresent", "Always", "Never"]).default("IfNotPresent").describe("For every container."),
  pullSecrets: listOf(objectName).default([]).describe("Secrets with registry credentials, for every pod."),
});

export type Images = z.output<typeof images>;
type Role = Exclude<keyof Images, "mirror" | "pullPolicy" | "pullSecrets">;

const nova20252 =
  "ghcr.io/vexxhost/nova:2025.2@sha256:eb6c9f5880cda1eb4df8c6956a39a985e2b28b9df886718585f649f1c681b883";

const keepalived =
  "ghcr.io/vexxhost/keepalived:latest@sha256:dcc9375277f7cf2d66a3d7f978a9302dc60b9b1335f39e4930e029aed11dce64";

const ofRelease: Partial<Record<Release, Record<"libvirt" | "nova", string>>> = {
  "2025.1": {
    libvirt: "ghcr.io/vexxhost/libvirtd:2025.1@sha256:5e58db3db9af3742d54fcd32a96fe57c3e2f877669416cc92d18db1d81e27125",
    nova: "ghcr.io/vexxhost/nova:2025.1@sha256:08560059a0b8fac754d852169919bace2e7937e20a96d2b71e0e62d598fa70cf",
  },
  "2025.2": {
    libvirt: "ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8",
    nova: nova20252,
  },
};

const ofAnyRelease = {
  ssh: "ghcr.io/vexxhost/nova-ssh:latest@sha256:7b8c92ca1d175f1144a71b0ea09c356168ab6a726df44782a927be623dbbd633",
  exporter: "ghcr.io/inovex/prometheus-libvirt-exporter:2.2.0",
  keepalived,
  // Small, and an Ubuntu, so it has Perl.
  metrics: keepalived,
  // The same for every release, so that upgrading nova moves no virtual address.
  keepalivedGate: nova20252,
};

export function imageFor(role: Role, chosen: Images, release?: Release): string {
  const whole = chosen[role];
  if (whole) return whole;
  const defaults: Partial<Record<Role, string>> = { ...ofAnyRelease, ...(release && ofRelease[release]) };
  return [chosen.mirror?.replace(/\/$/, ""), defaults[role]].filter(Boolean).join("/");
}

export function missingImage(role: "libvirt" | "nova", chosen: Images, release: Release): Problem[] {
  if (chosen[role] ?? ofRelease[release]) return [];
  return [{ path: ["images", role], message: `has no default for release ${release}; set it to your own image` }];
}
