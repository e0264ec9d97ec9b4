"""nova plugs each guest's ports through Open vSwitch's database, from its own process and as its own user."""

import socket

import node_options
from pod import NotReady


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
        raise NotReady(message) from None
