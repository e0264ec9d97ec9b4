"""The libvirt container's main process. It runs libvirtd outside the pod's cgroups, and stays inside them itself:
systemd removes a cgroup that is empty, and the runtime can only probe and stop what is in it."""

import resource
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import cgroups
import guests
import node
import node_check
import node_shutdown
import predecessor
from ceph_secrets import CephSecrets, share_ceph_conf
from identity import API, VNC
from pod import SNAPSHOT, NotReady, hold_lock, log, raise_file_limit, run, set_status, settings, start, wait_for

STARTED = Path("/run/libvirtd-started")
LOCKED_MEMORY = 64 * 2**20
# libvirt reloads its certificates from these paths only, whatever libvirtd.conf says.
LIBVIRT_PKI = {
    "CA/cacert.pem": "ca-cert.pem",
    "libvirt/servercert.pem": "server-cert.pem",
    "libvirt/clientcert.pem": "client-cert.pem",
    "libvirt/private/serverkey.pem": "server-key.pem",
    "libvirt/private/clientkey.pem": "client-key.pem",
}


def configure() -> None:
    shutil.copy(SNAPSHOT / "qemu.conf", "/etc/libvirt")
    listen = f'listen_addr = "{wait_for(node.migration_address)}"\n'
    Path("/etc/libvirt/libvirtd.conf").write_text((SNAPSHOT / "libvirtd.conf").read_text() + listen)
    for name, target in LIBVIRT_PKI.items():
        link = Path("/etc/pki", name)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(API.directory / target)
    share_ceph_conf()


def has_certificates() -> None:
    for identity in (API, VNC):
        if not identity.is_valid():
            raise NotReady(f"there is no valid certificate in {identity.directory}; see the container `certificates`")


def raise_limits() -> None:
    """What a distribution's service unit would give libvirtd, and through it each guest."""
    raise_file_limit()
    if 0 <= resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] < LOCKED_MEMORY:
        with suppress(ValueError):  # without CAP_SYS_RESOURCE
            resource.setrlimit(resource.RLIMIT_MEMLOCK, (LOCKED_MEMORY, LOCKED_MEMORY))


def has_ended(libvirtd: subprocess.Popen[bytes], within: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        libvirtd.wait(within)
    return libvirtd.returncode is not None


def answers() -> bool:
    with suppress(NotReady):
        return bool(run("virsh", "--quiet", "--connect", "qemu:///system", "uri"))
    return False


def supervise(libvirtd: subprocess.Popen[bytes], secrets: CephSecrets) -> None:
    set_status("Waiting: libvirtd is starting")
    STARTED.touch()
    while not answers():
        if has_ended(libvirtd, within=0.1):
            return
    node_check.remember_version()
    if settings()["ceph"]:
        guests.load_ceph_driver()
    while True:
        set_status("; ".join(secrets.refresh(running=True)))
        guests.trim_console_logs()
        if has_ended(libvirtd, within=5):
            return


def main() -> None:
    node_check.check_image()
    hold_lock("libvirt")
    predecessor.end_leftover_libvirtd()
    wait_for(node_check.check_node)
    configure()
    wait_for(has_certificates, every=0.3)
    secrets = CephSecrets()
    secrets.refresh(running=False)
    raise_limits()

    node_shutdown.prepare()
    libvirtd = cgroups.start_outside_pod(predecessor.COMMAND)
    try:
        supervise(libvirtd, secrets)
    finally:
        libvirtd.terminate()
        if not has_ended(libvirtd, within=10):
            log("libvirtd does not stop, so it is killed; its guests run on")
            libvirtd.kill()
        # With no status, Kubernetes shows the end of the log, where libvirtd has said why it stopped.
        set_status("")
    raise SystemExit(f"libvirtd ended with status {libvirtd.returncode}")


if __name__ == "__main__":
    start(main)
