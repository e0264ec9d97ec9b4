"""The nova-compute container's command: prepares as root, then becomes nova and runs it."""

import fcntl
import os
import pwd
import shutil
import sys
from pathlib import Path

import ask_nova
import ceph_conf
import disks
import guest_devices
import node_needs
import node_options
import spice
import transport_certificate
from ceph_access import CephAccess, keys_of_libvirt
from node_needs import STATE
from nova_settings import settings
from pod import (
    SNAPSHOT,
    NotReady,
    hold_lock,
    raise_file_limit,
    read_credential,
    require_programs,
    run,
    start,
    wait_for,
    writing,
)

RUN = Path("/run/nova")
SSH_KEYS = Path("/ssh-keys")
LIFETIME = Path("/lifetime")


def nova_user() -> pwd.struct_passwd:
    uid = settings()["uid"]
    try:
        return pwd.getpwuid(uid)
    except KeyError:
        raise NotReady(f"this image has no user with the id {uid}; set nodes.uid to that of its user nova") from None


def write(path: Path, text: str, mode: int = 0o644) -> None:
    """Owned by root, and by nova's group."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode)
    os.chown(path, 0, settings()["gid"])
    path.write_text(text)


def allow_privsep() -> None:
    # The rest of the path is nova's own, so the wrappers for the node's tools come first.
    path = f"/usr/local/sbin:{os.environ['PATH']}"
    rules = (
        f'Defaults secure_path="{path}"\n#{settings()["uid"]} ALL = (root) NOPASSWD: {shutil.which("privsep-helper")}\n'
    )
    Path("/etc/sudoers").write_text(rules)


def configure_ssh() -> None:
    ssh = settings()["ssh"]
    read_credential(SSH_KEYS / "clientKey", "ssh.clientKey", ssh["clientKey"])
    # ssh-keygen refuses a key that its own user shares with a group.
    private = RUN / "host-key"
    write(private, read_credential(SSH_KEYS / "hostKey", "ssh.hostKey", ssh["hostKey"]) + "\n", 0o600)
    public = run("ssh-keygen", "-y", "-P", "", "-f", str(private))
    private.unlink()
    write(Path("/etc/ssh/ssh_known_hosts"), f"* {public}" if ssh["hostKeyChecks"] else "")
    options = [
        f"Port {ssh['port']}",
        f"IdentityFile {SSH_KEYS}/clientKey",
        "IdentitiesOnly yes",
        f"StrictHostKeyChecking {'yes' if ssh['hostKeyChecks'] else 'no'}",
    ]
    write(Path("/etc/ssh/ssh_config"), "\n".join([*options, "UserKnownHostsFile /dev/null", ""]))


def move_home(user: pwd.struct_passwd) -> None:
    """The charts leave a .ssh/config in /var/lib/nova that turns off host key checks, and it would win over ours."""
    accounts = Path("/etc/passwd")
    accounts.write_text(accounts.read_text().replace(f":{user.pw_dir}:", f":{RUN}:"))


def claim_state_directory() -> None:
    """Only the directories themselves: compute_id and the guests' files are never touched."""
    for directory in (STATE, STATE / "instances", STATE / "tmp", ask_nova.DIRECTORY):
        with writing(directory):
            directory.mkdir(exist_ok=True)
            if directory.stat().st_uid != settings()["uid"]:
                os.chown(directory, settings()["uid"], settings()["gid"])


def keep_sshd_running() -> None:
    """sshd's preStop hook waits for this lock, so a disk that is on its way here arrives."""
    descriptor = os.open(LIFETIME, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_SH)
    os.set_inheritable(descriptor, True)


def become(user: pwd.struct_passwd) -> None:
    os.initgroups(user.pw_name, settings()["gid"])
    os.setgid(settings()["gid"])
    os.setuid(user.pw_uid)
    os.environ.update(HOME=str(RUN), USER=user.pw_name, PYTHONUTF8="1")


def main() -> None:
    for sign in ("started", "ready", "running"):
        (RUN / sign).unlink(missing_ok=True)
    require_programs("nova", ["nova-compute", "privsep-helper", "sudo", "ssh", "scp", "ssh-keygen", "ip"])
    user = nova_user()
    os.set_inheritable(hold_lock("nova-compute"), True)
    keep_sshd_running()
    node_needs.has_cpus()
    node_needs.drop_empty_identity()
    wait_for(node_needs.has_programs)
    wait_for(disks.has_volume_group, every=5)
    if settings()["iscsi"]:
        wait_for(node_needs.has_initiator_name)
    options = wait_for(lambda: {**node_options.of_node(), **node_options.of_credentials()})
    wait_for(transport_certificate.is_usable)
    wait_for(configure_ssh)
    wait_for(ceph_conf.has_key_of_disks)
    wait_for(node_needs.libvirt_listens)
    guest_devices.wait_once_a_boot()
    wait_for(spice.is_there_if_wanted, every=5)

    write(RUN / "node.conf", node_options.as_text(options), 0o640)
    write(RUN / "queues.conf", node_options.as_text(node_options.of_queues()))
    if settings()["writesCephConf"]:
        write(Path("/etc/ceph/ceph.conf"), ceph_conf.text())
    node_needs.wrap_node_programs()
    allow_privsep()
    move_home(user)
    wait_for(claim_state_directory)
    raise_file_limit()
    inherited = keys_of_libvirt()
    become(user)
    CephAccess(inherited).follow()
    files = [RUN / "queues.conf", SNAPSHOT / "nova.conf", *SNAPSHOT.glob("nova-ceph.conf"), RUN / "node.conf"]
    arguments = [word for file in files for word in ("--config-file", str(file))]
    os.execv(sys.executable, [sys.executable, "-B", str(SNAPSHOT / "run_nova.py"), *arguments])


if __name__ == "__main__":
    start(main)
