"""Makes a key on the node and has cert-manager sign it. The key never leaves the node."""

import base64
import hashlib
import json
import os
import socket
import ssl
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import kube
import node
from identity import LIBVIRTD_UNIT, Identity, certificates_in, record_of, renewal_time
from libvirt_settings import settings
from pod import NotReady, log, run, set_status, writing

GROUP = "apis/cert-manager.io/v1"
# How far this node's clock may lag behind the issuer's, in seconds.
LONGEST_LAG = 300
# How long a request may wait for its approval, and for an issuer that then has to ask a CA elsewhere.
APPROVAL_SECONDS, SIGNING_SECONDS = 30, 300


class LastingFault(NotReady):
    """Asking again at once would not help."""


def wanted(identity: Identity) -> dict[str, Any]:
    """What the certificate should say. It covers every name and address by which nova reaches this node."""
    host, issuers = node.host_name(), settings()["issuers"]
    names = {f"DNS:{name}" for name in (host, socket.gethostname(), socket.gethostname().partition(".")[0])}
    addresses = {f"IP:{address}" for address in (os.environ["NODE_IP"], node.address(), node.migration_address())}
    return {
        "commonName": host,
        **({"unit": LIBVIRTD_UNIT} if identity.purpose == "api" else {}),
        "names": sorted(names | addresses),
        "spec": {
            "issuerRef": issuers[identity.issuer],
            "duration": issuers["certificateDuration"],
            # Older libvirt and QEMU insist on key encipherment, even for an elliptic-curve key.
            "usages": ["digital signature", "key encipherment", *(f"{role} auth" for role in identity.roles)],
        },
    }


def issue(identity: Identity, request: dict[str, Any]) -> None:
    with writing(identity.directory):
        generation = identity.new_generation()
        _fill(generation, identity, request)
        record = record_of(generation)
        if not record:
            raise NotReady("the issuer's certificate cannot be read, or is not for this node's key")
        _await_start(record)
        identity.switch_to(generation)
    log(f"New {identity.purpose} certificate, good until {time.ctime(record['notAfter'])}")


def _fill(generation: Path, identity: Identity, request: dict[str, Any]) -> None:
    unit = f"/OU={request['unit']}" if "unit" in request else ""
    csr = run(
        *("openssl", "req", "-new", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"),
        *("-keyout", str(generation / "key.pem"), "-subj", f"{unit}/CN={request['commonName']}"),
        *("-addext", f"subjectAltName={','.join(request['names'])}"),
    )
    (generation / "key.pem").chmod(0o640)
    status = _sign(_request_name(identity), {**request["spec"], "request": base64.b64encode(csr.encode()).decode()})
    if not status.get("ca"):
        raise LastingFault(
            f"the issuer gives no CA certificate to trust; set issuers.{identity.issuer} to one that does"
        )
    chain, root = (base64.b64decode(status[field]).decode() for field in ("certificate", "ca"))
    (generation / "cert.pem").write_text(chain)
    # libvirtd and QEMU look for a certificate's issuer in this file alone, so it needs the intermediate CAs too.
    trusted = dict.fromkeys(certificates_in(chain)[1:] + certificates_in(root))
    (generation / "ca.pem").write_text("".join(f"{certificate}\n" for certificate in trusted))
    dates = _validity(generation / "cert.pem")
    record = {"request": request, "leaf": certificates_in(chain)[0], **dates}
    (generation / "record.json").write_text(json.dumps(record))


def _await_start(record: Any) -> None:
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
    """One name for each node and purpose, so requests cannot pile up even if the agent is killed."""
    node_name = os.environ["NODE_NAME"]
    digest = hashlib.sha256(node_name.encode()).hexdigest()[:10]
    return f"{settings()['requestPrefix']}-{identity.purpose}-{node_name.partition('.')[0][:63]}-{digest}"


def _sign(name: str, spec: dict[str, Any]) -> Any:
    resource = f"certificaterequests/{name}"
    body = {"apiVersion": "cert-manager.io/v1", "kind": "CertificateRequest", "metadata": {"name": name}, "spec": spec}
    kube.call("DELETE", GROUP, resource)
    kube.call("POST", GROUP, "certificaterequests", body)
    log(f"Asked {spec['issuerRef']['kind']} {spec['issuerRef']['name']} to sign CertificateRequest {name}")
    try:
        return _await_signature(resource)
    finally:
        with suppress(NotReady):
            kube.call("DELETE", GROUP, resource)


def _await_signature(resource: str) -> Any:
    began, pause = time.monotonic(), 0.1
    while True:
        time.sleep(pause)
        request = kube.call("GET", GROUP, resource)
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


def _validity(certificate: Path) -> dict[str, float]:
    lines = run("openssl", "x509", "-in", str(certificate), "-noout", "-dates").splitlines()
    return {name: ssl.cert_time_to_seconds(date) for name, _, date in (line.partition("=") for line in lines)}
