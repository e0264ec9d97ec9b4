"""Runs nova-compute, with a few threads beside it that judge its health. nova has no health check of its own.

probe.sh reads three files: `started` is touched once, `running` for as long as the process schedules its threads, and
`ready` for as long as no check has a problem.
"""

import importlib
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import device_paths
import migration_guard
import nova_report
import open_vswitch
from ceph_access import CephAccess
from checks import Check, Recurring, set_problems
from nova_errors import explain
from nova_watch import NovaWatch
from pod import NotReady, State, fail, set_status

SIGNS = Path("/run/nova")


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


def repeat(step: Callable[[], object], every: float) -> None:
    def loop() -> None:
        while True:
            step()
            time.sleep(every)

    threading.Thread(target=loop, daemon=True).start()


def in_background(check: Check, name: str) -> Check:
    """For a check that may block. The result gives its latest problems at once."""
    latest = [NotReady(f"{name} has not been checked yet")]

    def step() -> None:
        try:
            latest[:] = check()
        except Exception as error:
            latest[:] = [NotReady(f"{name} cannot be checked: {explain(error)}")]

    repeat(step, every=5)
    return latest.copy


class Publisher:
    """Turns the checks' problems into the container's status and the probes' files, until nova has ended."""

    def __init__(self, checks: list[Check]) -> None:
        self.checks = checks
        self.has_ended = False

    def publish(self) -> None:
        if self.has_ended:
            return
        problems = [problem for check in self.checks for problem in check()]
        set_problems(problems)
        (SIGNS / "running").touch()
        if problems:
            (SIGNS / "ready").unlink(missing_ok=True)
        else:
            (SIGNS / "ready").touch()

    def end(self, failure: NotReady | None) -> None:
        """nova itself ends with status 0 after a failed start, and leaves the reason far up in its log."""
        self.has_ended = True
        if failure:
            state: State = "waiting" if failure.awaited else "cannot-start"
            fail(f"Cannot start: {failure}", state, failure.awaited, failure.fault)
        # With no status, Kubernetes shows the end of the log.
        set_status("")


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

    nova, ceph = NovaWatch(), CephAccess()
    nova.attach()
    migration_guard.attach()
    switch = Recurring(open_vswitch.socket_opens, every=15)
    publisher = Publisher([nova.problems, in_background(ceph.problems, "Ceph"), in_background(switch, "Open vSwitch")])
    (SIGNS / "started").touch()
    repeat(publisher.publish, every=1)
    repeat(nova.mend, every=0.25)
    nova_report.serve(nova, ceph)
    try:
        sys.exit(command.main())
    except Exception as error:
        traceback.print_exc()
        nova.start_failure = explain(error)
    finally:
        publisher.end(nova.start_failure)


if __name__ == "__main__":
    main()
