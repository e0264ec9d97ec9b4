// Root filesystems from Debian 12's packages, for the lab's hosts.
import { join } from "node:path";
import { condaEnvironment } from "../../../tools/toolchain";
import { cached } from "./cache";
import { debianSource, isolated } from "./debian";
import { run } from "../machine/shell";

const packages = {
  node: `containerd runc containernetworking-plugins iptables iputils-ping curl openssl systemd systemd-container dbus
    docker-registry skopeo python3`,
  services: `mariadb-server rabbitmq-server ceph-mon ceph-mgr ceph-osd ceph-common qemu-utils cryptsetup-bin curl
    uwsgi-core uwsgi-plugin-python3 ovn-central ovn-host openvswitch-switch iputils-ping tgt`,
};

export type RootName = keyof typeof packages;

/** The console proxy serves noVNC's pages. The package's dependencies are for a proxy of its own. */
const addNoVnc = "cd /tmp && apt-get download novnc && dpkg --extract novnc*.deb / && rm novnc*.deb";

export function debianRoot(name: RootName): Promise<string> {
  const options = [
    "--mode=root",
    "--variant=apt",
    `--include=mount,iproute2,procps,${packages[name].split(/\s+/).join()}`,
    "--dpkgopt=force-unsafe-io",
    ...["doc", "locale", "man"].map((folder) => `--dpkgopt=path-exclude=/usr/share/${folder}/*`),
    "--essential-hook=mkdir -p $1/usr/share/man/man1",
    ...(name === "services" ? [`--customize-hook=chroot $1 sh -c '${addNoVnc}'`] : []),
    "bookworm",
  ];
  return cached(`root-${name}`, options, async (folder) => {
    await run([...isolated, "mmdebstrap", ...options, folder, await debianSource("bookworm")]);
  });
}

/** OpenStack 2025.2, as a virtual environment for /var/lib/openstack. Ceph's bindings are Debian's. */
export function openstackEnvironment(): Promise<string> {
  const requirements = [
    ...["--exclude-newer", "2025-10-15"], // Stands in for the release's upper constraints.
    ...["nova==32.0.0", "keystone==28.0.0", "glance==31.0.0", "openstack-placement==14.0.0", "barbican==21.0.0"],
    ...["neutron==27.0.0", "cinder==27.0.0", "python-openstackclient", "pymysql", "websocket-client"],
  ];
  return cached("openstack", requirements, async (folder) => {
    const uv = join(await condaEnvironment("uv", ["uv"]), "uv");
    await run([uv, "venv", "--relocatable", "--system-site-packages", "--python", "/usr/bin/python3", folder]);
    const python = join(folder, "bin/python");
    await run([uv, "pip", "install", "--no-cache", "--compile-bytecode", "--python", python, ...requirements]);
  });
}
