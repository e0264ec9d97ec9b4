"""The nova-compute container's command in a pool with a zone or aggregates: prepare_nova.py and run_nova.py, and more.

nova can add a host to an aggregate only once the host has registered, and offers it to the scheduler in the same
breath. So a new host's first inventory is kept from Placement until it has joined everything.
"""

import json
import math
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import run_nova
from aggregates import Memberships
from nova_errors import explain
from nova_watch import admin_context, wrap
from pod import SNAPSHOT, NotReady, log, settings, start, write_file

# follow_zone.py writes it.
ZONE = Path("/zone/name")
# For the doctor: what is not as the stack says, on a host that is ready all the same.
REFUSALS = Path("/run/nova/aggregates.json")
# Each pass lists all of the cloud's aggregates with their hosts.
AGAIN, SOON = 600, 30


class Keeper:
    def __init__(self) -> None:
        self.watch: Any = None
        # nova's ResourceTracker and ComputeNode, once the host is offered to the scheduler.
        self.offered: tuple[Any, Any] | None = None
        self.problems = [NotReady("nova-compute has yet to look at its zone and aggregates", "nova")]
        self.is_held = self.has_failed = False
        self.refusals: list[str] = []
        # The zone at the last try, and its time.
        self.label: str | None = None
        self.tried = -math.inf

    def attach(self) -> None:
        wrap("nova_watch", "NovaWatch", "_attach_to_the_rest", self._attach_to_nova)
        wrap("nova_watch", "NovaWatch", "problems", lambda proceed, _watch: proceed() or self.problems)

    def _attach_to_nova(self, proceed: Callable[[], Any], watch: Any) -> None:
        proceed()
        self.watch = watch
        wrap("nova.compute.resource_tracker", "ResourceTracker", "_update_to_placement", self.before_offer)
        run_nova.repeat(self.follow, every=2)

    def before_offer(self, proceed: Callable[[], Any], tracker: Any, context: Any, node: Any, *_args: Any) -> None:
        if self.offered:
            proceed()
            return
        placement = tracker.reportclient
        tree = placement.get_provider_tree_and_ensure_root(context, node.uuid, name=node.hypervisor_hostname)
        is_new = not tree.data(node.uuid).inventory
        if is_new:
            problem = self._settle(tracker, node) or (NotReady("; ".join(self.refusals)) if self.refusals else None)
            # Joining changes the provider behind nova's cache.
            placement.clear_provider_cache()
            self.is_held = problem is not None
            if problem:
                self.problems = [NotReady(f"this new host gets no servers yet: {problem}", fault=problem.fault)]
                return
        proceed()
        self.offered = tracker, node
        if is_new:
            self.problems = []

    def follow(self) -> None:
        if self.offered:
            tracker, node = self.offered
            has_emptied = self.refusals and not tracker.tracked_instances
            if self._is_due(SOON if self.problems or self.has_failed or has_emptied else AGAIN):
                failure = self._settle(tracker, node)
                # A refusal leaves the host ready, since guests run there. So does an API that is away after it has
                # answered once, or it would make the whole fleet unready.
                self.problems = [failure] if failure and self.problems else []
        elif self.is_held and self.watch.service and self._is_due(SOON):
            self.label, self.tried = _read_label(), time.monotonic()
            with suppress(Exception):  # the watch reports a failed update
                self.watch.service.manager.update_available_resource(admin_context())

    def _is_due(self, seconds: float) -> bool:
        return _read_label() != self.label or time.monotonic() - self.tried >= seconds

    def _settle(self, tracker: Any, node: Any) -> NotReady | None:
        """Returns what kept it from an answer."""
        self.label, self.tried, failure = _read_label(), time.monotonic(), None
        try:
            self.refusals = self._refusals(tracker, node)
        except Exception as error:
            cause = error if isinstance(error, NotReady) else explain(error)
            failure = NotReady(f"its zone and aggregates cannot be checked: {cause}", fault=cause.fault)
        self.has_failed = failure is not None
        report = [str(failure)] if failure else self.refusals
        for line in report:
            log(line)
        write_file(REFUSALS, json.dumps(report))
        return failure

    def _refusals(self, tracker: Any, node: Any) -> list[str]:
        key = settings().get("zoneLabel")
        if key and self.label is None:
            raise NotReady("the node's labels are not known yet; read the log of the container zone")
        memberships = Memberships(tracker.reportclient, node.host, node.uuid)
        refusals = memberships.settle(self.label, settings().get("aggregates"))
        return [*([f"the node has no label {key}; set it to the zone"] if key and not self.label else []), *refusals]


def _read_label() -> str | None:
    return ZONE.read_text() if ZONE.exists() else None


def prepare() -> None:
    """prepare_nova.py ends by becoming run_nova.py. Here it becomes this script again."""
    # Not at the top: nova must be the first to import ssl, which it patches.
    import prepare_nova

    execv, plain = os.execv, str(SNAPSHOT / "run_nova.py")

    def become_this(python: Any, words: Any) -> Any:
        execv(python, [__file__ if word == plain else word for word in words])

    os.execv = become_this
    prepare_nova.main()


if __name__ == "__main__":
    if "--config-file" in sys.argv:
        Keeper().attach()
        run_nova.main()
    else:
        start(prepare)
