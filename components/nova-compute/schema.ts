import type { z } from "zod";
import { cephClients } from "../../lib/settings/ceph-client";
import { daemonFields, waitSeconds } from "../../lib/settings/daemon-settings";
import { section } from "../../lib/settings/fields";
import { missingImage } from "../../lib/settings/images";
import { inherit, type Pools, type PoolSettings, poolsOf, resolvePools } from "../../lib/settings/pools";
import { parseOrThrow, type Problem, report, under } from "../../lib/settings/problems";
import type { Release } from "../../lib/settings/releases";
import { releaseOf, type Site, site } from "../../lib/settings/site";
import { controlPlane } from "./control-plane";
import { novaImage } from "./daemon";
import { addedBy, featureProblems, type Features, featureSchemas } from "./features";
import { clashes, overrides, secretOverrides } from "./overrides";
import { ssh } from "./ssh";

export function novaSection(release: Release) {
  return section({
    ...featureSchemas,
    conf: overrides(release).describe("Options of nova.conf by section, checked against the release."),
    uncheckedConf: overrides().describe("The same, for options that the catalogue lacks."),
    secretConf: secretOverrides.describe("The same again, unchecked too, for values that are credentials."),
    waitSeconds,
    ...daemonFields(["nova-compute", "sshd", "gate"], { cpu: "200m", memory: "256Mi" }),
  })
    .superRefine(
      (nova, context) => {
        for (const key of ["conf", "uncheckedConf", "secretConf"] as const) {
          report(context, under([key], clashes(nova[key], addedBy(nova).options)));
        }
      },
      { when: ({ issues }) => issues.length === 0 },
    )
    .prefault({});
}

interface Fleet extends Site {
  ceph: object;
  nova: Features;
  pools: Record<string, { nova: Features }>;
}

/** The rules between nova's settings and the others. */
export function novaProblems({ images, release, ceph, nova, pools }: Fleet): Problem[] {
  return [
    ...missingImage(novaImage, images, release),
    ...under(["nova"], featureProblems(nova, { ceph })),
    ...Object.entries(pools).flatMap(([name, pool]) =>
      under(["pools", name, "nova"], featureProblems(pool.nova, { ceph })),
    ),
  ];
}

export function argsSchema(release: Release) {
  const nova = novaSection(release);
  return section({
    ...site,
    controlPlane: controlPlane.describe("The cloud to join."),
    ssh: ssh.prefault({}),
    nova,
    pools: poolsOf({ nova }),
    ceph: cephClients,
  }).superRefine((settings, context) => {
    report(context, novaProblems(settings));
  });
}

/** The settings of one pool. */
export type NovaComputeSettings = PoolSettings<z.output<ReturnType<typeof argsSchema>>>;
export type NovaSection = NovaComputeSettings["nova"];

export function parseNovaCompute(input: unknown): Pools<NovaComputeSettings> {
  return resolvePools(parseOrThrow(argsSchema(releaseOf(input)), inherit(input, ["nova"])));
}
