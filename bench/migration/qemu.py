"""A QEMU that runs in an image's own files, under software emulation, and migrates as libvirt has it do."""

import json
import os
import socket
import subprocess
from pathlib import Path
from typing import Any


class Qemu:
    def __init__(self, root: Path, endpoint: str | None, *more: str) -> None:
        """`root` has the guest's disk and the certificates in /bench. Without an `endpoint` there is no TLS."""
        ours, theirs = socket.socketpair()
        credentials = ["-object", f"tls-creds-x509,id=tls,dir=/bench,endpoint={endpoint},verify-peer=on"]
        command = [
            *("chroot", str(root), "qemu-system-x86_64", "-nodefaults", "-display", "none", "-accel", "tcg"),
            *("-machine", "pc-i440fx-7.2", "-m", "512", "-drive", "file=/bench/disk,format=raw,file.locking=off"),
            *("-chardev", f"socket,id=qmp,fd={theirs.fileno()}", "-mon", "chardev=qmp,mode=control"),
            *(credentials if endpoint else []),
            *more,
        ]
        self.process = subprocess.Popen(command, pass_fds=[theirs.fileno()], env={"PATH": "/usr/sbin:/usr/bin"})
        theirs.close()
        self.monitor = ours.makefile("rw")
        self.ask("qmp_capabilities")
        self.ask("migrate-set-capabilities", capabilities=[{"capability": "return-path", "state": True}])
        self.ask("migrate-set-parameters", tls_creds="tls" if endpoint else "", downtime_limit=1, max_bandwidth=2**40)

    def ask(self, command: str, **arguments: object) -> Any:
        request = {"execute": command, "arguments": {name.replace("_", "-"): one for name, one in arguments.items()}}
        print(json.dumps(request), file=self.monitor, flush=True)
        for reply in map(json.loads, self.monitor):
            if "error" in reply:
                raise SystemExit(f"QEMU refused {command}: {reply['error']['desc']}")
            if "return" in reply:
                return reply["return"]
        raise SystemExit(f"QEMU ended with status {self.process.wait()}")

    def processor_seconds(self) -> float:
        """Without the guest's own."""
        guest = self.ask("query-cpus-fast")[0]["thread-id"]
        process = Path(f"/proc/{self.process.pid}")
        return _seconds(process) - _seconds(process / f"task/{guest}")

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()


def _seconds(task: Path) -> float:
    user, system = (task / "stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
