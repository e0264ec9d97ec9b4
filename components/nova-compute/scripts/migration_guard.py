"""Refuses a live migration after which nova would misread a guest's disk, or make it anew, at its next hard reboot.

nova takes a disk's place and format from the node's own options, and compares those of no two nodes. Its scheduler
answers a refusal with the next host. tests/engine/parsers-nova.test.ts holds this against every supported release.
"""

import importlib
from collections.abc import Callable
from typing import Any, NoReturn

from nova_watch import wrap

# Other names for the same kind of disk. A chart's node may use any of them.
SYNONYMS = {"default": "qcow2", "flat": "raw"}


def attach() -> None:
    wrap("nova.service", "Service", "start", _start)


def _start(proceed: Callable[[], Any], *_args: Any) -> None:
    """By now nova has imported its driver, and it takes no call yet."""
    wrap("nova.virt.libvirt.driver", "LibvirtDriver", "check_can_live_migrate_source", _on_source)
    wrap("nova.virt.libvirt.driver", "LibvirtDriver", "check_can_live_migrate_destination", _on_destination)
    proceed()


def _on_source(proceed: Callable[[], Any], _driver: Any, _context: Any, guest: Any, offer: Any, *_args: Any) -> Any:
    here, there = (SYNONYMS.get(kind, kind) for kind in (_options().images_type, offer.image_type))
    if here != there and (not offer.is_volume_backed or guest.flavor.ephemeral_gb or guest.flavor.swap):
        _refuse(f"its disks are of the type {here}, and the destination would take them for {there}")
    return proceed()


def _on_destination(proceed: Callable[[], Any], driver: Any, context: Any, guest: Any, *_args: Any) -> Any:
    """The source is not told which Ceph pool or cluster this node uses."""
    if (
        _options().images_type == "rbd"
        and not importlib.import_module("nova.compute.utils").is_volume_backed_instance(context, guest)
        and not driver.image_backend.by_name(guest, "disk").exists()
    ):
        _refuse(f"its disk is not in the destination's Ceph pool {_options().images_rbd_pool}")
    return proceed()


def _options() -> Any:
    return importlib.import_module("nova.conf").CONF.libvirt


def _refuse(reason: str) -> NoReturn:
    refusal = importlib.import_module("nova.exception").MigrationPreCheckError
    raise refusal(reason=f"{reason}; choose a host whose pool has the same nova.disks")
