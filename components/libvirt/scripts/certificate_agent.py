"""Keeps the node's two certificates fresh, and has libvirtd and running guests load each new one.

Between renewals it calls no API, and a node with valid certificates needs neither the API nor cert-manager to start.
"""

import os
import time
from collections.abc import Callable

import guests
import signing
from identity import API, VNC, Identity
from pod import NotReady, hold_lock, run, set_status, start, wait_for

SHORTEST_PAUSE, LONGEST_PAUSE = 2, 300


def reload_libvirtd() -> None:
    run("virt-admin", "--connect", "libvirtd:///system", "server-update-tls", "libvirtd")


RELOADS: dict[Identity, Callable[[], None]] = {API: reload_libvirtd, VNC: guests.reload_console_certificates}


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
    # Recorded on the node, so a reload that fails is tried again, by the next pod if need be.
    loaded = identity.current / "loaded"
    if not loaded.exists():
        RELOADS[identity]()
        loaded.touch()


def main() -> None:
    os.umask(0o027)
    hold_lock("certificates")
    retry: float = SHORTEST_PAUSE
    while True:
        wait_for(obtain_missing, every=SHORTEST_PAUSE)
        problems = []
        for identity in RELOADS:
            try:
                tend(identity)
            except NotReady as reason:
                problems.append(f"The {identity.purpose} certificate is not renewed or not loaded yet: {reason}")
        set_status("; ".join(problems))

        retry = min(2 * retry, LONGEST_PAUSE) if problems else SHORTEST_PAUSE
        until_due = min(map(renewal_time, RELOADS)) - time.time()
        pause = retry if problems else LONGEST_PAUSE
        time.sleep(min(pause, until_due) if until_due > 0 else retry)


if __name__ == "__main__":
    start(main)
