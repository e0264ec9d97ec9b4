"""Calls libvirtd as another node would: over TLS, at the migration address, with this node's certificate."""

import re

import signing
from identity import API
from pod import SNAPSHOT, NotReady, Silent, run
from reloads import tls_lock


def completes(address: str) -> None:
    host = f"[{address}]" if ":" in address else address
    with tls_lock():
        try:
            run("virsh", "--quiet", "--connect", f"qemu+tls://{host}/system", "uri")
        except NotReady as reason:
            raise _explained(host, reason) from None


def _explained(host: str, reason: NotReady) -> NotReady:
    message = f"libvirtd completes no TLS handshake at {host}, so no guest can migrate here: {reason}"
    if isinstance(reason, Silent):  # it may be merely busy
        return NotReady(message)
    record = API.record()
    if not (record and record["request"] == signing.wanted(API) and API.is_valid() and API.loaded.exists()):
        due = f"{message}; a new certificate is due, see the container `certificates`"
        return NotReady(due, "certificate", "api", fault="remote")
    options = re.findall(r"^tls_\w+ = .*$", (SNAPSHOT / "libvirtd.conf").read_text(), re.MULTILINE)
    return NotReady(f"{message}; check libvirtd.conf's {', '.join(options)}", fault="local")
