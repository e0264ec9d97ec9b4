"""Has libvirtd and running guests load a new certificate, without a crash.

libvirtd, and QEMU before 10.2, free the old certificate even if a handshake still needs it. So each first stops
taking connections, and reloads only if none of those that it has can be in a handshake.
"""

import fcntl
import re
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree import ElementTree

import guests
from identity import VNC
from pod import LOCKS, SNAPSHOT, NotReady, run


@contextmanager
def tls_lock() -> Iterator[None]:
    """Keeps the pod's own handshake and a reload apart, so that the reload never finds that client and stands back."""
    with (LOCKS / "tls.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _administer(command: str, *arguments: str) -> str:
    return run("virt-admin", "--connect", "libvirtd:///system", command, "libvirtd", *arguments)


def _limit_clients(total: str, unauthenticated: str) -> None:
    _administer("server-clients-set", "--max-clients", total, "--max-unauth-clients", unauthenticated)


@tls_lock()
def reload_libvirtd() -> None:
    # From the file and not from libvirtd, where a round that was cut short may have left zeros.
    conf = dict(re.findall(r"^(\w+) = (\d+)$", (SNAPSHOT / "libvirtd.conf").read_text(), re.MULTILINE))
    try:
        _limit_clients("0", "0")  # new clients queue meanwhile
        if "tls" in _administer("client-list").split():
            raise NotReady("libvirtd has a client on port 16514, such as a migration, and reloads when that has left")
        _administer("server-update-tls")
    finally:
        _limit_clients(conf.get("max_clients", "5000"), conf.get("max_anonymous_clients", "20"))


def _listen(guest: str, addresses: list[dict[str, str]]) -> None:
    try:
        guests.monitor(guest, "display-update", {"type": "vnc", "addresses": addresses})
    except NotReady as reason:
        # Before QEMU 7.1 a console cannot close, so there a client has a moment to slip in.
        if "display-update has not been found" not in str(reason):
            raise


def _reload_console(guest: str) -> None:
    # From libvirt and not from QEMU, where a round that was cut short may have left the console closed.
    domain = ElementTree.fromstring(run(*guests.VIRSH, "dumpxml", guest))
    console = domain.find("devices/graphics[@type='vnc'][@listen]")
    # A console without a screen shows nothing, and some releases of QEMU may abort when asked about it.
    if console is None or domain.find("devices/video/model[@type='none']") is not None:
        return
    if guests.monitor(guest, "query-vnc-servers")[0]["auth"] != "vencrypt":
        return
    try:
        _listen(guest, [])
        # QEMU knows a client's name only once it has checked its certificate.
        for client in guests.monitor(guest, "query-vnc-servers")[0]["clients"]:
            if "x509_dname" not in client:
                raise NotReady(f"its client at {client['host']} may be in a handshake, and has to leave first")
        guests.monitor(guest, "display-reload", {"type": "vnc", "tls-certs": True})
    finally:
        _listen(guest, [{"type": "inet", "host": console.attrib["listen"], "port": console.attrib["port"]}])


def reload_consoles() -> None:
    failures = []
    for guest in guests.running():
        # So that one busy console does not close all the others at each try.
        loaded = VNC.current / f"loaded-{guest}"
        try:
            if not loaded.exists():
                _reload_console(guest)
                loaded.touch()
        except NotReady as reason:
            failures.append(f"guest {guest} did not load the new console certificate: {reason}")
    if failures:
        raise NotReady("; ".join(failures))
