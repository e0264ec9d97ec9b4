// Puts an Atmosphere-like compute plane on node1 and node2 in place of the lab's stack, and takes it away again.
import { generateKeyPairSync } from "node:crypto";
import { writeOslo } from "../../../components/nova-compute/format";
import { images } from "../build/images";
import { cephKeySecret } from "../cloud/ceph";
import { apply, kubectl, readSecret } from "../cloud/kubectl";
import { novaPassword } from "../cloud/openstack";
import { keystone } from "../cloud/openstack-api";
import { wipe } from "../drivers/deployment";
import { clearNodes } from "../drivers/hypervisors";
import { Workload } from "../drivers/workloads";
import { node1, node2 } from "../machine/node";
import { atmosphereLibvirt, certificateOf, chartObjects, keepalivedConf, secret } from "./objects";

export const chartNodes = [node1, node2];

export const chart = {
  cephUuid: "457eb676-33da-42ec-9a8c-9293d545c337",
  vip: "198.51.100.210",
  vrrpPassword: "Vrrp4Lab-and-the-rest-is-unused",
  libvirt: new Workload("the chart's libvirt", "application=libvirt"),
  nova: new Workload("the chart's nova-compute", "application=nova,component=compute"),
  keepalived: new Workload("the chart's keepalived", "application=keepalived"),
};

const mark = { "lab.test/chart": "true" };
const purposes = ["api", "vnc"];

async function novaConf(): Promise<string> {
  const user = {
    auth_type: "password",
    auth_url: keystone.url,
    username: "nova",
    password: novaPassword,
    project_name: "service",
    user_domain_name: "Default",
    project_domain_name: "Default",
  };
  return writeOslo({
    DEFAULT: {
      compute_driver: "libvirt.LibvirtDriver",
      cpu_allocation_ratio: 4.5,
      default_ephemeral_format: "ext4",
      resume_guests_state_on_host_boot: true,
      shutdown_timeout: 1,
      state_path: "/var/lib/nova",
      transport_url: await readSecret("nova-rabbitmq-user", "TRANSPORT_URL"),
      update_resources_interval: 15,
    },
    barbican: { barbican_endpoint_type: "internal" },
    cinder: { ...user, catalog_info: "volumev3::internalURL" },
    libvirt: {
      connection_uri: "qemu+unix:///system?socket=/run/libvirt/libvirt-sock",
      cpu_mode: "none",
      disk_cachemodes: "network=writeback",
      hw_disk_discard: "unmap",
      images_rbd_ceph_conf: "/etc/ceph/ceph.conf",
      images_rbd_pool: "vms",
      images_type: "rbd",
      live_migration_scheme: "tls",
      rbd_secret_uuid: chart.cephUuid,
      rbd_user: "cinder",
      virt_type: "qemu",
    },
    neutron: user,
    os_vif_ovs: { ovsdb_connection: "unix:/run/openvswitch/db.sock" },
    oslo_concurrency: { lock_path: "/var/lib/nova/tmp" },
    oslo_messaging_notifications: { driver: "noop" },
    oslo_messaging_rabbit: { rabbit_ha_queues: true },
    placement: user,
    scheduler: { workers: 8 },
    service_user: { ...user, send_service_user_token: true },
    upgrade_levels: { compute: "auto" },
    vnc: { novncproxy_base_url: "https://console.lab.test/vnc_lite.html", server_listen: "0.0.0.0" },
    workarounds: { disable_rootwrap: true },
  });
}

function certManager(kind: string, name: string, spec: object): object {
  return { apiVersion: "cert-manager.io/v1", kind, metadata: { name }, spec };
}

function certificate(name: string, issuerRef: object, spec: object): object {
  const own = { secretName: name, secretTemplate: { labels: mark }, privateKey: { algorithm: "ECDSA", size: 256 } };
  return certManager("Certificate", name, { ...own, issuerRef, ...spec });
}

/** Applies objects with the mark by which they are removed, and waits for the certificates among them. */
async function install(objects: object[]): Promise<void> {
  const marked = (objects as { metadata: { labels?: object } }[]).map((one) => ({
    ...one,
    metadata: { ...one.metadata, labels: { ...one.metadata.labels, ...mark } },
  }));
  await apply(...marked);
  await kubectl(["wait", "--for=condition=Ready", "--timeout=2m", "certificates,issuers", "--selector=lab.test/chart"]);
}

export async function installChart(): Promise<void> {
  await wipe();
  await install([
    certManager("Issuer", "self-signed", { selfSigned: {} }),
    ...purposes.flatMap((purpose) => [
      certificate(`libvirt-${purpose}-ca`, { name: "self-signed" }, { commonName: "libvirt", isCA: true }),
      certManager("Issuer", `libvirt-${purpose}`, { ca: { secretName: `libvirt-${purpose}-ca` } }),
    ]),
  ]);
  const usages = ["digital signature", "key encipherment", "server auth", "client auth"];
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  await install([
    ...chartNodes.flatMap(({ name, fqdn, address }) =>
      purposes.map((purpose) => {
        const names = { commonName: fqdn, dnsNames: [name, fqdn], ipAddresses: [address] };
        return certificate(certificateOf(name, purpose), { name: `libvirt-${purpose}` }, { ...names, usages });
      }),
    ),
    secret("nova-ssh", { "private-key": String(privateKey.export({ type: "pkcs1", format: "pem" })) }),
    // In a real cloud this is the administrator's key, with which the pods fetch Cinder's.
    secret("pvc-ceph-client-key", { key: await readSecret(cephKeySecret, "key") }),
  ]);
  await install(
    chartObjects({
      family: "atmosphere",
      backend: "ovn",
      images,
      cephUuid: chart.cephUuid,
      nodes: chartNodes.map(({ name }) => name),
      files: {
        ...atmosphereLibvirt,
        nova: await novaConf(),
        keepalived: keepalivedConf("eth1", chart.vip, chart.vrrpPassword),
      },
    }),
  );
}

/** Removes what Helm does when the charts' DaemonSets are switched off. */
export async function switchOffCharts(): Promise<void> {
  const [libvirt, nova] = ["libvirt-libvirt-default", "nova-compute-default"];
  const objects = [`daemonset/${libvirt}`, `configmap/${libvirt}-bin`, `secret/${libvirt}-etc`];
  await kubectl(["delete", ...objects, `daemonset/${nova}`, `secret/${nova}`]);
}

/** Call it when no server is left, and no stack. */
export async function removeChart(): Promise<void> {
  await kubectl(["delete", "daemonsets,certificates,issuers,secrets,configmaps", "--selector=lab.test/chart"]);
  for (const node of chartNodes) {
    for (const workload of [chart.libvirt, chart.nova, chart.keepalived]) await workload.gone(node);
  }
  await clearNodes();
}
