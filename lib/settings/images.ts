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

/** What a pool may set of `images`. The nodes of keepalived and of `watch` are in no pool. */
export const poolImages = section({
  mirror: text(
    new RegExp(`^(?=.{1,200}$)${registry}(/${repository})*/?$`),
    "a registry with no scheme, such as harbor.example.com/proxy",
  )
    .optional()
    .describe(
      "A registry prefix for every default image: ghcr.io/x becomes MIRROR/ghcr.io/x. Images that you set yourself get no prefix.",
    ),
  libvirt: image.optional().describe("The image for libvirtd, its init container and the certificate agent."),
  nova: image.optional().describe("The image for nova-compute and its init container."),
  ssh: image.optional().describe("The image for the SSH server that receives resized and cold-migrated guests."),
  exporter: image.optional().describe("The image for the Prometheus exporter of libvirt's metrics."),
  metrics: image
    .optional()
    .describe("The image for the metrics containers that `monitoring.prometheus` adds. It needs bash, Perl and `ip`."),
  pullPolicy: z
    .enum(["IfNotPresent", "Always", "Never"])
    .default("IfNotPresent")
    .describe("The image pull policy of every container."),
  pullSecrets: listOf(objectName).default([]).describe("Secrets with registry credentials, for every pod."),
});

export const images = section({
  ...poolImages.shape,
  keepalived: image.optional().describe("The image for keepalived."),
  keepalivedGate: image
    .optional()
    .describe("The image for the init container that `keepalived.waitForNetworkAgent` adds. It needs bash and Python."),
  watch: image
    .optional()
    .describe(
      "The image for `computectl watch`: the Containerfile's target `watch`, of this version. It has no default.",
    ),
});

export type Images = z.output<typeof images>;

/** An image that a daemon runs. */
export interface Image {
  /** The setting under `images` that replaces it. */
  key: Exclude<keyof Images, "mirror" | "pullPolicy" | "pullSecrets">;
  default: string | Partial<Record<Release, string>>;
}

function defaultOf(image: Image, release?: Release): string | undefined {
  return typeof image.default === "string" ? image.default : release && image.default[release];
}

export function imageFor(image: Image, chosen: Images, release?: Release): string {
  return chosen[image.key] ?? [chosen.mirror?.replace(/\/$/, ""), defaultOf(image, release)].filter(Boolean).join("/");
}

export function missingImage(image: Image, chosen: Images, release: Release): Problem[] {
  if (chosen[image.key] ?? defaultOf(image, release)) return [];
  return [{ path: ["images", image.key], message: `has no default for release ${release}; set it to your own image` }];
}

/** Some builds are tagged by a release's name. Before 2023.1, releases had no number. */
const releasesByName = new Map(
  Object.entries({
    yoga: "yoga",
    zed: "zed",
    antelope: "2023.1",
    bobcat: "2023.2",
    caracal: "2024.1",
    dalmatian: "2024.2",
    epoxy: "2025.1",
    flamingo: "2025.2",
    gazpacho: "2026.1",
    hibiscus: "2026.2",
  }),
);

/** Such as 2025.2 in nova:2025.2-ubuntu_noble. The date 2025.11 is none. */
function releaseInTag(image: string): string | undefined {
  const [, tag = ""] = /:([^:/]+)$/.exec(image.replace(/@.*/, "")) ?? [];
  return (
    /(?<![\d.])20\d\d\.[12](?!\d)/.exec(tag)?.[0] ??
    tag
      .split(/[._-]/)
      .map((word) => releasesByName.get(word))
      .find(Boolean)
  );
}

/** An image that is set whole does not follow `release`, by which options are checked and written. */
export function imageOfAnotherRelease({ key }: Image, chosen: Images, release: Release): Problem[] {
  const named = releaseInTag(chosen[key] ?? "") ?? release;
  if (named === release) return [];
  const message = `has a tag of release ${named}, but release is ${release}; make the two match`;
  return [{ path: ["images", key], message }];
}
