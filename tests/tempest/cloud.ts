// What Tempest needs in the lab's cloud, and the tempest.conf that describes that cloud.
import { createImage, guestImages } from "../lab/cloud/openstack";
import { admin, glance, keystone, nova } from "../lab/cloud/openstack-api";
import { connectCloud, up } from "../lab/drivers/deployment";
import { schedulable } from "../lab/drivers/hypervisors";
import { Server } from "../lab/drivers/server";
import { node1, node2 } from "../lab/machine/node";
import type { Config } from "../support/stack";
import type { Disks } from "./selection";

/** Tempest rebuilds to a second image and resizes to a second flavor, and logs in afterwards. */
const otherImage = "6c616200-0000-4000-8000-000000000003";
const otherFlavor = "linux-larger";

/** As the hard stop for a change of disks spells them. */
const facts: Record<Disks, string> = { ceph: "ceph:volumes/vms", local: "local" };
let deployed: Disks = "ceph";

async function deploy(disks: Disks, settings: Config): Promise<void> {
  await Server.deleteAll();
  const override = disks !== deployed && { allowChangeFrom: { "nova.disks": facts[deployed] } };
  deployed = disks;
  await up({
    nova: { ...settings, ...(disks === "local" && { disks: { type: "local", ceph: undefined } }) },
    ...override,
  });
}

/** Gives the lab its usual configuration again. */
export function restoreCloud(): Promise<void> {
  return deploy("ceph", {});
}

export async function prepareCloud(disks: Disks): Promise<void> {
  await deploy(disks, {
    // The guest takes its SSH key from the config drive.
    conf: { DEFAULT: { force_config_drive: true } },
    // A class of tests keeps its servers until it ends, and by default a node of two cores takes only eight.
    allocationRatios: { cpu: 16, disk: 4 },
  });
  // nova lists a new host only once it has mapped it to a cell. Until then, a server that goes there fails.
  await Promise.all([connectCloud(), schedulable(node1), schedulable(node2)]);

  const { images } = await glance.get<{ images: { id: string }[] }>("/v2/images");
  if (!images.some(({ id }) => id === otherImage)) {
    await createImage(otherImage, "linux-again", await guestImages.linux.disk());
  }
  const { flavors } = await nova.get<{ flavors: { id: string }[] }>("/flavors");
  if (!flavors.some(({ id }) => id === otherFlavor)) {
    await nova.post("/flavors", { flavor: { id: otherFlavor, name: otherFlavor, ram: 192, vcpus: 1, disk: 2 } });
  }
}

export function tempestConf(folder: string): string {
  // The processors are the limit, and each look at a server costs nova and Neutron a tenth of a second.
  const service = { max_microversion: "latest", build_timeout: 240, build_interval: 2 };
  const sections = {
    DEFAULT: { log_dir: folder, log_file: "tempest.log" },
    oslo_concurrency: { lock_path: folder },
    auth: {
      admin_username: admin.name,
      admin_password: admin.password,
      admin_project_name: admin.name,
      create_isolated_networks: false,
    },
    identity: { uri_v3: keystone.url, region: "RegionOne" },
    service_available: { nova: true, neutron: true, glance: true, cinder: true, swift: false, horizon: false },
    compute: {
      ...service,
      image_ref: guestImages.linux.id,
      image_ref_alt: otherImage,
      flavor_ref: "linux",
      flavor_ref_alt: otherFlavor,
      fixed_network_name: "guests",
      min_compute_nodes: 2,
    },
    "compute-feature-enabled": {
      resize: true,
      shelve_migrate: true,
      stable_rescue: true,
      vnc_console: true,
      block_migration_for_live_migration: true,
      volume_backed_live_migration: true,
      hostname_fqdn_sanitization: true,
      metadata_service: false,
    },
    validation: {
      run_validation: true,
      connect_method: "fixed",
      network_for_ssh: "guests",
      // TCP waits ever longer for a guest that has no address yet. A new attempt finds it sooner.
      connect_timeout: 20,
      ssh_timeout: 180,
    },
    volume: { ...service, catalog_type: "volumev3" },
    placement: { max_microversion: "latest" },
    network: { project_network_cidr: "198.18.0.0/16" },
    "network-feature-enabled": { floating_ips: false },
  };
  const lines = Object.entries(sections).flatMap(([name, options]) => [
    `[${name}]`,
    ...Object.entries(options).map(([key, value]) => `${key} = ${String(value)}`),
  ]);
  return `${lines.join("\n")}\n`;
}
