"""Keeps the node's two certificates fresh, and has libvirtd and running guests load each new one.

Between renewals it calls no API, and a node with valid certificates needs neither the API nor cert-manager to start.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import signing
from identity import API, VNC, Identity
from pod import SNAPSHOT, NotReady, hold_lock, set_status, start, wait_for
from reloads import reload_consoles, reload_libvirtd

SHORTEST_PAUSE, LONGEST_PAUSE = 2, 300
PUBLIC = Path("/run/libvirt")
RELOADS: dict[Identity, Callable[[], None]] = {API: reload_libvirtd, VNC: reload_consoles}


def renewal_time(identity: Identity) -> float:
    record = identity.record()
    return float(record["notAfter"] - (record["notAfter"] - record["notBefore"]) / 3) if record else 0


def obtain_missing() -> None:
    for identity in RELOADS:
        if not identity.is_valid():
            signing.issue(identity, signing.wanted(identity))


def tend(identity: Identity) -> None:
    request = signing.wanted(identity)
    if time.time() >= renewal_time(identity) or identity.record()["request"] != request:
        signing.issue(identity, request)
    if not identity.loaded.exists():
        RELOADS[identity]()
        identity.loaded.touch()


def publish_validity(identity: Identity) -> None:
    """Leaves the dates where the exporter, which may not read the keys' directory, finds them.

    Until a new certificate is loaded the old dates stand, since it is the old one that clients see expire.
    """
    record = identity.record()
    if record and identity.loaded.exists():
        fresh = PUBLIC / f".openstack-compute.{identity.purpose}"
        fresh.write_text(f"{identity.purpose} {record['notBefore']} {record['notAfter']}\n")
        fresh.chmod(0o644)
        fresh.replace(PUBLIC / f"openstack-compute.{identity.purpose}.validity")


def start_anew_after(seconds: float) -> NoReturn:
    """Gives up the lock and, above all, the memory: a shell waits in a tenth of what Python with TLS takes."""
    os.execvp("bash", ["bash", str(SNAPSHOT / "pause.sh"), f"{seconds:.3f}", *sys.orig_argv])


def main() -> None:
    os.umask(0o027)
    hold_lock("certificates")
    retry: float = SHORTEST_PAUSE
    while True:
        # Only then, because a wait that ends clears the status, which may say why a renewal fails.
        if not all(identity.is_valid() for identity in RELOADS):
            wait_for(obtain_missing, every=SHORTEST_PAUSE)
        problems = []
        for identity in RELOADS:
            try:
                tend(identity)
            except NotReady as reason:
                problems.append(f"The {identity.purpose} certificate is not renewed or not loaded yet: {reason}")
            publish_validity(identity)
        set_status("; ".join(problems))

        until_due = min(map(renewal_time, RELOADS)) - time.time()
        if not problems and until_due > 0:
            start_anew_after(min(until_due, LONGEST_PAUSE))
        retry = min(2 * retry, LONGEST_PAUSE) if problems else SHORTEST_PAUSE
        time.sleep(min(retry, until_due) if until_due > 0 else retry)


if __name__ == "__main__":
    start(main)
