"""Usage: nova_report.py host|abandoned. Tells computectl, as JSON, what only nova knows. It changes nothing.

The command passes the question to the running nova-compute, which is signed in to everything that has the answer.
"""

import importlib
import json
import math
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nova_errors import explain
from nova_watch import admin_context

if TYPE_CHECKING:
    from ceph_access import CephAccess
    from nova_watch import NovaWatch

SOCKET = Path("/run/nova/report.sock")
HTTP_SECONDS = 5
RATIOS = {"VCPU": "cpu_allocation_ratio", "MEMORY_MB": "ram_allocation_ratio", "DISK_GB": "disk_allocation_ratio"}
RESERVES = {"VCPU": "reserved_host_cpus", "MEMORY_MB": "reserved_host_memory_mb"}


def host(service: Any) -> dict[str, object]:
    # nova's own copy of the record is as old as its last heartbeat, and a libvirt restart fits between two of those.
    record = _objects().Service.get_by_compute_host(admin_context(), service.host)
    placement = service.manager.reportclient
    (node,) = service.manager.rt.compute_nodes.values()
    answer = placement.get(f"/resource_providers/{node.uuid}/inventories")
    answer.raise_for_status()
    return {
        "host": record.host,
        "disabled": record.disabled,
        "disabledReason": record.disabled_reason,
        "forcedDown": record.forced_down,
        "mapped": _is_mapped(placement._client, node.uuid),
        "differences": differences(answer.json()["inventories"], _conf()),
    }


def differences(inventories: Any, conf: Any) -> list[dict[str, object]]:
    """Where Placement departs from this nova's configuration. nova never resets a ratio that is no longer set."""
    wanted = [
        *((resource, "reserved", option) for resource, option in RESERVES.items()),
        *(
            (resource, "allocation_ratio", option if conf[option] else f"initial_{option}")
            for resource, option in RATIOS.items()
        ),
    ]
    return [
        {"resource": resource, "field": field, "found": found, "option": option, "wanted": conf[option]}
        for resource, field, option in wanted
        if resource in inventories
        # Placement's database keeps a ratio with few digits.
        if not math.isclose(found := inventories[resource][field], conf[option], rel_tol=1e-4)
    ]


def _is_mapped(client: Any, uuid: str) -> bool:
    """nova's API knows best. The node's own record still says yes after its service was deleted and made again."""
    with suppress(Exception):  # the API is away, or not in the catalogue
        answer = client.session.get(
            f"/os-hypervisors/{uuid}",
            endpoint_filter={
                "service_type": "compute",
                "interface": client.interface,
                "region_name": client.region_name,
            },
            microversion="2.53",
            raise_exc=False,
            timeout=HTTP_SECONDS,
        )
        if answer.ok or "itemNotFound" in answer.json():
            return bool(answer.ok)
    return bool(_objects().ComputeNode.get_by_uuid(admin_context(), uuid).mapped)


def abandoned(service: Any) -> list[dict[str, object]]:
    """The hosts of this cell that have servers and send no heartbeat."""
    context, objects = admin_context(), _objects()
    # By the control plane's clock, which this node's may not match.
    now = service.service_ref.last_seen_up
    silent = [
        other.host
        for other in objects.ServiceList.get_by_binary(context, "nova-compute", include_disabled=True)
        if other.last_seen_up and (now - other.last_seen_up).total_seconds() > _conf().service_down_time
    ]
    counts = {name: len(objects.InstanceList.get_uuids_by_host(context, name)) for name in silent}
    return [{"host": name, "servers": count} for name, count in counts.items() if count]


def _conf() -> Any:
    return importlib.import_module("nova.conf").CONF


def _objects() -> Any:
    return importlib.import_module("nova.objects")


def serve(nova: "NovaWatch", ceph: "CephAccess") -> None:
    """Call in nova's process."""
    questions: dict[bytes, Callable[[], object]] = {
        b"host": lambda: {**host(nova.service), "doubtedKeys": ceph.doubts()},
        b"abandoned": lambda: abandoned(nova.service),
    }

    def answer(connection: socket.socket) -> None:
        with connection, suppress(OSError):  # the caller has given up
            try:
                reply = {"answer": questions[connection.recv(100)]()}
            except Exception as error:
                reply = {"error": str(explain(error))}
            connection.sendall(json.dumps(reply).encode())

    def accept() -> None:
        while True:
            threading.Thread(target=answer, args=[listener.accept()[0]], daemon=True).start()

    SOCKET.unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(SOCKET))
    listener.listen()
    threading.Thread(target=accept, daemon=True).start()


def ask(question: str) -> str:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(60)
        connection.connect(str(SOCKET))
        connection.sendall(question.encode())
        return connection.makefile().read()


if __name__ == "__main__":
    print(ask(sys.argv[1]))
