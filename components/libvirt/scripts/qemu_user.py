"""Gives QEMU's user what it needs in the image and on the node, and no more."""

import grp
import os
import stat
from contextlib import suppress
from pathlib import Path

from guests import INSTANCES, RUNNING
from libvirt_settings import settings
from pod import NotReady, log, run, writing

NAME = "compute-qemu"
ACCOUNTS, GROUPS = Path("/etc/passwd"), Path("/etc/group")
STATE = Path("/var/lib/libvirt/qemu")
OPEN_VSWITCH = Path("/run/openvswitch")
VOLUMES = INSTANCES.with_name("mnt")
DISK_NAMES = r".*/(disk|disk\.(local|swap|rescue|eph[0-9]+)|volume-[^/]+)"


def add_account() -> None:
    """First in the file. libvirt would give QEMU the groups of the image's account, whose ids are any of the node's."""
    account = f"{NAME}:x:{settings()['qemu']['uid']}:{settings()['qemu']['gid']}::/nonexistent:/usr/sbin/nologin\n"
    with writing(ACCOUNTS):
        ACCOUNTS.write_text(account + ACCOUNTS.read_text().removeprefix(account))


def join_group(gid: int) -> None:
    """In this container alone."""
    if not any(group.gr_gid == gid and NAME in group.gr_mem for group in grp.getgrall()):
        with writing(GROUPS), GROUPS.open("a") as groups:
            groups.write(f"node-{gid}:x:{gid}:{NAME}\n")


def open_way_to_disks() -> None:
    """libvirt hands QEMU a guest's files, but not the directories above them, which a package may have closed."""
    for directory in (INSTANCES.parent, INSTANCES):
        with writing(directory), suppress(FileNotFoundError):  # nova's pod makes it, open to all
            mode = directory.stat().st_mode
            if not mode & stat.S_IXOTH:
                directory.chmod(mode | stat.S_IXOTH)


def share_vhost_directories() -> None:
    """With DPDK, QEMU makes each port's socket in a directory that the charts give to nova at each start of the switch.

    The sockets inherit nova's group, by which the switch opens them and older guests still make theirs.
    """
    for directory in OPEN_VSWITCH.glob("vhost*"):
        with suppress(OSError):  # the switch is making it anew
            found = directory.lstat()
            if stat.S_ISDIR(found.st_mode) and found.st_uid == settings()["uid"]:
                os.chown(directory, settings()["qemu"]["uid"], settings()["gid"])
                directory.chmod(0o2775)


def check_no_disk_on_nfs_needs_nova() -> None:
    """NFS checks each write. So when a destination gives a disk to the new user, the source can write no more."""
    places = [str(place) for place in (INSTANCES, VOLUMES) if place.exists()]
    if not places or (STATE.exists() and STATE.stat().st_uid == 0):  # the node has changed user before
        return
    disk = run(
        *("find", *places, "-ignore_readdir_race", "-maxdepth", "2", "-regextype", "posix-extended"),
        *("-regex", DISK_NAMES, "(", "-fstype", "nfs", "-o", "-fstype", "nfs4", ")"),
        *("-uid", str(settings()["uid"]), "!", "-perm", "-o=w", "-print", "-quit"),
    )
    if disk:
        raise NotReady(
            f"{disk.strip()} is on NFS and only nova's user may write it, so a guest would lose it in a migration to "
            "QEMU's own user; set security.qemuIsolation to false"
        )


def take_back_directories() -> None:
    """Call once libvirtd has started, which gives them to QEMU. It later trusts, as root, what it finds there.

    QEMU needs only its own directories below them, which libvirtd makes.
    """
    passed = [RUNNING, RUNNING / "channel", STATE]
    passed += [STATE / name for name in ("nvram", "ram", "channel", "channel/target")]
    closed = [STATE / name for name in ("save", "snapshot", "checkpoint", "dump")]
    for directory in passed + closed:
        try:
            # Not through a link, and with the parent taken first, so that QEMU cannot put one there meanwhile.
            if directory.resolve() == directory and directory.is_dir():
                os.chown(directory, 0, 0)
                directory.chmod(0o755 if directory in passed else 0o700)
        except OSError as error:
            log(f"QEMU's user keeps {directory}: {error.strerror}")
