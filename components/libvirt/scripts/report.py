"""Usage: report.py certificates|guests. Tells computectl, as JSON, what only the node knows. It changes nothing."""

import filecmp
import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from guests import processes
from identity import API, VNC
from pod import current_problem

PROC = Path("/proc")


def certificates() -> dict[str, object]:
    """For the container `certificates`, whose status says why a request failed."""
    records = [identity.record() for identity in (API, VNC)]
    expiry = min(record["notAfter"] for record in records) if all(records) else None
    return {"notAfter": expiry, "trouble": current_problem()}


def guests() -> list[dict[str, object]]:
    """For the container `libvirt`, which may look into another user's process."""
    found = []
    for name, pid in processes().items():
        with suppress(FileNotFoundError, ProcessLookupError):  # the guest has ended
            found.append(_guest(name, pid))
    return found


def _guest(name: str, pid: int) -> dict[str, object]:
    running = PROC / f"{pid}/exe"
    installed = Path((PROC / f"{pid}/cmdline").read_text(errors="replace").partition("\0")[0])
    return {
        "name": name,
        "pid": pid,
        "qemuBuilt": os.stat(running).st_mtime,
        "qemuIsCurrent": installed.is_file() and filecmp.cmp(running, installed),
    }


if __name__ == "__main__":
    print(json.dumps(certificates() if sys.argv[1] == "certificates" else guests()))
