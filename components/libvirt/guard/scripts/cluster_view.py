"""The agent's Node, its guard pod and their budget, as the API server last told of them."""

import threading
import time
from collections.abc import Callable
from typing import Any

import kube
import kube_watch
from guard_settings import guard_name, node_name, settings
from pod import NotReady

WATCH_SECONDS = 600
RETRY_SECONDS = 5


class ClusterView:
    def __init__(self) -> None:
        self.node: Any = None
        # None while there is none.
        self.guard: Any = None
        self.has_budget = False
        self.changed = threading.Event()
        # By what is followed: why it is not known.
        self._faults: dict[str, NotReady | None] = {}

    @property
    def fault(self) -> NotReady | None:
        return next(filter(None, list(self._faults.values())), None)

    def start(self) -> None:
        for what, follow in (("node", self._node), ("guard", self._guard), ("budget", self._budget)):
            self._faults[what] = NotReady("the Kubernetes API has not answered yet")
            threading.Thread(target=self._keep, args=[what, follow], daemon=True).start()

    def _keep(self, what: str, follow: Callable[[], None]) -> None:
        while True:
            try:
                follow()
                time.sleep(1)
            except Exception as error:  # a thread that ended would leave an old view to pass for fresh
                self._faults[what] = NotReady(str(error), fault="remote")
                time.sleep(RETRY_SECONDS)

    def _heard(self, what: str) -> None:
        self._faults[what] = None
        self.changed.set()

    def _node(self) -> None:
        # resourceVersion=0 lets the API server begin from its cache, with the Node as it is.
        query = {"fieldSelector": f"metadata.name={node_name()}", "resourceVersion": "0"}
        for event in kube_watch.events("/api/v1/nodes", "this node", WATCH_SECONDS, **query):
            self.node = event["object"]
            self._heard("node")

    def _guard(self) -> None:
        # The API server's cache is indexed by node.
        selector = f"spec.nodeName={node_name()},metadata.name={guard_name()}"
        found = kube.call("GET", "api/v1", "pods", fieldSelector=selector, resourceVersion="0")
        self.guard = next(iter(found["items"]), None)
        self._heard("guard")
        path = f"/api/v1/namespaces/{settings()['namespace']}/pods"
        query = {"fieldSelector": selector, "resourceVersion": found["metadata"]["resourceVersion"]}
        for event in kube_watch.events(path, "the guard pod", WATCH_SECONDS, **query):
            self.guard = None if event["type"] == "DELETED" else event["object"]
            self._heard("guard")

    def _budget(self) -> None:
        """Not watched, since its status changes with every node's pod."""
        found = kube.call("GET", "apis/policy/v1", "poddisruptionbudgets", resourceVersion="0")["items"]
        self.has_budget = any(not budget.get("status", {}).get("disruptionsAllowed") for budget in found)
        self._heard("budget")
        time.sleep(WATCH_SECONDS if self.has_budget else RETRY_SECONDS)
