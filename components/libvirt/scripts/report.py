"""Usage: report.py certificates|guests. Tells computectl, as JSON, what only the node knows. It changes nothing."""

import filecmp
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

from identity import API, VNC
from pod import STATUS

# libvirt's status files answer even while libvirtd or a guest's monitor hangs.
RUNNING = Path("/run/libvirt/qemu")
PROC = Path("/proc")


def certificates() -> dict[str, object]:
    """For the container `certificates`, whose status says why a request failed."""
    records = [identity.record() for identity in (API, VNC)]
    expiry = min(record["notAfter"] for record in records) if all(records) else None
    return {"notAfter": expiry, "trouble": STATUS.read_text()}


def guests() -> list[dict[str, object]]:
    """For the container `libvirt`, which may look into another user's process."""
    found = []
    for path in sorted(RUNNING.glob("*.xml")):
        with suppress(FileNotFoundError, ProcessLookupError):  # the guest has ended
            found.append(_guest(ElementTree.parse(path).getroot()))
    return found


def _guest(status: ElementTree.Element) -> dict[str, object]:
    pid = status.attrib["pid"]
    running, installed = PROC / pid / "exe", Path(status.findtext("domain/devices/emulator", ""))
    built = os.stat(running).st_mtime
    return {
        "name": status.findtext("domain/name"),
        "pid": int(pid),
        "qemuBuilt": built,
        "qemuIsCurrent": installed.exists() and filecmp.cmp(running, installed),
    }


if __name__ == "__main__":
    print(json.dumps(certificates() if sys.argv[1] == "certificates" else guests()))
