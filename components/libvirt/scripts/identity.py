"""A node's key and certificate on disk, in the layout that QEMU reads."""

import json
import os
import re
import shutil
import ssl
import time
from pathlib import Path
from typing import Any, Literal, NamedTuple

from libvirt_settings import settings
from pod import flush

# In the subject of libvirtd's certificate alone. components/libvirt/defaults.ts has libvirtd ask its clients for it.
LIBVIRTD_UNIT = "openstack-compute-libvirtd"


class Identity(NamedTuple):
    """Each file is a link through `current` to one generation, so a key and its certificate change in one step."""

    purpose: Literal["api", "migration", "vnc"]
    directory: Path
    roles: tuple[str, ...]

    @property
    def issuer(self) -> Literal["api", "vnc"]:
        return "vnc" if self.purpose == "vnc" else "api"

    @property
    def current(self) -> Path:
        return self.directory / "current"

    def record(self) -> Any:
        return record_of(self.current)

    def is_valid(self) -> bool:
        record = self.record()
        return bool(record) and record["notBefore"] <= time.time() < record["notAfter"]

    @property
    def loaded(self) -> Path:
        """Exists once the daemons have this generation. On the node, so that the next pod can try a reload again."""
        return self.current / "loaded"

    def new_generation(self) -> Path:
        """An empty directory beside the current one, in place of any that came before."""
        self.directory.mkdir(0o700, exist_ok=True)
        for old in self.directory.glob("generation-*"):
            if old != self.current.resolve():
                shutil.rmtree(old)
        generation = self.directory / f"generation-{time.time_ns()}"
        generation.mkdir()
        return generation

    def set_access(self, generation: Path) -> None:
        """libvirtd's key is for root alone. QEMU reads the others by the agent's group, or as nova if it is older."""
        key = generation / "key.pem"
        if self.purpose == "api":
            key.chmod(0o600)
            return
        os.chown(key, settings()["uid"], os.getegid())
        for name in ("cert.pem", "ca.pem"):
            (generation / name).chmod(0o644)
        generation.chmod(0o755)

    def switch_to(self, generation: Path) -> None:
        self.set_access(generation)
        # After a power cut, `current` must not lead to empty files.
        flush(*generation.iterdir(), generation, self.directory)
        previous = self.current.resolve()
        _link(self.directory / "ca-cert.pem", "current/ca.pem")
        for role in self.roles:
            _link(self.directory / f"{role}-cert.pem", "current/cert.pem")
            _link(self.directory / f"{role}-key.pem", "current/key.pem")
        _link(self.current, generation.name)
        flush(self.directory)
        if previous.name.startswith("generation-"):
            shutil.rmtree(previous, ignore_errors=True)


def certificates_in(pem: str) -> list[str]:
    return re.findall(r"-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----", pem, re.DOTALL)


def record_of(generation: Path) -> Any:
    """What was asked for, when it is good and whom it trusts, or None unless the daemons could use all the files."""
    try:
        record = json.loads((generation / "record.json").read_text())
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(generation / "cert.pem", generation / "key.pem")
        context.load_verify_locations(generation / "ca.pem")
        chain, trusted = (certificates_in((generation / name).read_text()) for name in ("cert.pem", "ca.pem"))
        # A chart that has had the node in between has written its own certificate through our links.
        if "leaf" in record and record["leaf"] not in chain:
            return None
        dates = {date: int(record[date]) for date in ("notBefore", "notAfter")}
        return {**record, "request": record["request"], **dates} if set(chain[1:]) <= set(trusted) else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def renewal_time(record: Any) -> float:
    return float(record["notAfter"] - (record["notAfter"] - record["notBefore"]) / 3) if record else 0


def _link(path: Path, target: str) -> None:
    fresh = path.with_name(f".{path.name}")
    fresh.unlink(missing_ok=True)
    fresh.symlink_to(target)
    fresh.replace(path)


API = Identity("api", Path("/etc/pki/qemu/libvirtd"), ("server", "client"))
MIGRATION = Identity("migration", Path("/etc/pki/qemu"), ("server", "client"))
VNC = Identity("vnc", Path("/etc/pki/libvirt-vnc"), ("server",))
IDENTITIES = (API, MIGRATION, VNC)
