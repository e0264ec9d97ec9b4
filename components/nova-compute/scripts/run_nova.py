"""Runs nova-compute, and leaves the signs of life that probe.sh reads. nova has no health check of its own.

`started` is touched once.
`reported` is touched when nova's heartbeat has reached the database, which is nova's own meaning of "up".
`running` is touched for as long as the process schedules its threads.
"""

import importlib
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any

import device_paths

SIGNS = Path("/run/nova")


def record_heartbeats(driver: Any) -> None:
    report_state = driver._report_state

    def report_and_record(self: Any, service: Any) -> None:
        report_state(self, service)
        # With no default: a nova that renames this must not pass for connected.
        if not service.model_disconnected:
            (SIGNS / "reported").touch()

    driver._report_state = report_and_record


def skip_devices_without_parent(node_device: Any) -> None:
    """nova ends if it cannot start one mediated device, and would then resume no guest at all."""
    create = node_device.create

    def create_if_possible(self: Any, flags: int = 0) -> Any:
        for path in device_paths.of_mediated_device(self.XMLDesc()):
            if not path.exists():
                print(f"{self.name()} is not started, because {path} does not exist", file=sys.stderr, flush=True)
                return 0
        return create(self, flags)

    node_device.create = create_if_possible


def keep_running() -> None:
    (SIGNS / "started").touch()
    while True:
        (SIGNS / "running").touch()
        time.sleep(10)


def main() -> None:
    # Until nova sets its own handler, which it does not while it waits for RabbitMQ.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    sys.argv[0] = "nova-compute"
    # First, because it chooses between green and native threads for everything that follows.
    command = importlib.import_module("nova.cmd.compute")
    libvirt = importlib.import_module("libvirt")
    # On a new host nova connects before it does this, and a connection made without it never gets an event.
    libvirt.virEventRegisterDefaultImpl()
    skip_devices_without_parent(libvirt.virNodeDevice)
    record_heartbeats(importlib.import_module("nova.servicegroup.drivers.db").DbDriver)
    threading.Thread(target=keep_running, daemon=True).start()
    sys.exit(command.main())


if __name__ == "__main__":
    main()
