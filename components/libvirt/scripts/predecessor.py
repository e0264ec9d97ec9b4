"""Tells a libvirtd that one of our pods left behind from one that is not ours to touch."""

import os
import signal
from contextlib import suppress
from pathlib import Path

from pod import LOCKS, NotReady, log, wait_for

PROC = Path("/proc")
# The path of the pid file marks a libvirtd as ours. The number in it could by now be any process's.
COMMAND = ["libvirtd", "--listen", "--pid-file", str(LOCKS / "libvirtd.pid")]
LISTENING = "00010000"
SOCKETS = tuple(f"/run/libvirt/{name}-sock" for name in ("libvirt", "virtqemud"))


def daemons() -> dict[int, list[str]]:
    """The command line of each running libvirt daemon on the node, by process id."""
    found = {}
    for name in PROC.glob("[0-9]*/comm"):
        with suppress(OSError):  # it has just ended
            if name.read_bytes() in (b"libvirtd\n", b"virtqemud\n"):
                command = (name.parent / "cmdline").read_text(errors="replace").split("\0")[:-1]
                if command:  # a zombie has none
                    found[int(name.parent.name)] = command
    return found


def end_leftover_libvirtd() -> None:
    """Call with the node's lock. A libvirtd of ours that still runs has then outlived its pod, most likely hung."""

    def is_gone() -> None:
        leftovers = [pid for pid, command in daemons().items() if command == COMMAND]
        for pid in leftovers:
            log(f"Killing the libvirtd that an earlier pod left, process {pid}; its guests run on")
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        if leftovers:
            raise NotReady(f"the libvirtd that an earlier pod left, process {leftovers[0]}, has not ended")

    wait_for(is_gone, every=0.5)


def check_no_other_libvirtd() -> None:
    fix = "uninstall libvirt from the node, or take the other DaemonSet off it"
    for pid, command in daemons().items():
        raise NotReady(f"this node already runs {command[0]}, as process {pid}, and the stack did not start it; {fix}")
    sockets = [line.split() for line in (PROC / "net/unix").read_text(errors="replace").splitlines()]
    for path in (row[-1] for row in sockets if row[3] == LISTENING and row[-1].endswith(SOCKETS)):
        raise NotReady(f"something on this node, most likely systemd, already listens on {path}; {fix}")


def check_unconfined(pid: int) -> None:
    """The AppArmor profile of the node's own libvirtd attaches by path, in a privileged container too."""
    try:
        label = (PROC / f"{pid}/attr/current").read_text().strip()
    except OSError:  # no security module, or libvirtd has ended
        return
    if label.endswith("(enforce)"):
        raise NotReady(
            f"the node's AppArmor profile {label} confines the pod's libvirtd, which then may start no guest; "
            "uninstall libvirt from the node, after unloading the profile: "
            "apparmor_parser -R /etc/apparmor.d/usr.sbin.libvirtd"
        )
