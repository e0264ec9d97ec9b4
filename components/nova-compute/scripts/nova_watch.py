"""Follows nova's start, heartbeats, libvirt connection and resource updates, from inside its process.

nova only logs a failure of these, and tries again a minute later. tests/engine/parsers-nova.test.ts holds what is
wrapped here against every supported release.
"""

import importlib
import math
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import node_needs
from checks import unconfirmed
from nova_errors import explain, lost_libvirt
from pod import NotReady

NEVER = -math.inf
LONGEST_PAUSE = 60
LONGEST_UPDATE = 600
# How long nova may take to find nova-conductor before that is blamed.
PATIENCE = 30


def wrap(module: str, owner: str, name: str, wrapper: Callable[..., Any]) -> None:
    """`wrapper` gets a function that calls nova's method, and then that method's own arguments."""
    target = getattr(importlib.import_module(module), owner)
    method = getattr(target, name)
    setattr(target, name, lambda *args, **kwargs: wrapper(partial(method, *args, **kwargs), *args, **kwargs))


def admin_context() -> Any:
    return importlib.import_module("nova.context").get_admin_context()


class NovaWatch:
    """All times are those of time.monotonic()."""

    def __init__(self) -> None:
        # Since when nova waits for nova-conductor, and since when it runs.
        self.calling = self.started = math.inf
        self.start_failure: NotReady | None = None
        # nova's Service, once it has started.
        self.service: Any = None
        self.reported = NEVER
        self.is_connected = False
        # When nova last finished enabling the host for a new connection.
        self.enabled = math.inf
        self.is_left_disabled = False
        self.update_began = self.last_update_began = self.retry = NEVER
        self.update_failure: NotReady | None = None
        self.failed_updates = 0

    def attach(self) -> None:
        wrap("nova.service", "Service", "__init__", self._create)
        wrap("nova.service", "Service", "start", self._start)

    def _attach_to_the_rest(self) -> None:
        """Not before nova has read its configuration, on which the import of these modules may depend."""
        wrap("nova.servicegroup.drivers.db", "DbDriver", "_report_state", self._heartbeat)
        wrap("nova.virt.libvirt.driver", "LibvirtDriver", "_handle_conn_event", self._connection_event)
        wrap("nova.compute.resource_tracker", "ResourceTracker", "update_available_resource", self._update)

    def problems(self) -> list[NotReady]:
        if self.start_failure:
            return [self.start_failure]
        now = time.monotonic()
        if now - self.calling > PATIENCE:
            return [_unheard("has not reached the control plane")]
        if not self.service:
            return [NotReady("nova-compute is starting", "nova")]
        return [problem for problem in (self._heartbeat_problem(now), self._hypervisor_problem(now)) if problem]

    def mend(self) -> None:
        """Does now what nova would do in its next periodic task: connect to libvirt, and update Placement."""
        if not self.service:
            return
        manager = self.service.manager
        if not self.is_connected:
            with suppress(Exception):  # libvirtd is still away
                # First, because nova logs a traceback and sends a notification for each failure of its own.
                node_needs.libvirt_listens()
                manager.driver.get_available_nodes()
                self.is_connected = True
            return
        began = time.monotonic()
        try:
            if self.is_left_disabled:
                self.is_left_disabled = False
                manager.driver._handle_conn_event(True, None)
            elif self.last_update_began < self.enabled < began or (self.update_failure and began >= self.retry):
                manager.update_available_resource(admin_context())
                if self.last_update_began < began:
                    raise RuntimeError("nova skipped the update")
        except Exception as error:
            self._record_update(began, explain(error))

    def _create(self, proceed: Callable[[], Any], *_args: Any, **_kwargs: Any) -> None:
        self._attach_to_the_rest()
        self.calling = time.monotonic()
        proceed()
        self.calling = math.inf

    def _start(self, proceed: Callable[[], Any], service: Any) -> None:
        try:
            proceed()
        except Exception as error:
            self.start_failure = explain(error)
            raise
        self.service, self.started = service, time.monotonic()

    def _heartbeat(self, proceed: Callable[[], Any], _driver: Any, service: Any) -> None:
        began = time.monotonic()
        proceed()
        # With no default: a nova that renames this must not pass for connected.
        if service.model_disconnected:
            return
        self.reported = time.monotonic()
        # nova tries just once to take back its own disabling, which fails if RabbitMQ is away at that moment.
        record = service.service_ref
        is_automatic = record.disabled and (record.disabled_reason or "").startswith("AUTO: ")
        self.is_left_disabled = is_automatic and self.enabled < began

    def _connection_event(self, proceed: Callable[[], Any], _driver: Any, enabled: bool, reason: Any) -> None:
        self.is_connected, self.enabled, self.is_left_disabled = enabled, math.inf, False
        try:
            proceed()
        finally:
            if enabled:
                self.enabled = time.monotonic()

    def _update(self, proceed: Callable[[], Any], *_args: Any, **_kwargs: Any) -> None:
        began = self.update_began = time.monotonic()
        try:
            proceed()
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

    def _heartbeat_problem(self, now: float) -> NotReady | None:
        limit = 3 * self.service.report_interval
        if now - self.reported <= limit:
            return None
        if self.reported == NEVER and now - self.started <= PATIENCE:
            return NotReady("nova-compute has yet to send its first heartbeat", "nova")
        return _unheard(f"has had no heartbeat recorded for {limit} s")

    def _hypervisor_problem(self, now: float) -> NotReady | None:
        if not self.is_connected:
            return lost_libvirt()
        if failure := self.update_failure:
            explained = NotReady(f"nova's resource update failed: {failure}", fault=failure.fault)
            return failure if failure.awaited else explained
        if self.last_update_began < self.enabled:
            return NotReady("nova-compute has yet to tell Placement that it is connected to libvirt", "nova")
        if self.last_update_began < self.update_began < now - LONGEST_UPDATE:
            return NotReady(f"nova's resource update has not ended in {LONGEST_UPDATE} s; read its log")
        return None


def _unheard(what: str) -> NotReady:
    return NotReady(f"nova-compute {what}; check RabbitMQ and nova-conductor", fault="remote")
