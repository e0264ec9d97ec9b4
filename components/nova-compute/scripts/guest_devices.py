"""After a boot, holds nova back until its guests' devices exist. It tries to resume each guest only once."""

import importlib
import time
from pathlib import Path
from typing import Any

import device_paths
import pod
from node_needs import LIBVIRT_SOCKET
from nova_settings import settings
from pod import NotReady, log, set_status


def needed() -> dict[Path, str]:
    """The devices of the guests that do not run, each with what needs it."""
    libvirt = importlib.import_module("libvirt")  # nova's own
    try:
        with libvirt.openReadOnly(f"qemu+unix:///system?socket={LIBVIRT_SOCKET}") as connection:
            of_guests = {
                path: f"guest {guest.UUIDString()}"
                for guest in connection.listAllDomains(libvirt.VIR_CONNECT_LIST_DOMAINS_INACTIVE)
                for path in device_paths.of_guest(guest.XMLDesc())
            }
            return of_guests | {
                path: device.name()
                for device in _stopped_mediated_devices(libvirt, connection)
                for path in device_paths.of_mediated_device(device.XMLDesc())
            }
    except libvirt.libvirtError as error:
        raise NotReady(f"libvirtd does not list its guests' devices: {error}") from None


def _stopped_mediated_devices(libvirt: Any, connection: Any) -> Any:
    """nova starts every one that is defined, whether a guest has it or not."""
    kind = libvirt.VIR_CONNECT_LIST_NODE_DEVICES_CAP_MDEV | libvirt.VIR_CONNECT_LIST_NODE_DEVICES_INACTIVE
    try:
        return connection.listAllDevices(kind)
    except libvirt.libvirtError as error:  # as without libvirt's driver for node devices, which nova does not need
        log(f"libvirtd lists no mediated devices: {error}")
        return []


def wait_once_a_boot() -> None:
    """At the deadline nova starts all the same: one broken card must not keep the node's other guests down."""
    waited = pod.LOCKS / "waited-for-devices"
    if waited.exists():
        return
    devices = pod.wait_for(needed)
    seconds = settings()["waitSeconds"]
    deadline = time.monotonic() + seconds
    while missing := [f"{user} needs {path}" for path, user in devices.items() if not path.exists()]:
        if time.monotonic() >= deadline:
            log(f"Gave up after {seconds} s: {', '.join(missing)}. Hard-reboot each such guest once its device exists")
            break
        set_status(f"Waiting: {missing[0]}, which does not exist yet; after {seconds} s nova starts without it")
        time.sleep(1)
    set_status("")
    waited.touch()
