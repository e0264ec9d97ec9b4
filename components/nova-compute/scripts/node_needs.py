"""What nova's settings need of the node."""

import re
import shutil
import socket
from pathlib import Path

from nova_settings import settings
from pod import SNAPSHOT, NotReady, read_record, require_programs, run

LIBVIRT_SOCKET = "/run/libvirt/libvirt-sock"
ONLINE_CPUS = Path("/sys/devices/system/cpu/online")
STATE = Path("/var/lib/nova")
INITIATOR_NAME = Path("/etc/iscsi/initiatorname.iscsi")
WRAPPERS = Path("/usr/local/sbin")
CRYPTSETUP_LOCKS = Path("/run/cryptsetup")


def libvirt_listens() -> None:
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            # Not connect_ex: in nova's process that is eventlet's, which gives None for a success.
            connection.connect(LIBVIRT_SOCKET)
        except OSError as error:
            message = f"nothing listens on {LIBVIRT_SOCKET}; look at the libvirt pod on this node"
            raise NotReady(message, "libvirt") from error


def has_cpus() -> None:
    online = ONLINE_CPUS.read_text().strip()
    ranges = [(int(first), int(last or first)) for first, last in re.findall(r"(\d+)(?:-(\d+))?", online)]
    wanted = map(int, re.findall(r"\d+", settings()["cpus"]))
    missing = [cpu for cpu in wanted if not any(first <= cpu <= last for first, last in ranges)]
    if missing:
        raise NotReady(
            f"nova.cpu names CPU {missing[0]}, but this node has only {online}; correct the sets, or the node's pool"
        )


def drop_empty_identity() -> None:
    """nova writes compute_id in place, and never starts again if that was cut short.

    Without the file it makes a new one, or refuses if the cloud knows this host under the old.
    """
    identity = STATE / "compute_id"
    if not read_record(identity):
        identity.unlink(missing_ok=True)


def has_initiator_name() -> None:
    """The name is the node's own and is never made here: iscsid must know the same one, and storage trusts it."""
    text = INITIATOR_NAME.read_text() if INITIATOR_NAME.exists() else ""
    if not re.search(r"^InitiatorName=\S", text, re.MULTILINE):
        raise NotReady(f"{INITIATOR_NAME} names no initiator; install open-iscsi on the node and start iscsid once")


def has_programs() -> None:
    require_programs("nova", settings()["imagePrograms"])
    for program, setting in settings()["nodePrograms"].items():
        require_programs("nova", ["nsenter"])
        try:
            run("nsenter", "--target", "1", "--mount", "sh", "-c", 'command -v "$0"', program)
        except NotReady:
            raise NotReady(f"the node lacks {program}, which {setting} needs; install it there") from None


def wrap_node_programs() -> None:
    programs = settings()["nodePrograms"]
    if not programs:
        return
    CRYPTSETUP_LOCKS.mkdir(mode=0o700, exist_ok=True)
    # Only encrypted volumes need it, so neither the image nor the node must have it.
    for program in [*programs, *([] if shutil.which("cryptsetup") else ["cryptsetup"])]:
        Path(shutil.copy(SNAPSHOT / "on-node.sh", WRAPPERS / program)).chmod(0o755)
