// A compute plane with the names, labels, selectors, paths and config layout of OpenStack-Helm or Atmosphere.
// The lab runs Atmosphere's, and the unit tests read both.
import { readFileSync } from "node:fs";
import { labFile } from "../machine/paths";

export interface Chart {
  family: "atmosphere" | "openstack-helm";
  /** Open vSwitch with Neutron's agent by default. */
  backend?: "ovn";
  images: Record<"libvirt" | "nova" | "exporter" | "keepalived", string>;
  cephUuid: string;
  /** The nodes whose certificates the sidecar finds, in Secrets that `certificateOf` names. */
  nodes: string[];
  files: Record<"libvirtd" | "qemu" | "nova" | "keepalived", string>;
}

export const certificateOf = (node: string, purpose: string): string => `libvirt-${node}-${purpose}`;

export function secret(name: string, values: Record<string, string>): object {
  const data = Object.entries(values).map(([key, value]) => [key, Buffer.from(value).toString("base64")]);
  return { apiVersion: "v1", kind: "Secret", metadata: { name }, data: Object.fromEntries(data) as object };
}

function scripts(name: string, files: string[], more: object = {}): object {
  const data = files.map((file) => [file, readFileSync(labFile(`chart/${file}`), "utf8")]);
  return {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name },
    data: { ...Object.fromEntries(data), ...more } as object,
  };
}

/** Each mount is "volume:path" or "volume/key:path". */
function container(name: string, image: string, mounts: string[], env: object = {}, more: object = {}): object {
  return {
    name,
    image,
    terminationMessagePath: "/termination-log",
    env: Object.entries(env).map(([variable, value]: [string, unknown]) => ({ name: variable, value })),
    volumeMounts: mounts.map((mount) => {
      const [source = "", mountPath] = mount.split(":");
      const [volume, subPath] = source.split("/");
      return { name: volume, subPath, mountPath };
    }),
    ...more,
  };
}

/** A container whose command is a script of the ConfigMap `bin`. */
function running(script: string, name: string, image: string, mounts: string[], env = {}, more = {}): object {
  const path = `/tmp/${script}`;
  return container(name, image, [`bin/${script}:${path}`, ...mounts], env, { command: ["bash", path], ...more });
}

/** In place of kubernetes-entrypoint: its variables, and no wait. */
function entrypoint({ backend }: Chart, image: string, env: object = {}): object {
  const [application, component] = backend ? ["ovn", "ovn-controller"] : ["neutron", "neutron-ovs-agent"];
  const agent = [{ labels: { application, component }, requireSameNode: true }];
  return container("init", image, [], { DEPENDENCY_POD_JSON: JSON.stringify(agent), ...env }, { command: ["true"] });
}

const volumeOf = (path: string): string => path.slice(1).replaceAll("/", "-");
const hostMount = (path: string): string => `${volumeOf(path)}:${path}`;
const hostVolume = (path: string): object => ({ name: volumeOf(path), hostPath: { path } });
const emptyDir = (name: string): object => ({ name, emptyDir: {} });
const secretVolume = (name: string, secretName: string): object => ({
  name,
  secret: { secretName, defaultMode: 0o444 },
});
const cephVolumes = [
  emptyDir("etcceph"),
  { name: "ceph-etc", configMap: { name: "ceph-etc" } },
  secretVolume("ceph-keyring", "pvc-ceph-client-key"),
];
const cephMounts = ["etcceph:/etc/ceph", "ceph-keyring/key:/tmp/client-keyring"];
const privileged = { securityContext: { privileged: true } };
const asRoot = { securityContext: { runAsUser: 0 } };

function cephPlacement(image: string): object {
  const mounts = [...cephMounts, "ceph-etc/ceph.conf:/etc/ceph/ceph.conf.template"];
  return running("ceph-keyring.sh", "ceph-keyring-placement", image, mounts, { CEPH_CINDER_USER: "cinder" });
}

function daemonSet(name: string, labels: object, pod: object): object {
  const spec = { hostNetwork: true, dnsPolicy: "ClusterFirstWithHostNet", automountServiceAccountToken: false, ...pod };
  return {
    apiVersion: "apps/v1",
    kind: "DaemonSet",
    metadata: { name, labels },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

function labelsOf({ family }: Chart, application: string, component: string): object {
  const recommended = {
    "app.kubernetes.io/name": application,
    "app.kubernetes.io/component": component,
    "app.kubernetes.io/instance": application,
  };
  return { application, component, release_group: application, ...(family === "openstack-helm" && recommended) };
}

const onHypervisors = { nodeSelector: { "openstack-compute-node": "enabled" }, hostPID: true, hostIPC: true };

function libvirt(chart: Chart): object[] {
  const { family, images, cephUuid, nodes, files } = chart;
  const name = "libvirt-libvirt-default";
  const state = [
    "/etc/libvirt/qemu",
    "/var/lib/libvirt",
    "/var/lib/nova",
    "/var/log/libvirt",
    "/run",
    "/dev",
    "/sys/fs/cgroup",
  ];
  const pki = ["/etc/pki/qemu", "/etc/pki/libvirt-vnc"];
  const pkiMounts = [...pki.map(hostMount), "etc-pki-ca:/etc/pki/CA", "etc-pki-libvirt:/etc/pki/libvirt"];
  const issued = nodes.flatMap((node) =>
    ["api", "vnc"].map((purpose) => {
      const items = ["ca.crt", "tls.crt", "tls.key"].map((key) => ({ key, path: `${node}/${purpose}/${key}` }));
      return { secret: { name: certificateOf(node, purpose), items } };
    }),
  );
  const sidecars = [
    running("tls-sidecar.sh", "tls-sidecar", images.libvirt, [...pkiMounts, "issued:/issued"], {
      API_ISSUER_KIND: "Issuer",
      API_ISSUER_NAME: "libvirt-api",
      VNC_ISSUER_KIND: "Issuer",
      VNC_ISSUER_NAME: "libvirt-vnc",
    }),
    container(
      "libvirt-exporter",
      images.exporter,
      [hostMount("/run")],
      {},
      { args: ["--libvirt.uri", "/run/libvirt/libvirt-sock-ro"] },
    ),
  ];
  const mounts = ["pod-shared/libvirtd.conf:/etc/libvirt/libvirtd.conf", "etc/qemu.conf:/etc/libvirt/qemu.conf"];
  const pod = {
    ...onHypervisors,
    initContainers: [
      entrypoint(chart, images.libvirt),
      running("init-dynamic-options.sh", "init-dynamic-options", images.libvirt, ["pod-shared:/tmp/pod-shared"]),
      cephPlacement(images.libvirt),
    ],
    containers: [
      ...(family === "atmosphere" ? sidecars : []),
      running(
        "libvirt.sh",
        "libvirt",
        images.libvirt,
        [...mounts, ...state.map(hostMount), ...pkiMounts, ...cephMounts],
        { CEPH_CINDER_USER: "cinder", LIBVIRT_CEPH_CINDER_SECRET_UUID: cephUuid },
        {
          ...privileged,
          readinessProbe: { exec: { command: ["virsh", "uri"] }, periodSeconds: 3, timeoutSeconds: 10 },
          lifecycle: { preStop: { exec: { command: ["bash", "-c", "kill $(cat /run/libvirtd.pid)"] } } },
        },
      ),
    ],
    volumes: [
      ...[...state, ...pki].map(hostVolume),
      ...["pod-shared", "etc-pki-ca", "etc-pki-libvirt"].map(emptyDir),
      ...cephVolumes,
      { name: "bin", configMap: { name: `${name}-bin` } },
      secretVolume("etc", `${name}-etc`),
      { name: "issued", projected: { sources: issued } },
    ],
  };
  return [
    secret(`${name}-etc`, { "qemu.conf": files.qemu }),
    scripts(`${name}-bin`, ["libvirt.sh", "tls-sidecar.sh", "ceph-keyring.sh"], {
      "init-dynamic-options.sh": `LISTEN_IP_ADDRESS=127.0.0.1\ntee > /tmp/pod-shared/libvirtd.conf << EOF\n${files.libvirtd}\nEOF\n`,
    }),
    daemonSet(name, labelsOf(chart, "libvirt", "libvirt"), pod),
  ];
}

function nova(chart: Chart): object[] {
  const { images, files } = chart;
  const name = "nova-compute-default";
  const state = ["/var/lib/nova", "/var/lib/libvirt", "/run", "/dev/pts"];
  const [home, shared] = [hostMount("/var/lib/nova"), "pod-shared:/tmp/pod-shared"];
  const env = { NOVA_USER_UID: "42424", SSH_PORT: "8023" };
  const mounts = ["etc/nova-compute.conf:/etc/nova/nova.conf", "etc/nova_sudoers:/etc/sudoers.d/kolla_nova_sudoers"];
  const pod = {
    ...onHypervisors,
    securityContext: { runAsUser: 42424 },
    initContainers: [
      entrypoint(chart, images.nova, { DEPENDENCY_SERVICE: "openstack:rabbitmq-nova,openstack:nova-api" }),
      running("nova-compute-init.sh", "nova-compute-init", images.nova, [home, shared], env, asRoot),
      cephPlacement(images.nova),
      running(
        "ssh-init.sh",
        "nova-compute-ssh-init",
        images.nova,
        [home, "nova-ssh/private-key:/tmp/nova-ssh/id_rsa"],
        env,
        asRoot,
      ),
    ],
    containers: [
      running(
        "nova-compute.sh",
        "nova-compute",
        images.nova,
        [...mounts, ...state.map(hostMount), ...cephMounts, shared],
        {},
        privileged,
      ),
      running("ssh-start.sh", "nova-compute-ssh", images.nova, [home], env, asRoot),
    ],
    volumes: [
      ...state.map(hostVolume),
      ...cephVolumes,
      emptyDir("pod-shared"),
      { name: "bin", configMap: { name: "nova-bin" } },
      secretVolume("etc", name),
      secretVolume("nova-ssh", "nova-ssh"),
    ],
  };
  const etc = {
    "nova-compute.conf": files.nova,
    nova_sudoers: 'Defaults secure_path="/var/lib/openstack/bin:/usr/sbin:/usr/bin"\nnova ALL = (root) NOPASSWD: ALL\n',
  };
  return [
    secret("nova-etc", etc),
    secret(name, etc),
    scripts("nova-bin", ["nova-compute.sh", "nova-compute-init.sh", "ssh-init.sh", "ssh-start.sh", "ceph-keyring.sh"]),
    daemonSet(name, labelsOf(chart, "nova", "compute"), pod),
  ];
}

function keepalived(chart: Chart): object[] {
  const { images, files } = chart;
  const command = ["keepalived", "-f", "/etc/keepalived/keepalived.conf", "--dont-fork", "--log-console"];
  const securityContext = { capabilities: { add: ["NET_ADMIN", "NET_BROADCAST", "NET_RAW"] } };
  const pod = {
    nodeSelector: { "openstack-control-plane": "enabled" },
    initContainers: [entrypoint(chart, images.keepalived)],
    containers: [container("keepalived", images.keepalived, ["etc:/etc/keepalived"], {}, { command, securityContext })],
    volumes: [secretVolume("etc", "keepalived-etc")],
  };
  return [
    secret("keepalived-etc", { "keepalived.conf": files.keepalived }),
    daemonSet("keepalived", { application: "keepalived" }, pod),
  ];
}

export function chartObjects(chart: Chart): object[] {
  return [...libvirt(chart), ...nova(chart), ...(chart.family === "atmosphere" ? keepalived(chart) : [])];
}

/** Atmosphere's libvirt: TLS for the API and for consoles, but none for migrating memory, and no check of a console's client. */
export const atmosphereLibvirt = {
  libvirtd: `auth_unix_rw = "none"
listen_addr = "0.0.0.0"
listen_tcp = 0
listen_tls = 1
log_level = 3
log_outputs = "3:file:/var/log/libvirt/libvirtd.log"`,
  qemu: `default_tls_x509_cert_dir = "/etc/pki/qemu"
default_tls_x509_verify = 1
group = "kvm"
stdio_handler = "file"
user = "nova"
vnc_tls = 1
vnc_tls_x509_verify = 0`,
};

/** One instance, with an address that has no prefix, and a password longer than the part that counts. */
export function keepalivedConf(link: string, address: string, password: string): string {
  return `global_defs {
  default_interface ${link}
}
vrrp_instance VI_1 {
  interface ${link}
  state BACKUP
  virtual_router_id 61
  priority 150
  nopreempt
  virtual_ipaddress {
    ${address}
  }
  authentication {
    auth_type PASS
    auth_pass ${password}
  }
}
`;
}
