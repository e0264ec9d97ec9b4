"""What the guests of earlier pods need from each new one. Their image is still on the node now, and soon may not be."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import guests
from libvirt_settings import settings
from pod import SNAPSHOT, NotReady, log, run

PROC = Path("/proc")
# What the kubelet gives a node-critical pod, and with it whatever the pod starts.
CRITICAL_OOM_SCORE = -997


def provide() -> None:
    of_a_pod = {CRITICAL_OOM_SCORE, int((PROC / "self/oom_score_adj").read_text())}
    for name, pid in guests.processes().items():
        with suppress(FileNotFoundError, ProcessLookupError):  # the guest has ended
            # Any other score is somebody's choice.
            if int((PROC / f"{pid}/oom_score_adj").read_text()) in of_a_pod:
                reset_oom_score(pid)
        keep_option_roms(pid, f"Guest {name} may not attach a port until it is migrated or hard-rebooted")
    if settings()["ceph"]:
        load_ceph_driver()


def pass_on(libvirtd: int) -> None:
    """Call before libvirtd runs. The guests that it starts inherit all this."""
    reset_oom_score(libvirtd)
    keep_option_roms(os.getpid(), "Guests may not attach a port once this image is gone")


def reset_oom_score(pid: int) -> None:
    """As on a plain host, so that a node short of memory loses one guest, and not the network or storage of all."""
    try:
        (PROC / f"{pid}/oom_score_adj").write_text("0")
    except PermissionError:
        log(f"Process {pid} keeps its pod's OOM score, since this container lacks CAP_SYS_RESOURCE")


def keep_option_roms(pid: int, consequence: str) -> None:
    try:
        run(sys.executable, "-B", str(SNAPSHOT / "option_roms.py"), str(pid))
    except NotReady as reason:
        log(f"{consequence}: {reason}")


def load_ceph_driver() -> None:
    """Has the guests load QEMU's RBD driver, which is a file in their image.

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
        for guest in guests.running():
            if time.monotonic() > deadline:
                raise NotReady("the guests took too long to answer")
            try:
                guests.monitor(guest, "blockdev-add", nothing, seconds=3)
            except NotReady as complaint:  # if it is busy or gone, the next pod tries again
                if "Unknown driver" in str(complaint):
                    log(f"Guest {guest} cannot attach a Ceph volume until it is migrated or hard-rebooted")
    except NotReady as reason:
        log(f"Not every guest has loaded its Ceph driver: {reason}")
