"""What does each choice of TLS cost a live migration, and does the guest survive a long one?

Run as root. SOURCE and DESTINATION are libvirt images, unpacked, and are not changed. The source is left as the image
has it, like a guest that an earlier release started.
"""

import argparse
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from qemu import Qemu

HERE = Path(__file__).resolve().parent
SCRIPTS = [HERE.parents[1] / folder for folder in ("lib/workload/scripts", "components/libvirt/scripts")]
URI = "tcp:127.0.0.1:4444"
GIB = 2**30
# The first pass also pays for the destination's page faults.
WARM_UP = GIB // 2


def without(*ciphers: str) -> str:
    return "".join(f"tls-disabled-cipher = {cipher}\n" for cipher in ciphers)


AES_256 = ("AES-256-GCM", "AES-256-CCM", "AES-256-CBC")
# The destination's GnuTLS overrides. Those of "pod" come from the pod's own script.
CHOICES = {
    "default": "",
    "pod": "",
    "aes-128": "disabled-version = tls1.3\n" + without(*AES_256, "CHACHA20-POLY1305"),
    "chacha20": without(*AES_256, "AES-128-GCM", "AES-128-CCM"),
    "none": "",
}
SUITES = {
    0x1302: "TLS 1.3, AES-256-GCM",
    0x1303: "TLS 1.3, ChaCha20",
    0xC02B: "TLS 1.2, AES-128-GCM",
    0xC02C: "TLS 1.2, AES-256-GCM",
}


class Result(NamedTuple):
    suite: str
    gib_sent: float
    gib_a_second: float
    seconds_a_gib: float


def make_guest_and_certificates(folder: Path) -> None:
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    script = f"""
        as -o guest.o "$0" && ld -Ttext 0x7c00 --oformat binary -o disk guest.o && truncate --size 1M disk
        {new} -subj /CN=ca -keyout ca-key.pem -out ca-cert.pem
        for role in server client; do
          {new} -CA ca-cert.pem -CAkey ca-key.pem -subj /CN=node -keyout $role-key.pem -out $role-cert.pem \
            -addext basicConstraints=critical,CA:FALSE -addext subjectAltName=IP:127.0.0.1
        done"""
    folder.mkdir()
    subprocess.run(["bash", "-ec", script, HERE / "busy-guest.S"], cwd=folder, check=True, capture_output=True)


def container(image: Path, work: Path) -> Path:
    folder = Path(tempfile.mkdtemp(dir=work))
    root, upper, scratch = (folder / name for name in ("root", "upper", "scratch"))
    for directory in (root, upper, scratch):
        directory.mkdir()
    layers = f"lowerdir={image},upperdir={upper},workdir={scratch}"
    subprocess.run(["mount", "-t", "overlay", "-o", layers, "overlay", root], check=True)
    shutil.copytree(work / "bench", root / "bench")
    return root


def configure(root: Path, choice: str) -> None:
    if choice == "pod":
        for folder in SCRIPTS:
            shutil.copytree(folder, root / "pod", dirs_exist_ok=True)
        script = "import migration_tls; migration_tls.configure()"
        subprocess.run(["chroot", root, "env", "PYTHONPATH=/pod", "python3", "-c", script], check=True)
    elif CHOICES[choice]:
        (root / "etc/gnutls").mkdir(exist_ok=True)
        (root / "etc/gnutls/config").write_text(f"[overrides]\n{CHOICES[choice]}")


def suite_on(wire: socket.socket) -> str:
    """From the ServerHello, which follows the headers of Ethernet, IP and TCP."""
    while True:
        segment = wire.recv(2048)[34:]
        record = segment[4 * (segment[12] >> 4) :]
        if record[:2] == b"\x16\x03" and record[5] == 2:
            suite = int.from_bytes(record[44 + record[43] :][:2], "big")
            return SUITES.get(suite, hex(suite))


def send(source: Qemu, amount: float) -> int:
    """Waits until the source has sent that many bytes, and returns how many it has."""
    while True:
        state = source.ask("query-migrate")
        if state["status"] in ("completed", "failed"):
            raise SystemExit(f"The migration {state['status']} too early. {state.get('error-desc', '')}")
        sent: int = state.get("ram", {}).get("transferred", 0)
        if sent >= amount:
            return sent
        time.sleep(0.1)


def switch_over(source: Qemu, destination: Qemu) -> None:
    source.ask("migrate-set-parameters", downtime_limit=60_000)
    while (state := source.ask("query-migrate"))["status"] != "completed":
        if state["status"] == "failed":
            raise SystemExit(f"The migration failed. {state.get('error-desc', '')}")
        time.sleep(0.1)
    if not destination.ask("query-status")["running"]:
        raise SystemExit("The guest does not run at its destination.")


def migrate(source_root: Path, destination_root: Path, encrypted: bool, gib: float) -> Result:
    source = Qemu(source_root, "client" if encrypted else None)
    destination = Qemu(destination_root, "server" if encrypted else None, "-incoming", "defer")

    def clocks() -> tuple[float, float]:
        return time.monotonic(), source.processor_seconds() + destination.processor_seconds()

    # Until the guest has touched its memory, a migration would converge at once.
    while "0x01" not in source.ask("human-monitor-command", command_line="xp /1xb 0x1efff000").split()[-1]:
        time.sleep(0.1)
    destination.ask("migrate-incoming", uri=URI)
    with socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(0x0800)) as wire:
        wire.settimeout(60)
        source.ask("migrate", uri=URI)
        suite = suite_on(wire) if encrypted else "no TLS"
    first, before = send(source, WARM_UP), clocks()
    last, after = send(source, first + gib * GIB), clocks()
    switch_over(source, destination)
    source.stop()
    destination.stop()
    measured = (last - first) / GIB
    return Result(suite, last / GIB, measured / (after[0] - before[0]), (after[1] - before[1]) / measured)


def compare(options: argparse.Namespace, work: Path) -> None:
    make_guest_and_certificates(work / "bench")
    source = container(options.source, work)
    destinations = {choice: container(options.destination, work) for choice in options.only or CHOICES}
    results: dict[str, list[Result]] = {choice: [] for choice in destinations}
    for choice, root in destinations.items():
        configure(root, choice)
    for _ in range(options.runs):
        for choice, root in destinations.items():
            results[choice].append(migrate(source, root, choice != "none", options.gib))

    speeds = {choice: median(run.gib_a_second for run in runs) for choice, runs in results.items()}
    costs = {choice: median(run.seconds_a_gib for run in runs) for choice, runs in results.items()}
    baseline = next(iter(results))
    for choice, runs in results.items():
        print(
            f"{choice:9}{runs[0].suite:21} completed after {runs[0].gib_sent:.1f} GiB:"
            f" {speeds[choice]:.2f} GiB/s ({speeds[choice] / speeds[baseline]:.2f} of {baseline}),"
            f" {costs[choice]:.2f} processor s/GiB ({costs[choice] / costs[baseline]:.2f})"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("destination", type=Path)
    parser.add_argument("--gib", type=float, default=2, help="how much to send before the switchover")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=CHOICES, action="append")
    options = parser.parse_args()
    if os.getpid() != 1:  # so that no mount, port or QEMU outlives this, or meets the machine's
        isolated = ["unshare", "--mount", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
        os.execvp("unshare", [*isolated, sys.executable, "-B", *sys.argv])
    work = Path("/mnt")
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", work], check=True)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    compare(options, work)


if __name__ == "__main__":
    main()
