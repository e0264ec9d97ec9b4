// Root filesystems from Debian 12's packages, for the lab's hosts and its images.
import { join } from "node:path";
import { condaEnvironment } from "../../../tools/toolchain";
import { cached } from "./cache";
import { run } from "../machine/shell";

const packages = {
  node: "containerd runc containernetworking-plugins iptables iputils-ping curl openssl systemd systemd-container dbus",
  services: `mariadb-server rabbitmq-server ceph-mon ceph-mgr ceph-osd ceph-common qemu-utils curl
    uwsgi-core uwsgi-plugin-python3`,
  libvirt: `libvirt-daemon-system libvirt-clients qemu-system-x86 qemu-block-extra qemu-utils swtpm swtpm-tools
    python3 openssl`,
  nova: `python3 python3-libvirt python3-rbd ceph-common qemu-utils genisoimage sudo openssh-client openssh-server
    openssl swtpm swtpm-tools`,
  small: "keepalived curl prometheus-libvirt-exporter catatonit",
};

export type RootName = keyof typeof packages;

/** The user of the upstream libvirt and nova images. */
const addNova = "groupadd -g 42424 nova && useradd -u 42424 -g nova -d /var/lib/nova -s /bin/bash nova";

export function debianRoot(name: RootName): Promise<string> {
  const options = [
    "--mode=root",
    "--variant=apt",
    `--include=mount,iproute2,procps,${packages[name].split(/\s+/).join()}`,
    "--dpkgopt=force-unsafe-io",
    ...["doc", "locale", "man"].map((folder) => `--dpkgopt=path-exclude=/usr/share/${folder}/*`),
    "--essential-hook=mkdir -p $1/usr/share/man/man1",
    ...(name === "libvirt" || name === "nova" ? [`--customize-hook=chroot $1 sh -c '${addNova}'`] : []),
    "bookworm",
  ];
  return cached(`root-${name}`, options, async (folder) => {
    const known = await run([
      "apt-get",
      "indextargets",
      "--no-release-info",
      "--format",
      "$(REPO_URI)",
      "Release: bookworm",
    ]);
    const [mirror] = known.split("\n");
    if (!mirror) throw new Error("The lab builds from the machine's Debian 12 mirror, but apt knows of none.");
    // In namespaces of its own, so that no mount or daemon outlives a failed build.
    const isolated = ["unshare", "--mount", "--pid", "--uts", "--ipc", "--fork", "--kill-child", "--mount-proc"];
    await run([...isolated, "mmdebstrap", ...options, folder, `deb ${mirror} bookworm main`]);
  });
}

/** OpenStack 2025.2, as a virtual environment for /var/lib/openstack. libvirt's and Ceph's bindings are Debian's. */
export function openstackEnvironment(): Promise<string> {
  const requirements = [
    ...["--exclude-newer", "2025-10-15"], // Stands in for the release's upper constraints.
    ...["nova==32.0.0", "keystone==28.0.0", "glance==31.0.0", "openstack-placement==14.0.0", "barbican==21.0.0"],
    "pymysql",
  ];
  return cached("openstack", requirements, async (folder) => {
    const uv = join(await condaEnvironment("uv", ["uv"]), "uv");
    await run([uv, "venv", "--relocatable", "--system-site-packages", "--python", "/usr/bin/python3", folder]);
    const python = join(folder, "bin/python");
    await run([uv, "pip", "install", "--no-cache", "--compile-bytecode", "--python", python, ...requirements]);
  });
}
