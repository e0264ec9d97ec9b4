import type { Release } from "../../lib/settings/releases";
import { cephConf, cephEntries } from "./ceph";
import type { Cloud } from "./cloud";
import type { ChartOptions } from "./conf-files";
import { controlPlaneOf } from "./control-plane";
import { type Daemon, ownerLabel, type Pair } from "./daemon";
import { compact, type Draft } from "./draft";
import { exporterOf } from "./exporter";
import { libvirtShare } from "./libvirt";
import { consoleProxiesOf, networkOf } from "./network";
import { differs, type Notes } from "./notes";
import { NovaConf } from "./nova-conf";
import { novaFeatures } from "./nova-features";
import { fqdnFile, novaFiles } from "./nova-files";
import { daemonSettings, tolerationsOf } from "./pod";
import { notePace, rolloutOf } from "./rollout";

export interface Hypervisor extends Pair {
  /** Those of a stack that has only the nodes of this pair. */
  settings: Draft;
  options: Record<"nova" | "libvirtd" | "qemu", ChartOptions>;
}

export function readHypervisor(cloud: Cloud, pair: Pair, release: Release, notes: Notes): Hypervisor {
  const { libvirt, nova } = pair;
  const files = novaFiles(cloud, nova, notes);
  const conf = new NovaConf(files.texts, release, notes);
  const user = userOf(nova, notes);
  const share = libvirtShare(cloud, libvirt, release, user.uid, notes);
  const ceph = cephEntries(cloud, libvirt, notes);
  const { controlPlane, taken } = controlPlaneOf(cloud, nova, conf, notes);
  const sshd = nova.container("nova-compute-ssh");
  const exporter = exporterOf(cloud, libvirt, notes);
  const rollout = rolloutOf([libvirt, nova]);
  for (const daemon of [libvirt, nova]) notePace(daemon, rollout, notes);
  if (!sshd)
    notes.tell("ssh", differs("The chart has no SSH server, and the stack runs one for resizes from images.ssh"));
  const hostDevices =
    ["pci.device_spec", "devices.enabled_mdev_types"].some((option) => conf.isSet(option)) ||
    ["/run/udev", "/etc/mdevctl.d"].some((path) => libvirt.hasMount(path));
  const migratesOverTcp = !["scheme", "uri"].some((option) => conf.isSet(`libvirt.live_migration_${option}`));
  const listens = (kind: string): boolean => share.chart.libvirtd.values.get(`listen_${kind}`) === "1";
  if (migratesOverTcp && listens("tcp") && listens("tls")) {
    conf.problem(
      "libvirt.live_migration_scheme",
      "The chart's nodes migrate over plain TCP, which the stack's nodes do not accept; set this option to tls in the chart",
    );
  }
  // With these, a guest's serial number or the host's UUID is the node's machine id.
  const machineId = (isUsed: boolean): string[] => (isUsed ? ["/etc/machine-id"] : []);

  const settings = compact({
    release,
    images: {
      libvirt: libvirt.main.image,
      nova: nova.main.image,
      ssh: (sshd ?? nova.main).image,
      exporter: exporter.image,
    },
    nodes: {
      selector: { ...libvirt.pod.nodeSelector, ...nova.pod.nodeSelector, [ownerLabel]: "stack" },
      tolerations: tolerationsOf([libvirt, nova], notes),
      hostName: files.paths.includes(fqdnFile) ? "fqdn" : "short",
      virtType: conf.text("libvirt.virt_type"),
      ...user,
    },
    network: { ...networkOf(cloud, pair, conf, share.listening, notes), ...consoleProxiesOf(controlPlane, notes) },
    controlPlane,
    security: {
      migrationTls: conf.isOn("libvirt.live_migration_with_native_tls"),
      ...share.consoles,
      // The chart's servers make new host keys at every start.
      sshHostKeyChecks: !sshd,
    },
    issuers: share.issuers,
    ceph,
    ssh: sshd && { port: Number(nova.env("SSH_PORT") ?? 8022), clientKey: nova.sourceOf("/tmp/nova-ssh/id_rsa") },
    libvirt: {
      conf: share.conf,
      hostDevices: hostDevices || undefined,
      ...daemonSettings(
        {
          cloud,
          daemon: libvirt,
          section: "libvirt",
          taken: Object.keys(ceph).length > 0 ? [cephConf] : [],
          needed: machineId(share.chart.libvirtd.values.get("host_uuid_source") === "machine-id"),
          written: Object.keys(ceph).length > 0 ? [cephConf] : [],
        },
        notes,
      ),
    },
    nova: {
      ...novaFeatures(nova, conf, ceph, notes),
      // After all that takes options, because it gets the rest.
      conf: conf.overrides(),
      ...daemonSettings(
        {
          cloud,
          daemon: nova,
          section: "nova",
          taken: [...taken, ...files.paths],
          needed: machineId(/^(os|auto)$/.test(conf.peek("libvirt.sysinfo_serial") ?? "")),
          written: conf.peek("libvirt.images_type") === "rbd" ? [cephConf] : [],
        },
        notes,
      ),
    },
    monitoring: { exporter: exporter.settings },
    rollout,
  });
  return { ...pair, settings, options: { nova: conf.chart, ...share.chart } };
}

/** The owner of guests' files. */
function userOf(nova: Daemon, notes: Notes): { uid: number; gid: number } {
  const { runAsUser, runAsGroup } = { ...nova.pod.securityContext, ...nova.main.securityContext };
  const uid = Number(nova.env("NOVA_USER_UID") ?? runAsUser ?? 42424);
  if ((runAsUser ?? uid) !== uid) {
    notes.problem(
      "nova-compute's field securityContext.runAsUser",
      "The stack runs nova as nodes.uid; another user owns the files in /var/lib/nova, so change their owner",
    );
  }
  return { uid, gid: runAsGroup ?? uid };
}
