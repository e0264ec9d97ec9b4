"""The little that running guests need from the pod."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from pod import NotReady, log, run

INSTANCES = Path("/var/lib/nova/instances")
CONSOLE_LOG_KEPT = 2 * 2**20


def running() -> list[str]:
    return run("virsh", "--connect", "qemu:///system", "list", "--uuid").split()


def monitor(guest: str, command: str, arguments: dict[str, object] | None = None, seconds: float = 10) -> Any:
    """Sends QEMU a command, and returns its answer or raises its complaint."""
    request = json.dumps({"execute": command, "arguments": arguments or {}})
    virsh = ("virsh", "--connect", "qemu:///system", "qemu-monitor-command", guest, request)
    reply = json.loads(run(*virsh, seconds=seconds))
    if "error" in reply:
        raise NotReady(reply["error"]["desc"])
    return reply["return"]


def load_ceph_driver() -> None:
    """Has the guests of earlier pods load QEMU's RBD driver while their image, which holds it, is still on the node.

    Without it they could never attach a first Ceph volume. Opening a disk whose config file does not exist loads the
    driver and then fails, before it reaches any cluster.
    """
    nothing: dict[str, object] = {
        "driver": "rbd",
        "node-name": "none",
        "pool": "-",
        "image": "-",
        "conf": "/nonexistent",
    }
    deadline = time.monotonic() + 60
    try:
        for guest in running():
            if time.monotonic() > deadline:
                raise NotReady("they took too long to answer")
            try:
                monitor(guest, "blockdev-add", nothing, seconds=3)
            except NotReady as complaint:  # if it is busy or gone, the next pod tries again
                if "Unknown driver" in str(complaint):
                    log(f"Guest {guest} cannot attach a Ceph volume until it is migrated or hard-rebooted")
    except NotReady as reason:
        log(f"Not every guest has loaded its Ceph driver: {reason}")


def trim_console_logs() -> None:
    """Frees all but the end of a long log, so that no guest can fill the node's disk through its serial port.

    QEMU keeps the file open and writes on at its own offset, so the file is neither moved nor shortened.
    """
    for path in INSTANCES.glob("*/console.log"):
        with suppress(OSError, NotReady):  # the guest was deleted, or the filesystem has no holes
            status = os.lstat(path)
            if status.st_blocks * 512 > 2 * CONSOLE_LOG_KEPT:
                run("fallocate", "--punch-hole", "--length", str(status.st_size - CONSOLE_LOG_KEPT), str(path))
