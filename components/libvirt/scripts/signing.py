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
from identity import Identity
from pod import NotReady, log, run, settings

GROUP = "apis/cert-manager.io/v1"


def wanted(identity: Identity) -> dict[str, Any]:
    """What the certificate should say. It covers every name and address by which nova reaches this node."""
    host, issuers = node.host_name(), settings()["issuers"]
    names = {f"DNS:{name}" for name in (host, socket.gethostname(), socket.gethostname().partition(".")[0])}
    addresses = {f"IP:{address}" for address in (os.environ["NODE_IP"], node.address(), node.migration_address())}
    return {
        "commonName": host,
        "names": sorted(names | addresses),
        "spec": {
            "issuerRef": issuers[identity.purpose],
            "duration": issuers["certificateDuration"],
            # Older libvirt and QEMU insist on key encipherment, even for an elliptic-curve key.
            "usages": ["digital signature", "key encipherment", *(f"{role} auth" for role in identity.roles)],
        },
    }


def issue(identity: Identity, request: dict[str, Any]) -> None:
    generation = identity.new_generation()
    csr = run(
        *("openssl", "req", "-new", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"),
        *("-keyout", str(generation / "key.pem"), "-subj", f"/CN={request['commonName']}"),
        *("-addext", f"subjectAltName={','.join(request['names'])}"),
    )
    (generation / "key.pem").chmod(0o640)
    status = _sign(_request_name(identity), {**request["spec"], "request": base64.b64encode(csr.encode()).decode()})
    if not status.get("ca"):
        raise NotReady(f"the issuer gives no CA certificate to trust; set issuers.{identity.purpose} to one that does")
    (generation / "cert.pem").write_bytes(base64.b64decode(status["certificate"]))
    (generation / "ca.pem").write_bytes(base64.b64decode(status["ca"]))
    record: dict[str, Any] = {"request": request, **_validity(generation / "cert.pem")}
    (generation / "record.json").write_text(json.dumps(record))
    # After a power cut, `current` must not lead to empty files.
    run("sync", *map(str, generation.iterdir()))
    identity.switch_to(generation)
    log(f"New {identity.purpose} certificate, good until {time.ctime(record['notAfter'])}")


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
    deadline, pause = time.monotonic() + min(30, settings()["waitSeconds"]), 0.1
    while True:
        time.sleep(pause)
        request = kube.call("GET", GROUP, resource)
        if request.get("status", {}).get("certificate"):
            return request["status"]
        conditions = kube.conditions(request)
        verdict = conditions.get("Denied") or conditions.get("Ready") or {}
        if "Denied" in conditions or verdict.get("reason") == "Failed":
            raise NotReady(f"cert-manager refused the request: {verdict.get('message')}")
        if time.monotonic() > deadline:
            raise NotReady(
                f"the request is not signed: {verdict.get('message', 'nothing answers it; is cert-manager running?')}"
            )
        pause = min(2 * pause, 2)


def _validity(certificate: Path) -> dict[str, float]:
    lines = run("openssl", "x509", "-in", str(certificate), "-noout", "-dates").splitlines()
    return {name: ssl.cert_time_to_seconds(date) for name, _, date in (line.partition("=") for line in lines)}
