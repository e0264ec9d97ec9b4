"""Keeps nova from looking for guests' disks in another place, or reading them as another format, than they have."""

import json
import re
from contextlib import suppress
from pathlib import Path

from pod import NotReady, log, read_record, run, settings, write_file

STATE = Path("/var/lib/nova")
GUESTS = "instances/????????-????-????-????-????????????"
RUNNING = Path("/run/libvirt/qemu")
BLOCK_DEVICES = Path("/sys/block")
# As features/disks.ts spells them. A config drive is raw with either.
QCOW2, RAW = "in local files", "in raw files"
DISK_NAME = re.compile(r"disk(\.(local|swap|eph\d+))?")


def are_as_set() -> None:
    record, wanted = STATE / "openstack-compute.disks", settings()["disks"]
    recorded = read_record(record)
    found = _conflict(recorded, wanted)
    if found:
        raise NotReady(
            f"the guests on this node have their disks {found}, but nova.disks now says {_spelt(wanted)}; "
            f"put the setting or the node's pool back, and change it on an empty node (the record is {record}). "
            f"Each server's folder in {STATE / 'instances'} counts as a guest, also one that an evacuation left"
        )
    if recorded != wanted:
        # No record is better than an outdated one.
        record.unlink(missing_ok=True)
        try:
            write_file(record, wanted)
        except NotReady as reason:
            log(f"{reason}. nova starts all the same, so that guests can be deleted or moved")


def _spelt(place: str) -> str:
    return f"{QCOW2} (qcow2)" if place == QCOW2 else place


def _conflict(recorded: str, wanted: str) -> str:
    """nova looks for every guest's disk where its config says. At a hard reboot it makes a missing one anew, empty."""
    guests = list(STATE.glob(GUESTS))
    if not guests:
        return ""
    last = recorded or _where_disks_seem(guests, wanted)
    if not {last, wanted} <= {QCOW2, RAW}:
        return "" if last == wanted else last
    # The files themselves decide, at every start: a migration from another pool may have brought one of either format.
    for disk in (path for guest in guests for path in guest.glob("disk*") if DISK_NAME.fullmatch(path.name)):
        try:
            made = _other_format(disk, recorded, wanted)
        except OSError as error:
            log(f"The format of {disk} was not checked: {error.strerror}")
        else:
            if made:
                return f"in {made} files, such as {disk}"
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


def _where_disks_seem(guests: list[Path], wanted: str) -> str:
    """For guests that something else started. Those that boot from a volume fit any answer."""
    if any((guest / "disk").exists() for guest in guests):
        return wanted if wanted == RAW else QCOW2
    for group in _volume_groups(guests):
        if wanted != f"on LVM, in {group}":
            return f"on LVM, in {group}"
    on_ceph = any(re.search(r"protocol='rbd' name='[^']+_disk'", path.read_text()) for path in RUNNING.glob("*.xml"))
    return "on Ceph" if on_ceph and not wanted.startswith("on Ceph") else wanted


def _volume_groups(guests: list[Path]) -> list[str]:
    """device-mapper names a logical volume GROUP-NAME, and doubles each "-" within the two."""
    endings = tuple(f"-{guest.name.replace('-', '--')}_disk" for guest in guests)
    names = [read_record(path) for path in BLOCK_DEVICES.glob("dm-*/dm/name")]
    return sorted({name[: -len(endings[0])].replace("--", "-") for name in names if name.endswith(endings)})


def has_volume_group() -> None:
    group = settings().get("volumeGroup")
    if not group:
        return
    try:
        run("nsenter", "--target", "1", "--mount", "--ipc", "vgs", group, seconds=30)
    except NotReady as reason:
        raise NotReady(
            f"the node has no usable volume group {group} ({reason}); make it there, or correct nova.disks.volumeGroup"
        ) from None
