"""Gives the node's systemd a unit that shuts the guests down before anything that they depend on stops.

Only systemd knows a shutdown from a pod's restart, and only it can hold storage and network back meanwhile. The unit
is in /run and needs no pod, so it lasts exactly as long as the guests that it serves: until the node's next boot.
"""

from pathlib import Path

from libvirt_settings import settings
from pod import NotReady, log, run
from stop_guests import FLUSH_SECONDS

NODE = Path("/proc/1/root")
UNIT = "openstack-compute-guests.service"
SCRIPT = "/run/openstack-compute/stop_guests.py"
RISK = "A shutdown of this node will cut its guests' power, so stop or move them first"

# systemd stops units in the reverse of their order, and ignores the names that a node lacks.
NEEDED_BY_GUESTS = (
    "network.target network-online.target",
    "openvswitch-switch.service openvswitch.service ovs-vswitchd.service ovsdb-server.service ovn-controller.service",
    "remote-fs.target ceph.target multipathd.service blk-availability.service",
    "iscsid.service iscsi.service open-iscsi.service iscsi-shutdown.service",
    "containerd.service crio.service docker.service k3s.service k3s-agent.service",
    "rke2-server.service rke2-agent.service",
)


def files(seconds: int) -> dict[str, str]:
    unit = [
        "[Unit]",
        "Description=Shutdown of OpenStack guests",
        *(f"After={units}" for units in NEEDED_BY_GUESTS),
        "[Service]",
        "Type=oneshot",
        "RemainAfterExit=yes",
        f"ExecStop=/usr/bin/env python3 -I {SCRIPT} {seconds}",
        f"TimeoutStopSec={seconds + 2 * FLUSH_SECONDS}",
        "SyslogIdentifier=openstack-compute",
    ]
    return {
        SCRIPT: Path(__file__).with_name("stop_guests.py").read_text(),
        f"/run/systemd/system/{UNIT}": "\n".join(unit) + "\n",
        # Every runtime's containers are scopes, such as Open vSwitch's pods. So are guests that a chart started.
        "/run/systemd/system/scope.d/openstack-compute.conf": f"[Unit]\nBefore={UNIT}\n",
    }


def install() -> None:
    """A node on which this fails still runs guests, and the doctor names it."""
    if not _has_systemd():
        log(f"{RISK}: it has no systemd")
        return
    try:
        _install()
    except (NotReady, OSError) as reason:
        log(f"{RISK}: {reason}")
        raise NotReady(f"{UNIT} is not installed: {reason}") from None


def check_not_stopping() -> None:
    """Call just before libvirtd starts. Through a new one, nova would see the guests stop."""
    if _has_systemd() and _is_stopping():
        raise NotReady("this node is shutting down")


def _has_systemd() -> bool:
    return (NODE / "run/systemd/system").is_dir()


def _install() -> None:
    if _is_stopping():
        return
    _on_node("python3", "-I", "-c", "import sys; sys.exit(sys.version_info < (3, 8) and 'it needs Python 3.8')")
    changed = [_write(NODE / path.lstrip("/"), text) for path, text in files(settings()["shutdownSeconds"]).items()]
    if any(changed) or _show("ActiveState", UNIT) != "active":
        _on_node("systemctl", "daemon-reload")
        _on_node("systemctl", "start", UNIT)


def _write(path: Path, text: str) -> bool:
    """Returns whether the file had to change."""
    if path.exists() and path.read_text() == text:
        return False
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name(f".{path.name}")
    draft.write_text(text)
    draft.replace(path)
    return True


def _is_stopping() -> bool:
    try:
        return _show("SystemState") == "stopping"
    except (NotReady, OSError):  # a systemd that cannot be asked is no reason to leave guests unmanaged
        return False


def _show(field: str, *unit: str) -> str:
    return _on_node("systemctl", "show", "--value", f"--property={field}", *unit).strip()


def _on_node(*command: str) -> str:
    """The node's own program, in the node's mounts. This container, and so libvirtd, must never reach D-Bus."""
    return run("nsenter", "--target", "1", "--mount", "--", *command, seconds=60)
