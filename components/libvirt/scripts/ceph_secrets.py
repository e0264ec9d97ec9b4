"""Gives libvirt the Ceph keys, and follows them as the kubelet updates their files."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

import guests
from ceph_keys import Key, handed_down
from libvirt_settings import settings
from pod import LOCKS, SNAPSHOT, NotReady, log, read_record, run, write_file

SECRETS = Path("/etc/libvirt/secrets")
CEPH_CONF = Path("/etc/ceph/ceph.conf")


class CephSecrets:
    def __init__(self) -> None:
        self.defined: set[str] = set()
        self.given: dict[str, str] = {}
        SECRETS.chmod(0o700)
        _forget_removed_entries()
        self.keys = {
            entry: Key(entry, client["user"], client["origin"], held=read_record(SECRETS / f"{_uuid(entry)}.base64"))
            for entry, client in settings()["ceph"].items()
        }

    def refresh(self, running: bool) -> list[NotReady]:
        """Hands over each key that is new, and returns the problems. One bad key keeps no other from its guests."""
        problems = []
        for entry in settings()["ceph"]:
            try:
                self._define(entry, running)
                self._hand_over(entry, running)
            except NotReady as reason:
                problems.append(reason)
        return problems

    def doubts(self) -> list[str]:
        return [key.doubt for key in self.keys.values() if key.doubt]

    def _define(self, entry: str, running: bool) -> None:
        if entry in self.defined:
            return
        if running:  # the disk was full before libvirtd started
            run(*guests.VIRSH, "secret-define", "/dev/stdin", stdin=_definition(entry).encode())
        else:
            write_file(SECRETS / f"{_uuid(entry)}.xml", _definition(entry), 0o600)
        self.defined.add(entry)

    def _hand_over(self, entry: str, running: bool) -> None:
        key = self.keys[entry].follow()
        if key == self.given.get(entry):
            return
        if read_record(SECRETS / f"{_uuid(entry)}.base64") not in ("", key):
            _note_holders(entry)
        if running:
            command = ["secret-set-value", "--secret", _uuid(entry), "--file", "/dev/stdin"]
            run(*guests.VIRSH, *command, stdin=key.encode())
            log(f"libvirt has the new key of ceph.{entry}")
        else:
            write_file(SECRETS / f"{_uuid(entry)}.base64", key, 0o600)
        write_file(handed_down(entry), key, 0o600)
        self.given[entry] = key


def _holders(entry: str) -> Path:
    """The QEMUs that were given an earlier key of this entry. computectl's domains.py reads it too."""
    return LOCKS / f"ceph-{entry}.revoked"


def _note_holders(entry: str) -> None:
    """No other can follow: a user has one key, and Ceph has accepted the new one."""
    running = guests.processes().items()
    lines = [f"{guest} {pid}\n" for guest, pid in running if _uuid(entry) in guests.ceph_secrets_of(guest)]
    write_file(_holders(entry), "".join(lines))


def keys_of(guest: str, pid: int) -> dict[str, str]:
    """Whether a guest's key is "current" or "revoked", for each entry that it uses."""
    used = guests.ceph_secrets_of(guest)
    return {
        entry: "revoked" if f"{guest} {pid}" in read_record(_holders(entry)).splitlines() else "current"
        for entry in settings()["ceph"]
        if _uuid(entry) in used
    }


def _forget_removed_entries() -> None:
    """The directory is the node's, and nova keeps secrets of other kinds in it."""
    for left in LOCKS.glob(handed_down("*").name):
        left.unlink()
    current = {_uuid(entry) for entry in settings()["ceph"]}
    for definition in SECRETS.glob("*.xml"):
        if definition.stem not in current and re.search(r"<usage type=.ceph.>", read_record(definition)):
            definition.with_suffix(".base64").unlink(missing_ok=True)
            definition.unlink()


def _uuid(entry: str) -> str:
    return (SNAPSHOT / f"ceph-{entry}.uuid").read_text()


def _definition(entry: str) -> str:
    secret = Element("secret", ephemeral="no", private="yes")
    SubElement(secret, "uuid").text = _uuid(entry)
    # A usage name must be unique, and two entries may have the same Ceph user.
    SubElement(SubElement(secret, "usage", type="ceph"), "name").text = entry
    return tostring(secret, encoding="unicode")


def share_ceph_conf() -> None:
    """QEMU reads one ceph.conf for all disks, so it gets none if clusters differ: each disk names its own monitors."""
    confs = {(SNAPSHOT / f"ceph-{entry}.conf").read_text() for entry in settings()["ceph"]}
    if len(confs) == 1:
        CEPH_CONF.parent.mkdir(exist_ok=True)
        write_file(CEPH_CONF, confs.pop())
