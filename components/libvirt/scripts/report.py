"""Usage: report.py certificates|guests [warnings]. Tells computectl, as JSON, what only the node knows."""

import filecmp
import json
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

import ceph_secrets
import older_nodes
from guests import processes
from identity import API, IDENTITIES, VNC, Identity, record_of
from libvirt_settings import settings
from pod import current_problem, read_record

PROC = Path("/proc")
# run_libvirtd.py keeps it.
WARNINGS = Path("/run/libvirtd-warnings.json")


def certificates() -> dict[str, object]:
    """For the container `certificates`, whose status says why a request failed."""
    records = [identity.record() for identity in IDENTITIES]
    expiry = min(record["notAfter"] for record in records) if all(records) else None
    chains = {identity.purpose: _chain(identity) for identity in (API, VNC) if identity.record()}
    return {"notAfter": expiry, "trouble": current_problem(), "chains": chains, "trust": list(map(_trust, IDENTITIES))}


def _trust(identity: Identity) -> dict[str, object]:
    # From one generation, though the agent may be switching to the next.
    generation = identity.current.resolve()
    record = record_of(generation) or {}
    return {
        "purpose": identity.issuer,
        "signer": record.get("signer"),
        "trusted": record.get("trusted", []),
        "loaded": (generation / identity.loaded.name).exists(),
    }


def _chain(identity: Identity) -> dict[str, str]:
    generation = identity.current.resolve()
    return {"own": (generation / "cert.pem").read_text(), "trusted": (generation / "ca.pem").read_text()}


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
        "isIsolated": _is_isolated(pid),
        "cephKeys": ceph_secrets.keys_of(name, pid),
    }


def _is_isolated(pid: int) -> bool:
    """As far as the settings ask for it."""
    ids = re.findall(r"^[UG]id:\s+(\d+)", (PROC / f"{pid}/status").read_text(errors="replace"), re.MULTILINE)
    return not settings()["qemuIsolation"] or ids == [str(settings()["qemu"]["uid"]), str(settings()["qemu"]["gid"])]


def guests_and_warnings() -> dict[str, object]:
    older = older_nodes.remaining() if older_nodes.ANSWER.exists() else None
    return {"guests": guests(), "olderNodes": older or [], **json.loads(read_record(WARNINGS) or "{}")}


if __name__ == "__main__":
    reports = {"certificates": certificates, "guests": guests, "guests warnings": guests_and_warnings}
    print(json.dumps(reports[" ".join(sys.argv[1:])]()))
