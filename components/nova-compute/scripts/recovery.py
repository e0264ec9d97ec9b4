"""Postpones what nova does at its start to servers that have a task.

nova takes each such task for one that its last stop has interrupted, and fails or resets it. But the API gives a server
its task before it sends the request, and that request may be waiting in RabbitMQ. So it gets its chance first.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nova_errors import explain
from pod import log
from quiesce import Quiescer, Task

if TYPE_CHECKING:
    from nova_hooks import Nova

# Long enough also for a request that first has to pass another node that restarts.
WAIT_SECONDS = 120


@dataclass
class Postponed:
    state: object
    recover: Callable[[], object]


class Recovery:
    def __init__(self, nova: "Nova", quiescer: Quiescer) -> None:
        self.nova, self.quiescer = nova, quiescer
        self._postponed: dict[str, Postponed] = {}
        self._open_since = time.monotonic()

    def postpone(self, server: str, state: object, recover: Callable[[], object]) -> None:
        self._postponed[server] = Postponed(state, recover)

    def follow(self) -> None:
        """Forgets each server that has moved on, and in the end leaves the rest to nova."""
        if not self.nova.service or self.quiescer.delays_requests:
            self._open_since = time.monotonic()
            return
        for server, postponed in list(self._postponed.items()):
            try:
                if self.nova.state_of(server) != postponed.state:
                    del self._postponed[server]
                elif time.monotonic() - self._open_since > WAIT_SECONDS and not self.quiescer.works_on(server):
                    log(f"No request has come for the task of server {server}, so it was interrupted")
                    del self._postponed[server]
                    with self.quiescer.working(Task(server, "recovery")):
                        postponed.recover()
            except Exception as error:
                log(f"Server {server} cannot be recovered: {explain(error)}")
