"""nova plugs each guest's ports through Open vSwitch's database, from its own process and as its own user."""

import re
import socket
from pathlib import Path

import node_options
from pod import NotReady

# Of the node's network. Anyone may read it, while only root may open a bridge's socket.
SOCKETS = Path("/proc/net/unix")


def is_at_work() -> None:
    socket_opens()
    # The database answers without the switch. That listens on a socket for each of its bridges.
    is_local = node_options.configured("os_vif_ovs", "ovsdb_connection").startswith("unix:")
    if is_local and not re.search(rb"\.mgmt$", SOCKETS.read_bytes(), re.MULTILINE):
        raise NotReady("ovs-vswitchd does not run, or has no bridge; look at Open vSwitch on this node", fault="remote")


def socket_opens() -> None:
    target = node_options.configured("os_vif_ovs", "ovsdb_connection")
    kind, _, address = target.partition(":")
    try:
        if kind == "unix":
            with socket.socket(socket.AF_UNIX) as connection:
                connection.settimeout(5)
                connection.connect(address)
        elif kind == "tcp":
            host, _, port = address.rpartition(":")
            socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
    except PermissionError:
        if node_options.configured("os_vif_ovs", "ovsdb_interface") == "vsctl":  # which runs as root
            return
        fix = "make nodes.uid the socket's owner, or nodes.gid its group"
        raise NotReady(f"nova's user may not open Open vSwitch's {target}; {fix}", fault="local") from None
    except OSError as error:
        message = f"Open vSwitch does not answer at {target}: {error.strerror or error}; look at it on this node"
        raise NotReady(message, fault="remote") from None
