// Root filesystems from Debian 12's packages, for the lab's hosts.
import { cached } from "./cache";
import { debianSource, isolated } from "./debian";
import { run } from "../machine/shell";

const packages = {
  node: `containerd runc containernetworking-plugins iptables iputils-ping curl openssl systemd systemd-container dbus
    docker-registry skopeo python3`,
  services: `mariadb-server rabbitmq-server ceph-mon ceph-mgr ceph-osd ceph-common qemu-utils qemu-block-extra
    cryptsetup-bin curl uwsgi-core uwsgi-plugin-python3 ovn-central ovn-host openvswitch-switch iputils-ping tgt`,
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
