"""Holds a pod back until the network agent on its node and the Services that it needs are ready."""

import os
import sys
import time
from functools import partial
from typing import Any

import kube
from pod import NotReady, log, settings, start, wait_for

# Listing a large fleet's agents is costly, and one that has just started deserves some time.
OUTAGE_SECONDS = 30


def _agents(selector: str, namespace: str, **filters: str) -> list[Any]:
    # resourceVersion=0 lets the API server answer from its cache, which is indexed by node.
    answer = kube.call(
        "GET", "api/v1", "pods", namespace=namespace, labelSelector=selector, resourceVersion="0", **filters
    )
    return list(answer["items"])


def _any_ready(pods: list[Any]) -> bool:
    return any(kube.conditions(pod).get("Ready", {}).get("status") == "True" for pod in pods)


def agent_is_ready(selector: str, namespace: str = "") -> None:
    node = os.environ["NODE_NAME"]
    pods = _agents(selector, namespace, fieldSelector=f"spec.nodeName={node}")
    # The doctor shows only what is in the stack's namespace.
    where = f"in namespace {namespace} on node {node}" if namespace else f"on node {node}"
    if not pods:
        raise NotReady(
            f"no network agent ({selector}) runs {where}; label the node for it, "
            "or correct network.backend or network.agent",
            None if namespace else "selector",
            selector,
        )
    if not _any_ready(pods):
        name = pods[0]["metadata"]["name"]
        raise NotReady(
            f"the network agent {name} {where} is not ready; read its log", None if namespace else "pod", name
        )


class AgentOrOutage:
    """Also passes while no node's agent is ready. They may all be waiting for an address that this pod is to hold."""

    def __init__(self) -> None:
        self.due = time.monotonic() + OUTAGE_SECONDS

    def __call__(self, selector: str, namespace: str = "") -> None:
        try:
            agent_is_ready(selector, namespace)
        except NotReady:
            if time.monotonic() < self.due:
                raise
            self.due = time.monotonic() + OUTAGE_SECONDS
            agents = _agents(selector, namespace)
            if not agents or _any_ready(agents):
                raise
            log("No node's network agent is ready, so this pod starts without its own")


def service_is_ready(name: str) -> None:
    slices = kube.call(
        "GET",
        "apis/discovery.k8s.io/v1",
        "endpointslices",
        labelSelector=f"kubernetes.io/service-name={name}",
        resourceVersion="0",
    )["items"]
    if not slices:
        raise NotReady(
            f"Service {name} does not exist or has no endpoints; deploy it, or correct controlPlane.services",
            "service",
            name,
        )
    endpoints = [endpoint for item in slices for endpoint in item.get("endpoints") or []]
    if not any(endpoint.get("conditions", {}).get("ready", True) for endpoint in endpoints):
        raise NotReady(f"Service {name} has no ready endpoint; look at its pods", "service", name)


def main() -> None:
    gate = settings()["gate"]
    if "agent" in gate:
        check = AgentOrOutage() if "--unless-outage" in sys.argv else agent_is_ready
        wait_for(partial(check, gate["agent"], gate.get("agentNamespace", "")), every=2)
    for name in gate["services"]:
        wait_for(partial(service_is_ready, name), every=2)
    log("Everything that this pod waits for is ready")


if __name__ == "__main__":
    start(main)
