"""A node's key and certificate on disk, in the layout that QEMU reads."""

import json
import shutil
import time
from pathlib import Path
from typing import Any, NamedTuple


class Identity(NamedTuple):
    """Each file is a link through `current` to one generation, so a key and its certificate change in one step."""

    purpose: str
    directory: Path
    roles: tuple[str, ...]

    @property
    def current(self) -> Path:
        return self.directory / "current"

    def record(self) -> Any:
        """What was asked for and when it is good, or None on a new node."""
        try:
            return json.loads((self.current / "record.json").read_text())
        except (OSError, ValueError):
            return None

    def is_valid(self) -> bool:
        record = self.record()
        return bool(record) and time.time() < record["notAfter"]

    @property
    def loaded(self) -> Path:
        """Exists once the daemons have this generation. On the node, so that the next pod can try a reload again."""
        return self.current / "loaded"

    def new_generation(self) -> Path:
        """An empty directory beside the current one, in place of any that came before."""
        for old in self.directory.glob("generation-*"):
            if old != self.current.resolve():
                shutil.rmtree(old)
        generation = self.directory / f"generation-{time.time_ns()}"
        generation.mkdir()
        return generation

    def switch_to(self, generation: Path) -> None:
        previous = self.current.resolve()
        _link(self.directory / "ca-cert.pem", "current/ca.pem")
        for role in self.roles:
            _link(self.directory / f"{role}-cert.pem", "current/cert.pem")
            _link(self.directory / f"{role}-key.pem", "current/key.pem")
        _link(self.current, generation.name)
        if previous.name.startswith("generation-"):
            shutil.rmtree(previous, ignore_errors=True)


def _link(path: Path, target: str) -> None:
    fresh = path.with_name(f".{path.name}")
    fresh.unlink(missing_ok=True)
    fresh.symlink_to(target)
    fresh.replace(path)


API = Identity("api", Path("/etc/pki/qemu"), ("server", "client"))
VNC = Identity("vnc", Path("/etc/pki/libvirt-vnc"), ("server",))
