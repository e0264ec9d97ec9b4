"""Starts a program outside all of the pod's cgroups. One that is missed is enough for guests to die with the pod."""

import subprocess
from collections.abc import Callable
from pathlib import Path

from pod import NotReady

PROC = Path("/proc")
NAME = "openstack-compute-libvirt"


def start_outside_pod(command: list[str], prepare: Callable[[int], None]) -> subprocess.Popen[bytes]:
    """`prepare` gets the process's id before the program runs."""
    # The shell holds the process back, so the program never runs unless the move has succeeded.
    process = subprocess.Popen(
        ["bash", "-c", 'read -r && exec "$@" </dev/null', "bash", *command], stdin=subprocess.PIPE
    )
    assert process.stdin
    with process.stdin as release:
        move_out(process.pid)
        prepare(process.pid)
        release.write(b"\n")
    return process


def move_out(pid: int) -> None:
    refusal = "libvirtd cannot leave the pod's cgroups, so its guests would die with the pod"
    fix = "the container must be privileged and have the node's /sys/fs/cgroup, writable"
    for mount in mounts():
        try:
            _join(mount, pid)
        except OSError as error:
            raise NotReady(f"{refusal}: {error}; {fix}") from None
    inside = still_inside(pid)
    if inside:
        raise NotReady(f"{refusal}: it is still inside in {', '.join(inside)}; {fix}")


def mounts() -> list[Path]:
    """Every hierarchy that is mounted. A fixed list would miss the next controller that a kernel adds."""
    rows = [line.split() for line in (PROC / "self/mounts").read_text().splitlines()]
    return sorted({Path(row[1]) for row in rows if row[2] in ("cgroup", "cgroup2") and "/sys/fs/cgroup" in row[1]})


def _join(mount: Path, pid: int) -> None:
    group = mount / NAME
    group.mkdir(exist_ok=True)
    # On cgroup v1, a new cpuset takes no process until it has CPUs and memory.
    if (mount / "cpuset.cpus").exists() and not (mount / "cgroup.controllers").exists():
        for setting in ("cpuset.cpus", "cpuset.mems"):
            (group / setting).write_text((mount / setting).read_text())
    (group / "cgroup.procs").write_text(str(pid))


def still_inside(pid: int) -> list[str]:
    """The hierarchies in which a process is at or below our own cgroup, unless that is simply the node's."""
    pod, node, moved = (_memberships(process) for process in ("self", "1", str(pid)))
    return [
        name or "the unified hierarchy" for name in pod if pod[name] != node[name] and _is_below(moved[name], pod[name])
    ]


def _is_below(path: Path, ancestor: Path) -> bool:
    # From inside a cgroup namespace, what lies outside it starts with "/..".
    return path.is_relative_to(ancestor) and ".." not in path.relative_to(ancestor).parts


def _memberships(process: str) -> dict[str, Path]:
    rows = [line.split(":", 2) for line in (PROC / process / "cgroup").read_text().splitlines()]
    return {controllers: Path(path) for _, controllers, path in rows}
