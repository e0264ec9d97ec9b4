"""Calls libvirtd as another node would: over TLS, at the migration address, with this node's certificate."""

import re

import trust
from identity import API, IDENTITIES, LIBVIRTD_UNIT
from pod import SNAPSHOT, NotReady, Silent, run
from reloads import tls_lock


def completes(address: str) -> None:
    host = f"[{address}]" if ":" in address else address
    with tls_lock():
        try:
            run("virsh", "--quiet", "--connect", f"qemu+tls://{host}/system", "uri")
        except NotReady as reason:
            raise _explained(host, reason) from None


def check_subjects() -> None:
    """An issuer may write a subject of its own, and libvirtd tells its peers from QEMU by nothing else."""
    for identity in IDENTITIES:
        certificate = identity.directory / "server-cert.pem"
        subject = run("openssl", "x509", "-in", str(certificate), "-noout", "-subject", "-nameopt", "RFC2253").strip()
        if bool(re.fullmatch(f"subject=CN=.*,OU={LIBVIRTD_UNIT}", subject)) != (identity.purpose == "api"):
            raise NotReady(
                f"issuers.{identity.issuer} has changed the subject of the {identity.purpose} certificate, to "
                f"{subject.removeprefix('subject=')}; have it keep a request's, or set security.qemuIsolation to false",
                fault="local",
            )


def _explained(host: str, reason: NotReady) -> NotReady:
    message = f"libvirtd completes no TLS handshake at {host}, so no guest can migrate here: {reason}"
    if isinstance(reason, Silent):  # it may be merely busy
        return NotReady(message)
    if not (trust.is_as_wanted(API) and API.is_valid() and API.loaded.exists()):
        due = f"{message}; a new certificate is due, see the container `certificates`"
        return NotReady(due, "certificate", "api", fault="remote")
    options = re.findall(r"^tls_\w+ = .*$", (SNAPSHOT / "libvirtd.conf").read_text(), re.MULTILINE)
    return NotReady(f"{message}; check libvirtd.conf's {', '.join(options)}", fault="local")
