"""Makes a key on the node and has cert-manager sign it. The key never leaves the node."""

import base64
import os
import socket
import ssl
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import kube
import node
from identity import LIBVIRTD_UNIT, Identity, certificates_in, renewal_time
from libvirt_settings import Authority, settings
from pod import NotReady, log, run, set_status

GROUP = "apis/cert-manager.io/v1"
# How far this node's clock may lag behind the issuer's, in seconds.
LONGEST_LAG = 300
# How long a request may wait for its approval, and for an issuer that then has to ask a CA elsewhere.
APPROVAL_SECONDS, SIGNING_SECONDS = 30, 300
# For a certificate that serves only to show its CA.
NO_KEY = Path(os.devnull)


class LastingFault(NotReady):
    """Asking again at once would not help."""


class Signed(NamedTuple):
    # The leaf comes first.
    chain: list[str]
    # libvirtd and QEMU look for a certificate's issuer among the trusted ones alone, so this has the intermediates too.
    authorities: list[str]


def wanted(identity: Identity, authority: Authority) -> dict[str, Any]:
    """What the certificate should say. It covers every name and address by which nova reaches this node."""
    host = node.host_name()
    names = {f"DNS:{name}" for name in (host, socket.gethostname(), socket.gethostname().partition(".")[0])}
    addresses = {f"IP:{address}" for address in (os.environ["NODE_IP"], node.address(), node.migration_address())}
    return {
        "commonName": host,
        **({"unit": LIBVIRTD_UNIT} if identity.purpose == "api" else {}),
        "names": sorted(names | addresses),
        "spec": {
            "issuerRef": authority["issuerRef"],
            "duration": settings()["issuers"]["certificateDuration"],
            # Older libvirt and QEMU insist on key encipherment, even for an elliptic-curve key.
            "usages": ["digital signature", "key encipherment", *(f"{role} auth" for role in identity.roles)],
        },
    }


def sign(identity: Identity, request: dict[str, Any], key: Path) -> Signed:
    """Makes `key`, and has it signed."""
    name = _request_name(identity)
    _withdraw(name)
    _submit(name, request, key)
    try:
        return _signed(identity, _await_signature(name))
    finally:
        with suppress(NotReady):
            _withdraw(name)


def pinned(identity: Identity, authority: Authority) -> Signed:
    """The first answer that any node has had from this CA. Nodes may not delete its request once it is signed."""
    name = authority["name"]
    if not _exists(name):
        try:
            _submit(name, wanted(identity, authority), NO_KEY)
        except NotReady:
            if not _exists(name):  # or another node was first
                raise
    try:
        return _signed(identity, _await_signature(name))
    except NotReady:
        with suppress(NotReady):  # cert-manager would never try a refused one again
            _withdraw(name)
        raise


def _signed(identity: Identity, status: Any) -> Signed:
    chain, root = (certificates_in(base64.b64decode(status.get(one, "")).decode()) for one in ("certificate", "ca"))
    if not chain:
        raise NotReady("the issuer's certificate cannot be read")
    if not root:
        raise LastingFault(
            f"the issuer gives no CA certificate to trust; set issuers.{identity.issuer} to one that does"
        )
    return Signed(chain, list(dict.fromkeys(chain[1:] + root)))


def await_start(record: Any) -> None:
    """QEMU refuses a certificate that has not begun by this node's clock, so the old one stays until then."""
    lag = record["notBefore"] - time.time()
    if lag > LONGEST_LAG or time.time() >= renewal_time(record):
        raise LastingFault(
            f"a new certificate is good from {time.ctime(record['notBefore'])} to {time.ctime(record['notAfter'])}, "
            f"which does not fit this node's clock, {time.ctime(time.time())}; correct that clock or the issuer's"
        )
    if lag > 0:
        log(f"This node's clock is behind the issuer's, so the new certificate waits for {lag:.0f} s")
        time.sleep(lag)


def _request_name(identity: Identity) -> str:
    """One for each node and purpose, so requests cannot pile up. Admission compares its end with the token's node."""
    return f"{settings()['requestPrefix']}-{identity.purpose}.{os.environ['NODE_NAME']}"


def _exists(name: str) -> bool:
    with suppress(NotReady):
        return bool(kube.call("GET", GROUP, f"certificaterequests/{name}"))
    return False


def _withdraw(name: str) -> None:
    kube.call("DELETE", GROUP, f"certificaterequests/{name}")


def _submit(name: str, request: dict[str, Any], key: Path) -> None:
    unit = f"/OU={request['unit']}" if "unit" in request else ""
    csr = run(
        *("openssl", "req", "-new", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"),
        *("-keyout", str(key), "-subj", f"{unit}/CN={request['commonName']}"),
        *("-addext", f"subjectAltName={','.join(request['names'])}"),
    )
    if key != NO_KEY:
        key.chmod(0o640)
    spec = {**request["spec"], "request": base64.b64encode(csr.encode()).decode()}
    body = {"apiVersion": "cert-manager.io/v1", "kind": "CertificateRequest", "metadata": {"name": name}, "spec": spec}
    kube.call("POST", GROUP, "certificaterequests", body)
    log(f"Asked {spec['issuerRef']['kind']} {spec['issuerRef']['name']} to sign CertificateRequest {name}")


def _await_signature(name: str) -> Any:
    began, pause = time.monotonic(), 0.1
    while True:
        time.sleep(pause)
        request = kube.call("GET", GROUP, f"certificaterequests/{name}")
        if request.get("status", {}).get("certificate"):
            return request["status"]
        conditions = kube.conditions(request)
        verdict = conditions.get("Denied") or conditions.get("Ready") or {}
        if "Denied" in conditions or verdict.get("reason") == "Failed":
            raise NotReady(f"cert-manager refused the request: {verdict.get('message')}")
        waited, approved = time.monotonic() - began, "Approved" in conditions
        reason = verdict.get("message") or (
            "it is approved, but no issuer has signed it"
            if approved
            else "nothing approves it; is cert-manager running, and does its approver allow this request?"
        )
        if waited > min(SIGNING_SECONDS if approved else APPROVAL_SECONDS, settings()["waitSeconds"]):
            raise NotReady(f"the request is not signed: {reason}")
        if waited > APPROVAL_SECONDS:
            set_status(f"Waiting: the request is not signed: {reason}", "waiting")
        pause = min(2 * pause, 2)


@cache
def validity(certificate: str) -> dict[str, float]:
    lines = run("openssl", "x509", "-noout", "-dates", stdin=certificate.encode()).splitlines()
    return {name: ssl.cert_time_to_seconds(date) for name, _, date in (line.partition("=") for line in lines)}
