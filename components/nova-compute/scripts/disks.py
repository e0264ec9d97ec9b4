"""Keeps nova from looking for guests' disks in another place, or reading them as another format, than they have."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import disk_location
from disk_location import FILES, describe
from nova_settings import settings
from pod import NotReady, log, read_record, run, write_file

STATE = Path("/var/lib/nova")
RECORD = "openstack-compute.disk-location"
# Of releases before 0.3, as a sentence. Under another name, so that going back to one finds no token to stumble on.
OLD_RECORD = "openstack-compute.disks"
BLOCK_DEVICES = Path("/sys/block")
QCOW2, RAW = FILES
# A config drive is raw with either.
DISK_NAME = re.compile(r"disk(\.(local|swap|eph\d+))?")


def are_as_set(servers: set[str], moving: set[str], domains: Callable[[], list[str]]) -> None:
    """`servers` are those that nova has on this host. A folder of any other is a leftover, or another host's."""
    wanted = settings()["disks"]
    recorded = disk_location.parse(read_record(STATE / OLD_RECORD) or read_record(STATE / RECORD))
    # A resize that is not confirmed may yet come back.
    names = sorted([*servers, *(f"{server}_resize" for server in moving)])
    guests = [folder for name in names if (folder := STATE / "instances" / name).exists()]
    if guests and (found := _conflict(guests, recorded, recorded or _where_disks_seem(guests, domains()))):
        raise NotReady(
            f"the guests on this node have their disks {found}, but nova.disks now says {describe(wanted)}; "
            "put the setting or the node's pool back, and change it on an empty node",
            fault="local",
        )


def record() -> None:
    """Call once nova has accepted the host. In another cell it would have seen no server."""
    wanted = settings()["disks"]
    if read_record(STATE / RECORD) != wanted:
        # No record is better than an outdated one.
        (STATE / RECORD).unlink(missing_ok=True)
        try:
            write_file(STATE / RECORD, wanted)
        except NotReady as reason:
            log(f"{reason}. nova starts all the same, so that guests can be deleted or moved")
    (STATE / OLD_RECORD).unlink(missing_ok=True)


def _conflict(guests: list[Path], recorded: str, last: str) -> str:
    """nova looks for every guest's disk where its config says. At a resize it makes a missing one anew."""
    wanted = settings()["disks"]
    if not (last in FILES and wanted in FILES):
        return "" if last == wanted else describe(last)
    # The files themselves decide, at every start: a migration from another pool may have brought one of either format.
    for disk in (path for guest in guests for path in guest.glob("disk*") if DISK_NAME.fullmatch(path.name)):
        try:
            made = _other_format(disk, recorded, wanted)
        except OSError as error:
            log(f"The format of {disk} was not checked: {error.strerror}")
        else:
            if made:
                return f"{describe(made)}, such as {disk}"
    return ""


def _other_format(disk: Path, recorded: str, wanted: str) -> str:
    """The disk's format, unless nova will read it rightly."""
    with disk.open("rb") as file:
        header = file.read(16)
    if not header:
        return ""
    if not header.startswith(b"QFI\xfb"):
        return "raw" if wanted == QCOW2 else ""
    # A guest can write a qcow2 header into its raw disk, so nova's note counts. Only a node with qcow2 outdates that
    # note, when it converts a disk that a resize brings.
    noted = _noted_format(disk)
    if noted == "raw" and recorded != QCOW2:
        return "raw" if wanted == QCOW2 else ""
    if wanted == QCOW2:
        return ""
    # Set to raw, nova follows its note, and itself makes qcow2 files without a backing file if force_raw_images is off.
    has_backing_file = any(header[8:16])
    return "" if noted == "qcow2" and (recorded == RAW or not has_backing_file) else "qcow2"


def _noted_format(disk: Path) -> str:
    with suppress(FileNotFoundError, ValueError):
        notes = json.loads(disk.with_name("disk.info").read_text())
        return next((str(kind) for path, kind in notes.items() if Path(path).name == disk.name), "")
    return ""


def _where_disks_seem(guests: list[Path], domains: list[str]) -> str:
    """For guests that something else started. Those that boot from a volume fit any answer."""
    wanted = settings()["disks"]
    if any((guest / "disk").exists() for guest in guests):
        return wanted if wanted == RAW else QCOW2
    for group in _volume_groups(guests):
        if wanted != f"lvm:{group}":
            return f"lvm:{group}"
    on_ceph = any(re.search(r"protocol='rbd' name='[^']+_disk'", xml) for xml in domains)
    return "rbd" if on_ceph and disk_location.kind_of(wanted) != "rbd" else wanted


def _volume_groups(guests: list[Path]) -> list[str]:
    """device-mapper names a logical volume GROUP-NAME, and doubles each "-" within the two."""
    endings = tuple(f"-{guest.name.replace('-', '--')}_disk" for guest in guests)
    names = [read_record(path) for path in BLOCK_DEVICES.glob("dm-*/dm/name")]
    return sorted({name[: -len(endings[0])].replace("--", "-") for name in names if name.endswith(endings)})


def has_volume_group() -> None:
    kind, _, group = settings()["disks"].partition(":")
    if kind != "lvm":
        return
    try:
        run("nsenter", "--target", "1", "--mount", "--ipc", "vgs", group, seconds=30)
    except NotReady as reason:
        raise NotReady(
            f"the node has no usable volume group {group} ({reason}); make it there, or correct nova.disks.volumeGroup"
        ) from None
