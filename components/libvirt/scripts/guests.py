"""The little that running guests need from the pod."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from pod import NotReady, read_record, run, writing

INSTANCES = Path("/var/lib/nova/instances")
RUNNING = Path("/run/libvirt/qemu")
CONSOLE_LOG_KEPT = 2 * 2**20
# Without the socket's name, a client prefers that of the node's own virtqemud, if the file so much as exists.
VIRSH = ("virsh", "--quiet", "--connect", "qemu+unix:///system?socket=/run/libvirt/libvirt-sock")


def running() -> list[str]:
    return run(*VIRSH, "list", "--uuid").split()


def processes() -> dict[str, int]:
    """Each guest's QEMU, by the guest's name. libvirt's files answer even while libvirtd or a monitor hangs."""
    found = {}
    for status in sorted(RUNNING.glob("*.xml")):
        with suppress(FileNotFoundError, ValueError):  # the guest is just starting or ending
            found[status.stem] = int(status.with_suffix(".pid").read_text())
    return found


def prevent_autostart() -> None:
    """Only nova knows whether a guest runs elsewhere by now. libvirtd autostarts none if it finds this mark."""
    with writing(RUNNING):
        RUNNING.mkdir(exist_ok=True)
        (RUNNING / "autostarted").touch(0o600)


def ceph_secrets_of(guest: str) -> set[str]:
    """The UUIDs of those whose keys its QEMU was given."""
    return set(re.findall(r"<secret type='ceph' uuid='([^']+)'", read_record(RUNNING / f"{guest}.xml")))


def monitor(guest: str, command: str, arguments: dict[str, object] | None = None, seconds: float = 10) -> Any:
    """Sends QEMU a command, and returns its answer or raises its complaint."""
    request = json.dumps({"execute": command, "arguments": arguments or {}})
    reply = json.loads(run(*VIRSH, "qemu-monitor-command", guest, request, seconds=seconds))
    if "error" in reply:
        raise NotReady(reply["error"]["desc"])
    return reply["return"]


def trim_console_logs() -> None:
    """Frees all but the end of a long log, so that no guest can fill the node's disk through its serial port.

    QEMU keeps the file open and writes on at its own offset, so the file is neither moved nor shortened.
    """
    for path in INSTANCES.glob("*/console.log"):
        with suppress(OSError, NotReady):  # the guest was deleted, or the filesystem has no holes
            status = os.lstat(path)
            if status.st_blocks * 512 > 2 * CONSOLE_LOG_KEPT:
                run("fallocate", "--punch-hole", "--length", str(status.st_size - CONSOLE_LOG_KEPT), str(path))
