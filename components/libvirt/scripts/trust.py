"""Which CAs a node trusts, and the certificates that it takes from them.

A CA is pinned when it is first used: on the node, and for nodes that join later by a CertificateRequest that stays in
the cluster. An issuer that comes to sign with another key is then refused, until the stack names a new generation.
"""

import json
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

import signing
from identity import IDENTITIES, Identity, certificates_in, record_of
from libvirt_settings import Authority, authorities
from pod import LOCKS, NotReady, Silent, log, run, write_file, writing

# The certificates of each CA, by its name.
Pins = dict[str, list[str]]

# Stands for the CA of a certificate that an earlier release got from an issuer which the stack no longer names.
UNNAMED = "unnamed"
# libvirtd and QEMU refuse all of a file that has one expired CA, so it leaves in time. In seconds.
EXPIRY_MARGIN = 600
RUNBOOK = '"Replacing a CA" in docs/operations.md'

# The CAs for which this process has found the same pin in the cluster.
confirmed: set[str] = set()


def signer_of(identity: Identity, record: Any) -> str:
    if "signer" in record:
        return str(record["signer"])
    # Releases up to 0.2.0 recorded only the issuer, and knew no generations.
    for authority in authorities(identity.issuer):
        if (authority["issuerRef"], authority["generation"]) == (record["request"]["spec"]["issuerRef"], 1):
            return authority["name"]
    return UNNAMED


def pins_for(identity: Identity) -> Pins:
    """Those of any of the node's certificates for the same issuers, so that a new one is held to them too."""
    pins: Pins = {}
    for other in (*IDENTITIES, identity):
        if other.issuer == identity.issuer and (record := other.record()):
            only_signer = {signer_of(other, record): certificates_in((other.current / "ca.pem").read_text())}
            pins.update(record.get("pins", only_signer))
    return pins


def is_as_wanted(identity: Identity) -> bool:
    """Whether the certificate says what it should, and comes from the CA that signs."""
    record, authority = identity.record(), authorities(identity.issuer)[0]
    wanted = (signing.wanted(identity, authority), authority["name"])
    return bool(record) and (record["request"], signer_of(identity, record)) == wanted


def issue(identity: Identity) -> None:
    """Gets a new key and certificate from the CA that signs."""
    authority, pins = authorities(identity.issuer)[0], pins_for(identity)
    name, request = authority["name"], signing.wanted(identity, authority)
    pin = pins.get(name) or signing.pinned(identity, authority).authorities
    with writing(identity.directory):
        generation = identity.new_generation()
        signed = _checked(identity, authority, signing.sign(identity, request, generation / "key.pem"), pin)
        (generation / "cert.pem").write_text("".join(f"{certificate}\n" for certificate in signed.chain))
        dates = signing.validity(signed.chain[0])
        record = {"request": request, "leaf": signed.chain[0], **dates, "signer": name}
        _write(generation, *_trusting(identity, record, {**pins, name: signed.authorities}))
        if not record_of(generation):
            raise NotReady("the issuer's certificate cannot be read, or is not for this node's key")
        signing.await_start(record)
        identity.switch_to(generation)
    log(f"New {identity.purpose} certificate, good until {time.ctime(dates['notAfter'])}")


def follow(identity: Identity) -> None:
    """Trusts the CAs that the stack names now. The key and the certificate stay, so their issuer need not work."""
    record = identity.record()
    if not record:
        return
    record, pins, problems = {**record, "signer": signer_of(identity, record)}, pins_for(identity), []
    for authority in authorities(identity.issuer):
        name = authority["name"]
        if name != record["signer"] and not _is_current(pins.get(name)):
            try:
                pins[name] = _learn(identity, authority, pins.get(name))
            except NotReady as reason:
                problems.append(str(reason))

    record, bundle = _trusting(identity, record, pins)
    with writing(identity.directory):
        if bundle == (identity.current / "ca.pem").read_text():
            write_file(identity.current / "record.json", json.dumps(record), 0o640)
        else:
            generation = identity.new_generation()
            for name in ("key.pem", "cert.pem"):
                shutil.copyfile(identity.current / name, generation / name)
            _write(generation, record, bundle)
            identity.switch_to(generation)
            log(f"The {identity.purpose} certificate now trusts {', '.join(record['trusted'])}")
    if problems:
        raise NotReady("; ".join(problems))


def confirm(identity: Identity) -> None:
    """Sees to it that the cluster has the node's pins too, so that a node which joins later gets the same."""
    pins = pins_for(identity)
    for authority in authorities(identity.issuer):
        name = authority["name"]
        if name in pins and name not in confirmed:
            if not _descends(signing.pinned(identity, authority), pins[name]):
                raise NotReady(
                    f"CertificateRequest {name} pins another CA than this node has. If the CA's Secret was lost, put "
                    f"it back, and then delete that request. Otherwise follow {RUNBOOK}"
                )
            confirmed.add(name)


def _learn(identity: Identity, authority: Authority, pin: list[str] | None) -> list[str]:
    pin = pin or signing.pinned(identity, authority).authorities
    if not _is_current(pin):  # the CA may have been renewed since
        signed = signing.sign(identity, signing.wanted(identity, authority), signing.NO_KEY)
        pin = _checked(identity, authority, signed, pin).authorities
    if not _is_current(pin):
        raise NotReady(f"by this node's clock, the CA of {_issuer(authority)} has not begun or is about to expire")
    return pin


def _checked(identity: Identity, authority: Authority, signed: signing.Signed, pin: list[str]) -> signing.Signed:
    if not _descends(signed, pin):
        raise signing.LastingFault(
            f"{_issuer(authority)} signs with another CA than the one that is trusted, as when its Secret is lost. "
            f"Put the Secret back, or add one to issuers.rotation.{identity.issuer}.generation as in {RUNBOOK}"
        )
    return signed


def _issuer(authority: Authority) -> str:
    return f"{authority['issuerRef']['kind']} {authority['issuerRef']['name']}"


def _descends(signed: signing.Signed, pin: list[str]) -> bool:
    """Dates do not count: a CA that is renewed with its key is the same CA."""
    with writing(LOCKS), tempfile.TemporaryDirectory(dir=LOCKS) as folder:
        trusted, others = Path(folder, "trusted.pem"), Path(folder, "others.pem")
        trusted.write_text("\n".join(pin))
        others.write_text("\n".join(signed.chain + signed.authorities))
        options = ("-no_check_time", "-partial_chain", "-trusted", str(trusted), "-untrusted", str(others))
        try:
            run("openssl", "verify", *options, stdin=signed.chain[0].encode())
        except Silent:
            raise
        except NotReady:
            return False
    return True


def _is_current(pin: list[str] | None) -> bool:
    dates = [signing.validity(certificate) for certificate in pin or []]
    return bool(dates) and all(one["notBefore"] <= time.time() < one["notAfter"] - EXPIRY_MARGIN for one in dates)


def _trusting(identity: Identity, record: Any, pins: Pins) -> tuple[Any, str]:
    """The record with the CAs to trust, and their file. libvirtd and QEMU need the certificate's own among them."""
    names = {record["signer"], *(authority["name"] for authority in authorities(identity.issuer))}
    kept = {name: pins[name] for name in sorted(names) if name in pins}
    trusted = [name for name, pin in kept.items() if name == record["signer"] or _is_current(pin)]
    certificates = dict.fromkeys(certificate for name in trusted for certificate in kept[name])
    return {**record, "pins": kept, "trusted": trusted}, "".join(f"{certificate}\n" for certificate in certificates)


def _write(generation: Path, record: Any, bundle: str) -> None:
    (generation / "ca.pem").write_text(bundle)
    (generation / "record.json").write_text(json.dumps(record))
