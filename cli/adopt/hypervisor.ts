import type { Release } from "../../lib/settings/releases";
import { type CephEntry, cephEntries } from "./ceph";
import { type Cloud, fileOf } from "./cloud";
import { controlPlaneOf } from "./control-plane";
import { type Daemon, ownerLabel } from "./daemon";
import { compact, type Draft } from "./draft";
import { libvirtShare } from "./libvirt";
import { NovaConf } from "./nova-conf";
import { backendOf, daemonSettings, mounts, privatePaths } from "./pod";
import { reasons } from "./refusals";
import type { Notes } from "./report";

/** The two DaemonSets that make a node a hypervisor. */
export interface Pair {
  libvirt: Daemon;
  nova: Daemon;
}

/** The settings of a stack that has only the nodes of this pair. */
export function hypervisorSettings(cloud: Cloud, pair: Pair, release: Release, notes: Notes): Draft {
  const { libvirt, nova } = pair;
  const file = (path: string): string => {
    const text = fileOf(cloud, nova, path);
    if (text === undefined) notes.problem(`${path} of ${nova.name}`, reasons.unreadable);
    return text ?? "";
  };
  const snippets = nova.sourcesAt("/etc/nova/nova.conf.d").flatMap((source) => cloud.textsOf(source));
  const conf = new NovaConf([file("/etc/nova/nova.conf"), ...snippets], release, notes);
  const share = libvirtShare(cloud, libvirt, release, notes);
  const ceph = cephEntries(cloud, libvirt, notes);
  const sshd = nova.container("nova-compute-ssh");
  const exporter = libvirt.container("libvirt-exporter");
  // The flag tells inovex's exporter, which the stack runs, from the others.
  const isInovex = exporter?.args?.some((arg) => arg.startsWith("--libvirt.uri"));
  if (exporter && !isInovex) notes.leaveOut("The exporter's image", "The stack runs inovex's, with other metrics");
  const uid = Number(nova.env("NOVA_USER_UID") ?? nova.pod.securityContext?.runAsUser ?? 42424);
  const hostDevices = [conf.peek("pci.device_spec"), conf.peek("devices.enabled_mdev_types")].some(Boolean);

  return compact({
    images: {
      libvirt: libvirt.main.image,
      nova: nova.main.image,
      ssh: (sshd ?? nova.main).image,
      exporter: isInovex ? exporter?.image : undefined,
    },
    nodes: {
      selector: { ...libvirt.pod.nodeSelector, ...nova.pod.nodeSelector, [ownerLabel]: "stack" },
      tolerations: nova.pod.tolerations,
      hostName: file("/tmp/nova-compute.sh").includes("nova-compute-fqdn.conf") ? "fqdn" : "short",
      virtType: conf.text("libvirt.virt_type"),
      uid,
      gid: nova.pod.securityContext?.runAsGroup ?? uid,
    },
    network: networkOf(pair, file("/tmp/nova-compute-init.sh"), notes),
    controlPlane: controlPlaneOf(cloud, nova, conf, notes),
    security: {
      migrationTls: conf.isOn("libvirt.live_migration_with_native_tls"),
      ...share.consoles,
      // The chart's servers make new host keys at every start.
      sshHostKeyChecks: !sshd,
    },
    issuers: share.issuers,
    ceph,
    ssh: sshd && { port: Number(nova.env("SSH_PORT") ?? 8022), clientKey: nova.sourceOf("/tmp/nova-ssh/id_rsa") },
    libvirt: { ...share.libvirt, hostDevices: hostDevices || undefined },
    nova: {
      ...novaFeatures(nova, conf),
      disks: disksOf(conf, ceph, notes),
      // Last, because it gets the options that nothing else has taken.
      conf: conf.overrides(privatePaths(nova)),
      ...daemonSettings(nova, notes),
    },
    monitoring: { exporter: { enabled: exporter !== undefined } },
  });
}

function networkOf({ libvirt, nova }: Pair, initScript: string, notes: Notes): Draft {
  const variable = (name: string): string | undefined =>
    new RegExp(`^\\s*${name}="([^"]*)"`, "m").exec(initScript)?.[1];
  const sourceOf = (purpose: string): Draft | undefined => {
    const [link, cidr] = [variable(`${purpose}_interface`), variable(`${purpose}_network_cidr`)];
    return link ? { interface: link } : cidr && !cidr.endsWith("/0") ? { cidr } : undefined;
  };
  const backend = backendOf(libvirt) ?? backendOf(nova);
  if (!backend)
    notes.problem("network.backend", "The pods wait for no agent of OVS or OVN; correct it if nodes have one");
  return { backend: backend ?? "none", address: sourceOf("hypervisor"), migration: sourceOf("migration") };
}

function novaFeatures(nova: Daemon, conf: NovaConf): Draft {
  return {
    cpu: {
      mode: conf.text("libvirt.cpu_mode"),
      models: conf.list("libvirt.cpu_models"),
      extraFlags: conf.list("libvirt.cpu_model_extra_flags"),
      dedicatedSet: conf.text("compute.cpu_dedicated_set"),
      sharedSet: conf.text("compute.cpu_shared_set"),
    },
    reservedMemoryMiB: conf.number("DEFAULT.reserved_host_memory_mb"),
    allocationRatios: {
      cpu: conf.number("DEFAULT.cpu_allocation_ratio"),
      ram: conf.number("DEFAULT.ram_allocation_ratio"),
      disk: conf.number("DEFAULT.disk_allocation_ratio"),
    },
    vtpm: conf.isOn("libvirt.swtpm_enabled"),
    volumes: { iscsi: mounts(nova, "/etc/iscsi"), multipath: conf.isOn("libvirt.volume_use_multipath") },
  };
}

function disksOf(conf: NovaConf, ceph: Record<string, CephEntry>, notes: Notes): Draft {
  if (conf.peek("libvirt.images_type") !== "rbd") return { type: "local" };
  conf.text("libvirt.images_type");
  const [uuid, user] = [conf.text("libvirt.rbd_secret_uuid")?.toLowerCase(), conf.text("libvirt.rbd_user")];
  const [entry] = Object.entries(ceph).find(([, client]) => client.uuid === uuid && client.user === user) ?? [];
  if (!entry) notes.problem("nova.disks", "nova's rbd_user and rbd_secret_uuid are no libvirt secret; add one to ceph");
  return { type: "ceph", ceph: entry, pool: conf.text("libvirt.images_rbd_pool") ?? "rbd" };
}
