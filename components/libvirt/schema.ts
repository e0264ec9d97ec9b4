import type { z } from "zod";
import { cephClients } from "../../lib/settings/ceph-client";
import { daemonFields, waitSeconds } from "../../lib/settings/daemon-settings";
import { integer, listOf, section, text, toggle } from "../../lib/settings/fields";
import { parseFleet } from "../../lib/settings/fleet";
import { missingImage } from "../../lib/settings/images";
import { type Pools, type PoolSettings, resolvePools, withPools } from "../../lib/settings/pools";
import type { Release } from "../../lib/settings/releases";
import { signers } from "../../lib/settings/signers";
import { site } from "../../lib/settings/site";
import { libvirtImage } from "./daemon";
import { idProblems } from "./isolation";
import { overrides } from "./overrides";

export function libvirtSection(release: Release) {
  return section({
    conf: overrides(release).describe(
      "Options for libvirtd.conf and qemu.conf, which override the stack's defaults. Names and values are checked.",
    ),
    uncheckedConf: overrides().describe(
      "Options for libvirtd.conf and qemu.conf that are not checked: for a newer libvirt, for example.",
    ),
    hugepages: listOf(text(/^[1-9]\d{0,3}[KMG]i$/, "a page size, such as 2Mi or 1Gi"))
      .default([])
      .describe("Hugepage sizes, such as `1Gi`, that the node must have reserved and mounted for guests."),
    hostDevices: toggle
      .default(false)
      .describe("Lets libvirt hand the node's devices to guests. `nova.pci` and `nova.mediatedDevices` turn it on."),
    // systemd gives a whole shutdown half an hour.
    shutdownSeconds: integer(1, 1500)
      .default(120)
      .describe(
        "How long guests get to shut down when their node shuts down. Any that still run are then powered off.",
      ),
    waitSeconds,
    ...daemonFields(["libvirt", "certificates", "gate"], { cpu: "100m", memory: "128Mi" }),
  }).prefault({});
}

export function argsSchema(release: Release) {
  return withPools({
    ...site,
    libvirt: libvirtSection(release),
    issuers: signers.describe(
      "The issuers of the nodes' certificates: the `signers` of an Issuers component, or your own.",
    ),
    ceph: cephClients,
  });
}

/** The settings of one pool. */
export type LibvirtSettings = PoolSettings<z.output<ReturnType<typeof argsSchema>>>;
export type LibvirtSection = LibvirtSettings["libvirt"];

export function parseLibvirt(input: unknown): Pools<LibvirtSettings> {
  return resolvePools(
    parseFleet(argsSchema, input, (settings) => [
      ...missingImage(libvirtImage, settings.images, settings.release),
      ...idProblems(settings),
    ]),
  );
}
