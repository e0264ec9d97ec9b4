"""Prints, as JSON, what nova's container knows of its host. It changes nothing.

computectl sends this text, so that it works in outdated pods too. It imports no nova, which would take seconds.
"""

import json
import sys
from contextlib import suppress
from importlib import metadata
from pathlib import Path

ROOT = Path(sys.argv[1])


def words_of(path: str) -> list[str]:
    with suppress(FileNotFoundError):
        return (ROOT / path).read_text().split()
    return []


def nova_version() -> str | None:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version("nova")
    return None


identity = next(iter(words_of("var/lib/nova/compute_id")), None)
print(json.dumps({"id": identity, "version": nova_version(), "holds": words_of("run/libvirt/nova-compute/held")}))
