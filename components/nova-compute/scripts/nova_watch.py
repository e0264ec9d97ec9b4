"""Follows nova's start, heartbeats, libvirt connection and resource updates.

nova only logs a failure of these, and tries again a minute later.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import node_needs
from checks import unconfirmed
from nova_errors import explain, lost_libvirt
from pod import NotReady

if TYPE_CHECKING:
    from nova_hooks import Nova

NEVER = -math.inf
LONGEST_PAUSE = 60
LONGEST_UPDATE = 600
# How long nova may take to find nova-conductor before that is blamed.
PATIENCE = 30


class NovaWatch:
    """All times are those of time.monotonic()."""

    def __init__(self, nova: "Nova") -> None:
        self.nova = nova
        # Since when nova waits for nova-conductor, and since when it runs.
        self.calling = self.started = math.inf
        self.start_obstacle: NotReady | None = None
        self.start_failure: NotReady | None = None
        self.reported = NEVER
        self.is_connected = False
        # When nova last finished enabling the host for a new connection.
        self.enabled = math.inf
        self.is_left_disabled = False
        self.update_began = self.last_update_began = self.retry = NEVER
        self.update_failure: NotReady | None = None
        self.failed_updates = 0

    def problems(self) -> list[NotReady]:
        if self.start_failure:
            return [self.start_failure]
        now = time.monotonic()
        if now - self.calling > PATIENCE:
            return [_unheard("has not reached the control plane")]
        if not self.nova.service:
            return [self.start_obstacle or NotReady("nova-compute is starting", "nova")]
        return [problem for problem in (self._heartbeat_problem(), self._hypervisor_problem(now)) if problem]

    def unheard_seconds(self) -> float:
        """For how long the control plane has been out of reach, or 0."""
        silence = time.monotonic() - max(self.reported, self.started)
        return silence if silence > self._longest_silence() else 0

    @property
    def is_enabled(self) -> bool:
        """nova has libvirt, and has finished what it does for a new connection."""
        return self.enabled != math.inf

    def lacks_libvirt(self) -> bool:
        return not self.is_connected or self.last_update_began < self.enabled

    def mend(self) -> None:
        """Does now what nova would do in its next periodic task: connect to libvirt, and update Placement."""
        if not self.nova.service:
            return
        if not self.is_connected:
            with suppress(Exception):  # libvirtd is still away
                # First, because nova logs a traceback and sends a notification for each failure of its own.
                node_needs.libvirt_listens()
                self.nova.connect_to_libvirt()
                self.is_connected = True
            return
        began = time.monotonic()
        try:
            if self.is_left_disabled:
                self.is_left_disabled = False
                self.nova.enable_for_libvirt()
            elif self.last_update_began < self.enabled < began or (self.update_failure and began >= self.retry):
                self.nova.update_resources()
                if self.last_update_began < began:
                    raise RuntimeError("nova skipped the update")
        except Exception as error:
            self._record_update(began, explain(error))

    @contextmanager
    def calling_conductor(self) -> Iterator[None]:
        self.calling = time.monotonic()
        yield
        self.calling = math.inf

    @contextmanager
    def starting(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.start_failure = explain(error)
            raise
        self.started = time.monotonic()

    def heartbeat_arrived(self, began: float, is_disabled_by_nova: bool) -> None:
        self.reported = time.monotonic()
        # nova tries just once to take back its own disabling, which fails if RabbitMQ is away at that moment.
        self.is_left_disabled = is_disabled_by_nova and self.enabled < began

    @contextmanager
    def connection_changing(self, is_connected: bool) -> Iterator[None]:
        self.is_connected, self.enabled, self.is_left_disabled = is_connected, math.inf, False
        try:
            yield
        finally:
            if is_connected:
                self.enabled = time.monotonic()

    @contextmanager
    def updating(self) -> Iterator[None]:
        began = self.update_began = time.monotonic()
        try:
            yield
        except Exception as error:
            self._record_update(began, explain(error))
            raise
        self._record_update(began, None)

    def _record_update(self, began: float, failure: NotReady | None) -> None:
        self.last_update_began = max(began, self.last_update_began)
        self.failed_updates = self.failed_updates + 1 if failure else 0
        self.retry = time.monotonic() + min(2**self.failed_updates, LONGEST_PAUSE)
        previous = self.update_failure
        is_first = not previous or previous.awaited or previous.fault == "remote"
        self.update_failure = unconfirmed(failure) if failure and is_first else failure

    def _longest_silence(self) -> int:
        return PATIENCE if self.reported == NEVER else 3 * self.nova.report_interval

    def _heartbeat_problem(self) -> NotReady | None:
        if self.unheard_seconds():
            return _unheard(f"has had no heartbeat recorded for {self._longest_silence()} s")
        return NotReady("nova-compute has yet to send its first heartbeat", "nova") if self.reported == NEVER else None

    def _hypervisor_problem(self, now: float) -> NotReady | None:
        if not self.is_connected:
            return lost_libvirt()
        if failure := self.update_failure:
            explained = NotReady(f"nova's resource update failed: {failure}", fault=failure.fault)
            return failure if failure.awaited else explained
        if self.last_update_began < self.enabled:
            return NotReady("nova-compute has yet to tell Placement that it is connected to libvirt", "nova")
        if self.last_update_began < self.update_began < now - LONGEST_UPDATE:
            return NotReady(f"nova's resource update has not ended in {LONGEST_UPDATE} s; read its log", fault="remote")
        return None


def _unheard(what: str) -> NotReady:
    return NotReady(f"nova-compute {what}; check RabbitMQ and nova-conductor", fault="remote")
