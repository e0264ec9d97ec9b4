"""What every script in a pod needs: its settings, and waits that say what they wait for."""

import fcntl
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Literal, NoReturn, TypedDict, TypeVar, cast

T = TypeVar("T")
State = Literal["waiting", "cannot-start", "unready"]
Awaited = Literal["selector", "pod", "service", "interface", "certificate", "libvirt", "nova", "evacuation"]
# A local fault lasts until the node or its settings change, and stops a rollout. A remote one is another service's.
Fault = Literal["local", "remote"] | None

SNAPSHOT = Path(__file__).parent
# What is wrong right now: a sentence, which probes print, then a line of JSON for computectl. Kubernetes keeps both
# if the container ends.
STATUS = Path("/termination-log")
# On the node and gone at a reboot, as a lock should be.
LOCKS = Path("/run/libvirt/openstack-compute")


class NotReady(Exception):
    """Something that the pod needs is missing or wrong. The message says what, and how to mend it."""

    def __init__(self, message: str, kind: Awaited | None = None, name: str = "", fault: Fault = None) -> None:
        """With `kind` and `name`, the doctor can show the thing that is missing."""
        super().__init__(message)
        self.awaited = {"kind": kind, "name": name} if kind else None
        self.fault = fault


class _Agent(TypedDict, total=False):
    agent: str
    agentNamespace: str
    isOpenVswitchAgent: bool


class Gate(_Agent):
    services: list[str]


class AddressSource(TypedDict, total=False):
    interface: str
    cidr: str


class Network(TypedDict, total=False):
    address: AddressSource
    migration: AddressSource


class GateSettings(TypedDict):
    """All that a pod has whose only Python is the gate."""

    namespace: str
    waitSeconds: int
    gate: Gate


class PodSettings(GateSettings):
    """What the shared scripts read from settings.json. pod-settings.ts has the same type."""

    hostName: Literal["fqdn", "short"]
    network: Network


@cache
def settings() -> PodSettings:
    return cast(PodSettings, json.loads((SNAPSHOT / "settings.json").read_text()))


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def set_status(problem: str, state: State = "unready", awaited: object = None, fault: Fault = None) -> None:
    """Records the current problem, or with "" that there is none. Only a new problem is logged."""
    sentence = " ".join(problem.split())
    data = {"state": state, "awaited": awaited, **({"fault": fault} if fault else {})}
    # The kubelet keeps only the last 4 KiB of a message.
    status = f"{sentence[:2000]}\n{json.dumps(data)}" if problem else ""
    if status != STATUS.read_text(errors="replace"):
        if problem:
            log(sentence)
        with suppress(OSError):  # a full disk must not end a daemon that works
            STATUS.write_text(status)


def current_problem() -> str:
    return STATUS.read_text(errors="replace").partition("\n")[0]


def fail(reason: str, state: State = "cannot-start", awaited: object = None, fault: Fault = None) -> NoReturn:
    set_status(reason, state, awaited, fault)
    sys.exit(1)


def wait_for(check: Callable[[], T], every: float = 1, is_near: Callable[[], bool] = lambda: False) -> T:
    """Calls `check` until it stops raising NotReady. At the deadline the container ends, and Kubernetes retries it.

    The deadline is put off while the end `is_near`, for a check that would have to begin again in the next container.
    """
    seconds = settings()["waitSeconds"]
    deadline = time.monotonic() + seconds
    while True:
        try:
            result = check()
        except NotReady as reason:
            if time.monotonic() >= deadline and not is_near():
                fail(f"Gave up after {seconds} s: {reason}", "waiting", reason.awaited)
            set_status(f"Waiting: {reason}", "waiting", reason.awaited)
            time.sleep(every)
        else:
            set_status("")
            return result


class Silent(NotReady):
    """A program has not answered in time."""


def run(*command: str, stdin: bytes = b"", seconds: float = 10) -> str:
    """Runs a program and returns its output. A secret goes in `stdin`, never in `command`."""
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        raise Silent(f"{command[0]} did not answer within {seconds} s") from None
    if done.returncode != 0:
        raise NotReady(f"{command[0]} failed: {' '.join(done.stderr.decode(errors='replace').split())}")
    return done.stdout.decode(errors="replace")


def require_programs(image: str, programs: list[str]) -> None:
    missing = [program for program in programs if not shutil.which(program)]
    if missing:
        raise NotReady(f"this image lacks {', '.join(missing)}; set images.{image} to one that has it")


def read_credential(path: Path, setting: str, origin: str) -> str:
    value = path.read_text().rstrip("\r\n") if path.exists() else ""
    if not value:
        raise NotReady(f"{setting} is missing or empty; it should come from {origin}")
    return value


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a full or failing disk into a problem to wait out."""
    try:
        yield
    except OSError as error:
        raise NotReady(f"{path} cannot be written: {error.strerror}; look at the node's disk") from None


def write_file(path: Path, text: str, mode: int = 0o644) -> None:
    """Leaves the old text or the new, whatever happens. A file that is right already needs no room on the disk."""
    with suppress(OSError):
        if path.read_bytes() == text.encode() and path.stat().st_mode & 0o777 == mode:
            return
    fresh = path.with_name(f".{path.name}.new")
    with writing(path):
        try:
            fresh.touch(mode)
            fresh.chmod(mode)
            fresh.write_bytes(text.encode())
            flush(fresh)
            fresh.replace(path)
        finally:
            fresh.unlink(missing_ok=True)
        flush(path.parent)


def flush(*paths: Path) -> None:
    """Waits until these files or directories would outlast a power cut."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def read_record(path: Path) -> str:
    """What `write_file` left, or "" for a file that is missing or that a crash has emptied or filled with zeros."""
    try:
        return path.read_text(errors="replace").strip("\0 \n")
    except FileNotFoundError:
        return ""


def hold_lock(daemon: str) -> int:
    """Takes the node's lock for a daemon until this process ends, so that two pods never run it side by side."""
    LOCKS.mkdir(mode=0o700, exist_ok=True)
    descriptor = os.open(LOCKS / f"{daemon}.lock", os.O_CREAT | os.O_RDWR, 0o600)

    def take() -> None:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise NotReady(f"another pod still runs {daemon} on this node") from None

    wait_for(take, every=0.2)
    return descriptor


def raise_file_limit() -> None:
    """containerd 2 starts a container with 1024 open files, and a Ceph client wants one for each OSD."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 524288), most))


def start(main: Callable[[], object]) -> None:
    # As a container's first process, a script would otherwise ignore SIGTERM for the whole grace period.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        main()
    except NotReady as reason:
        fail(f"Cannot start: {reason}")
    except Exception:
        # With no status, Kubernetes shows the end of the log.
        set_status("")
        raise
