"""The little that running guests need from the pod."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from pod import NotReady, log, run

INSTANCES = Path("/var/lib/nova/instances")
CONSOLE_LOG_KEPT = 2 * 2**20


def running() -> list[str]:
    return run("virsh", "--connect", "qemu:///system", "list", "--uuid").split()


def monitor(guest: str, command: str, arguments: dict[str, object], seconds: float = 10) -> str:
    """Sends QEMU a command, and returns its complaint or ""."""
    request = json.dumps({"execute": command, "arguments": arguments})
    reply = run("virsh", "--connect", "qemu:///system", "qemu-monitor-command", guest, request, seconds=seconds)
    return str(json.loads(reply).get("error", {}).get("desc", ""))


def reload_console_certificates() -> None:
    failures = []
    for guest in running():
        try:
            complaint = monitor(guest, "display-reload", {"type": "vnc", "tls-certs": True})
        except NotReady as reason:
            complaint = str(reason)
        has_no_tls_console = "find vnc display" in complaint or "tls is not enabled" in complaint
        if complaint and not has_no_tls_console:
            failures.append(f"guest {guest} did not load the new console certificate: {complaint}")
    if failures:
        raise NotReady("; ".join(failures))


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
            with suppress(NotReady):  # busy or gone; the next pod tries again
                if "Unknown driver" in monitor(guest, "blockdev-add", nothing, seconds=3):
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
