"""Keeps the host in its zone and aggregates.

nova can add a host to an aggregate only once the host has registered, and offers it to the scheduler in the same
breath. So a new host's first inventory is kept from Placement until it has joined everything.
"""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from aggregates import Memberships
from nova_errors import explain
from nova_settings import settings
from pod import NotReady, log

if TYPE_CHECKING:
    from nova_hooks import Nova

# follow_zone.py writes it.
ZONE = Path("/zone/name")
# Each pass lists all of the cloud's aggregates with their hosts.
AGAIN, SOON = 600, 30


class Keeper:
    def __init__(self, nova: "Nova") -> None:
        self.nova = nova
        self.is_needed = settings()["zoneLabel"] is not None or settings()["aggregates"] is not None
        unchecked = NotReady("nova-compute has yet to look at its zone and aggregates", "nova")
        self.problems = [unchecked] if self.is_needed else []
        self.is_offered = self.is_withheld = self.has_failed = False
        self.refusals: list[str] = []
        # For the doctor: what is not as the stack says, on a host that is ready all the same.
        self.report: list[str] = []
        # The zone at the last try, and its time.
        self.label: str | None = None
        self.tried = -math.inf

    def before_offer(self, offer: Callable[[], object]) -> None:
        """Calls `offer`, which gives Placement the host's inventory, unless it is too early."""
        is_new = self.is_needed and not self.is_offered and not self.nova.has_inventory()
        if is_new:
            problem = self._settle() or (NotReady("; ".join(self.refusals)) if self.refusals else None)
            # Joining changes the provider behind nova's cache.
            self.nova.forget_provider()
            self.is_withheld = problem is not None
            if problem:
                self.problems = [NotReady(f"this new host gets no servers yet: {problem}", fault=problem.fault)]
                return
        offer()
        self.is_offered = True
        if is_new:
            self.problems = []

    def follow(self) -> None:
        if self.is_offered:
            has_emptied = self.refusals and self.nova.is_empty()
            if self._is_due(SOON if self.problems or self.has_failed or has_emptied else AGAIN):
                failure = self._settle()
                # A refusal leaves the host ready, since guests run there. So does an API that is away after it has
                # answered once, or it would make the whole fleet unready.
                self.problems = [failure] if failure and self.problems else []
        elif self.is_withheld and self.nova.service and self._is_due(SOON):
            self.label, self.tried = _read_label(), time.monotonic()
            with suppress(Exception):  # the watch reports a failed update
                self.nova.update_resources()

    def _is_due(self, seconds: float) -> bool:
        return _read_label() != self.label or time.monotonic() - self.tried >= seconds

    def _settle(self) -> NotReady | None:
        """Returns what kept it from an answer."""
        self.label, self.tried, failure = _read_label(), time.monotonic(), None
        try:
            self.refusals = self._refusals()
        except Exception as error:
            cause = explain(error)
            failure = NotReady(f"its zone and aggregates cannot be checked: {cause}", fault=cause.fault)
        self.has_failed = failure is not None
        self.report = [str(failure)] if failure else self.refusals
        for line in self.report:
            log(line)
        return failure

    def _refusals(self) -> list[str]:
        key = settings()["zoneLabel"]
        if key and self.label is None:
            raise NotReady("the node's labels are not known yet; read the log of the container zone")
        refusals = Memberships(self.nova).settle(self.label, settings()["aggregates"])
        return [*([f"the node has no label {key}; set it to the zone"] if key and not self.label else []), *refusals]


def _read_label() -> str | None:
    return ZONE.read_text() if ZONE.exists() else None
