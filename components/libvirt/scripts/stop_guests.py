"""Usage: stop_guests.py SECONDS. Shuts the guests down, if the node is shutting down. See node_shutdown.py.

It runs on the node, with the node's Python, which may be as old as 3.8. It talks to each QEMU directly, for two
reasons: there may be no libvirt pod, and a nova that sees a guest stop does not start it again after the boot.
"""

from __future__ import annotations

import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

PROC = Path("/proc")
DOMAINS = Path("/var/lib/libvirt/qemu")
OUR_LIBVIRTD = b"/run/libvirt/openstack-compute/libvirtd.pid"
# A guest that is still booting misses a press.
PRESS_EVERY = 10
# How long QEMU may take to write out its cache.
FLUSH_SECONDS = 30


class Monitor:
    """A connection to a QEMU. Every wait on it ends at `deadline`."""

    def __init__(self, path: Path, deadline: float) -> None:
        self.path = path
        self.deadline = deadline
        self.socket = socket.socket(socket.AF_UNIX)
        self.messages = self.socket.makefile("rb")

    def connect(self) -> None:
        self._limit_wait()
        self.socket.connect(str(self.path))
        self.execute("qmp_capabilities")

    def execute(self, command: str) -> Any:
        # By its id, a reply is told from events, and from one that was meant for libvirtd.
        self.socket.sendall(json.dumps({"execute": command, "id": command}).encode() + b"\n")
        while line := self._read():
            with suppress(ValueError, AttributeError):  # the end of a line whose start went to libvirtd
                message = json.loads(line)
                if message.get("id") == command:
                    return message.get("return")
        raise ConnectionResetError

    def end_qemu(self) -> None:
        """QEMU writes out its cache and closes its disks before it hangs up."""
        with suppress(ConnectionError):
            self.execute("quit")
            while self._read():
                pass

    def close(self) -> None:
        self.messages.close()
        self.socket.close()

    def _read(self) -> bytes:
        self._limit_wait()
        return self.messages.readline(2**20)

    def _limit_wait(self) -> None:
        self.socket.settimeout(max(self.deadline - time.monotonic(), 0.001))


def press_power_button(monitor: Monitor, seconds: float) -> str:
    """A guest that is not running is never resumed: after a migration, it may be running elsewhere."""
    deadline, next_press = time.monotonic() + seconds, 0.0
    while (status := monitor.execute("query-status")["status"]) == "running":
        if time.monotonic() >= deadline:
            return f"did not shut down within {seconds:g} s, so it was switched off"
        if time.monotonic() >= next_press:
            monitor.execute("system_powerdown")
            next_press = time.monotonic() + PRESS_EVERY
        time.sleep(0.5)
    return "has shut down" if status == "shutdown" else f"was not running ({status}), so it was switched off"


def stop_guest(path: Path, seconds: float) -> None:
    with closing(Monitor(path, time.monotonic() + seconds + FLUSH_SECONDS)) as monitor:
        try:
            monitor.connect()
            outcome = press_power_button(monitor, seconds)
            monitor.end_qemu()
        except ConnectionRefusedError:  # the socket of a guest that ended earlier
            return
        except ConnectionError:
            outcome = "has ended"
        except OSError as error:
            outcome = f"is left to systemd, because its QEMU does not answer: {error}"
    log(f"Guest {path.parent.name} {outcome}")


def libvirt_daemons() -> dict[int, bool]:
    """For each libvirt daemon on the node, whether it is ours."""
    found = {}
    for name in PROC.glob("[0-9]*/comm"):
        with suppress(OSError):  # it has just ended
            if name.read_bytes() in (b"libvirtd\n", b"virtqemud\n"):
                command = (name.parent / "cmdline").read_bytes()
                if command:  # a zombie has none
                    found[int(name.parent.name)] = OUR_LIBVIRTD in command
    return found


def end_our_libvirtd() -> None:
    """This frees the monitors, which take one client each, and keeps nova from seeing what follows."""
    for pid, ours in libvirt_daemons().items():
        if ours:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def node_is_stopping() -> bool:
    state = subprocess.run(["systemctl", "is-system-running"], stdout=subprocess.PIPE, check=False).stdout
    return state.strip() == b"stopping"


def log(message: str) -> None:
    sys.stderr.write(f"{message}\n")


def main(seconds: float) -> None:
    if not node_is_stopping():
        log("The node is not shutting down, so its guests run on")
        return
    if not all(libvirt_daemons().values()):
        log("Another libvirtd has taken this node over, so its guests are left to it")
        return
    end_our_libvirtd()
    monitors = sorted(DOMAINS.glob("domain-*/monitor.sock"))
    with ThreadPoolExecutor(len(monitors) + 1) as threads:
        guests = [threads.submit(stop_guest, path, seconds) for path in monitors]
        while wait(guests, timeout=1).not_done:
            end_our_libvirtd()  # in case a pod was just starting one
    for guest in guests:
        guest.result()


if __name__ == "__main__":
    main(float(sys.argv[1]))
