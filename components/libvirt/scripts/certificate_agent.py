"""Keeps the node's certificates fresh, and has libvirtd and running guests load each new one.

Between renewals it calls no API, and a node with valid certificates needs neither the API nor cert-manager to start.
"""

import os
import time
from collections.abc import Callable
from pathlib import Path

import older_nodes
import signing
from identity import API, MIGRATION, VNC, Identity, renewal_time
from pod import NotReady, fail, hold_lock, set_status, start, wait_for, write_file, writing
from reloads import reload_consoles, reload_libvirtd

SHORTEST_PAUSE, USUAL_PAUSE, LONGEST_PAUSE = 2, 60, 300
PUBLIC = Path("/run/libvirt")
# QEMU reads its migration certificate anew for each migration.
RELOADS: dict[Identity, Callable[[], None]] = {API: reload_libvirtd, MIGRATION: lambda: None, VNC: reload_consoles}


def obtain_missing() -> None:
    for identity in RELOADS:
        try:
            if not identity.is_valid():
                signing.issue(identity, signing.wanted(identity))
        except signing.LastingFault as reason:  # the kubelet's back-off spares the issuer
            fail(f"Cannot start: {reason}")


def tend(identity: Identity) -> None:
    request, record = signing.wanted(identity), identity.record()
    if time.time() >= renewal_time(record) or record["request"] != request:
        signing.issue(identity, request)
    if not identity.loaded.exists():
        with writing(identity.directory):
            RELOADS[identity]()
            identity.loaded.touch()


def publish_validity(identity: Identity) -> None:
    """Leaves the dates where the exporter, which may not read the keys' directory, finds them.

    Until a new certificate is loaded the old dates stand, since it is the old one that clients see expire.
    """
    record = identity.record()
    if record and identity.loaded.exists():
        dates = f"{identity.purpose} {record['notBefore']} {record['notAfter']}\n"
        write_file(PUBLIC / f"openstack-compute.{identity.purpose}.validity", dates)


def tend_all() -> list[str]:
    """Returns the problems. None keeps another step from being tried."""
    problems = []
    for identity in RELOADS:
        for step, failure in ((tend, "is not renewed or not loaded yet"), (publish_validity, "is not monitored")):
            try:
                step(identity)
            except NotReady as reason:
                problems.append(f"The {identity.purpose} certificate {failure}: {reason}")
    return problems


def main() -> None:
    os.umask(0o027)
    hold_lock("certificates")
    older_nodes.follow_in_background()
    # An earlier pod may have written them for another user of QEMU.
    for identity in RELOADS:
        if identity.record():
            with writing(identity.directory):
                identity.set_access(identity.current)
    retry = SHORTEST_PAUSE
    while True:
        # Only then, because a wait that ends clears the status, which may say why a renewal fails.
        if not all(identity.is_valid() for identity in RELOADS):
            wait_for(obtain_missing, every=SHORTEST_PAUSE)
        problems = tend_all()
        set_status("; ".join(problems))

        retry = min(2 * retry, LONGEST_PAUSE) if problems else SHORTEST_PAUSE
        until_due = min(renewal_time(identity.record()) for identity in RELOADS) - time.time()
        time.sleep(min(retry if problems else USUAL_PAUSE, until_due) if until_due > 0 else retry)


if __name__ == "__main__":
    start(main)
