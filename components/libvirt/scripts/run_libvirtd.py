"""The libvirt container's main process. It runs libvirtd outside the pod's cgroups, and stays inside them itself:
systemd removes a cgroup that is empty, and the runtime can only probe and stop what is in it."""

import json
import math
import resource
import signal
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import cgroups
import console_filter
import guests
import handshake
import inherited
import migration_tls
import node
import node_check
import node_shutdown
import older_nodes
import predecessor
import qemu_user
import relay
import rom_sizes
import stopping
import userfaultfd
from ceph_secrets import CephSecrets, share_ceph_conf
from checks import LIBVIRT_UNFIT, Check, Recurring, set_problems
from identity import API, IDENTITIES
from libvirt_settings import settings
from pod import (
    SNAPSHOT,
    NotReady,
    hold_lock,
    raise_file_limit,
    run,
    set_status,
    start,
    wait_for,
    write_file,
)
from report import WARNINGS

# What probe.sh looks for.
STARTED, READY = Path("/run/libvirtd-started"), Path("/run/libvirtd-ready")
ROUND_SECONDS = 5
LOCKED_MEMORY = 64 * 2**20
# libvirt reloads its certificates from these paths only, whatever libvirtd.conf says.
LIBVIRT_PKI = {
    "CA/cacert.pem": "ca-cert.pem",
    "libvirt/servercert.pem": "server-cert.pem",
    "libvirt/clientcert.pem": "client-cert.pem",
    "libvirt/private/serverkey.pem": "server-key.pem",
    "libvirt/private/clientkey.pem": "client-key.pem",
}


def configure(address: str) -> None:
    qemu_user.add_account()
    write_file(Path("/etc/libvirt/qemu.conf"), (SNAPSHOT / "qemu.conf").read_text(), 0o600)
    listen = f'listen_addr = "{address}"\n'
    write_file(Path("/etc/libvirt/libvirtd.conf"), (SNAPSHOT / "libvirtd.conf").read_text() + listen)
    for name, target in LIBVIRT_PKI.items():
        link = Path("/etc/pki", name)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(API.directory / target)
    share_ceph_conf()


def has_certificates() -> None:
    for identity in IDENTITIES:
        if not identity.is_valid():
            message = f"there is no valid certificate in {identity.directory}; see the container `certificates`"
            raise NotReady(message, "certificate", identity.purpose)


def raise_limits() -> None:
    """What a distribution's service unit would give libvirtd, and through it each guest."""
    raise_file_limit()
    if 0 <= resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] < LOCKED_MEMORY:
        with suppress(ValueError):  # without CAP_SYS_RESOURCE
            resource.setrlimit(resource.RLIMIT_MEMLOCK, (LOCKED_MEMORY, LOCKED_MEMORY))


def answers() -> bool:
    with suppress(NotReady):
        return bool(run(*guests.VIRSH, "uri"))
    return False


def leave_warnings(secrets: CephSecrets, shutdown_unit: Check) -> None:
    """For the doctor: what is wrong, but keeps no guest from running."""
    warnings = {"doubtedKeys": secrets.doubts(), "shutdownUnit": [str(problem) for problem in shutdown_unit()]}
    with suppress(NotReady):  # the next round tries again
        write_file(WARNINGS, json.dumps(warnings))


def publish(problems: list[NotReady]) -> None:
    """Readiness is a file of its own, since a full disk would leave the status empty but lets a file be removed."""
    is_ready = set_problems(problems)
    if not is_ready:
        READY.unlink(missing_ok=True)
    for sign in [READY, STARTED] if is_ready else [STARTED]:
        if not sign.exists():
            with suppress(OSError):  # the next round tries again
                sign.touch()
    # A fault that the fleet may share counts only for a pod that has never been ready.
    if is_ready:
        LIBVIRT_UNFIT.unlink(missing_ok=True)
    elif LIBVIRT_UNFIT.exists() or any(problem.fault == "local" for problem in problems):
        mark_unfit()


def mark_unfit() -> None:
    with suppress(OSError):
        LIBVIRT_UNFIT.touch()


def supervise(libvirtd: subprocess.Popen[bytes], checks: list[Check], chores: list[Callable[[], None]]) -> None:
    """Returns when libvirtd has ended. `checks` are all that readiness asks for, besides a libvirtd that answers."""
    # In a thread, because a wait with a timeout polls twenty times a second.
    running = threading.Thread(target=libvirtd.wait, daemon=True)
    running.start()
    set_status("Waiting: libvirtd is starting", "waiting")
    mark_unfit()
    while running.is_alive() and not answers():
        predecessor.check_unconfined(libvirtd.pid)
        running.join(0.1)
    if running.is_alive():
        predecessor.check_unconfined(libvirtd.pid)
        if settings()["qemuIsolation"]:
            qemu_user.take_back_directories()
        node_check.remember_version()
        inherited.provide()
    while running.is_alive():
        publish([problem for check in checks for problem in check()])
        for chore in chores:
            chore()
        running.join(ROUND_SECONDS)


def main() -> None:
    node_check.check_image()
    hold_lock("libvirt")
    predecessor.end_leftover_libvirtd()
    wait_for(node_check.check_node)
    address = wait_for(node.migration_address)
    is_isolated = settings()["qemuIsolation"]
    needs_relay = is_isolated and wait_for(older_nodes.remaining, every=0.3) != []
    configure("127.0.0.1" if needs_relay else address)
    guests.prevent_autostart()
    rom_sizes.install()
    console_filter.install()
    safe_tls = Recurring(migration_tls.protect, every=math.inf)
    safe_tls()
    wait_for(has_certificates, every=0.3)
    secrets = CephSecrets()
    secrets.refresh(running=False)
    raise_limits()
    userfaultfd.publish(node_check.numbers(node_check.libvirt_version()))
    shutdown_unit = Recurring(node_shutdown.install, every=math.inf, retry=60)
    leave_warnings(secrets, shutdown_unit)
    node_shutdown.check_not_stopping()

    checks: list[Check] = [
        partial(secrets.refresh, running=True),
        Recurring(partial(handshake.completes, address), every=60),
        *([safe_tls] if settings()["migrationTls"] else []),
        *([Recurring(handshake.check_subjects, every=600)] if is_isolated else []),
        *([Recurring(console_filter.restore, every=60)] if settings()["consoleProxies"] else []),
    ]
    chores: list[Callable[[], None]] = [
        guests.trim_console_logs,
        partial(leave_warnings, secrets, shutdown_unit),
        *([qemu_user.share_vhost_directories] if is_isolated else []),
    ]
    if needs_relay:
        relay.serve_in_background(relay.listen(address))
    libvirtd = cgroups.start_outside_pod(predecessor.COMMAND, inherited.pass_on)
    try:
        supervise(libvirtd, checks, chores)
    finally:
        stopping.stop(libvirtd)
        # With no status, Kubernetes shows the end of the log, where libvirtd has said why it stopped.
        set_status("")
    if libvirtd.returncode < 0:
        raise SystemExit(f"libvirtd died: {signal.strsignal(-libvirtd.returncode)}")
    raise SystemExit(f"libvirtd ended with status {libvirtd.returncode}")


if __name__ == "__main__":
    start(main)
