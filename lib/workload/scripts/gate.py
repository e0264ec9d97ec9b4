"""Holds a pod back until the network agent on its node and the Services that it needs are ready."""

import os
from functools import partial

import kube
from pod import NotReady, log, settings, start, wait_for


def agent_is_ready(selector: str, namespace: str = "") -> None:
    node = os.environ["NODE_NAME"]
    # resourceVersion=0 lets the API server answer from its cache, which is indexed by node.
    pods = kube.call(
        "GET",
        "api/v1",
        "pods",
        namespace=namespace,
        labelSelector=selector,
        fieldSelector=f"spec.nodeName={node}",
        resourceVersion="0",
    )["items"]
    # The doctor shows only what is in the stack's namespace.
    where = f"in namespace {namespace} on node {node}" if namespace else f"on node {node}"
    if not pods:
        raise NotReady(
            f"no network agent ({selector}) runs {where}; label the node for it, "
            "or correct network.backend or network.agent",
            None if namespace else "selector",
            selector,
        )
    if not any(kube.conditions(pod).get("Ready", {}).get("status") == "True" for pod in pods):
        name = pods[0]["metadata"]["name"]
        raise NotReady(
            f"the network agent {name} {where} is not ready; read its log", None if namespace else "pod", name
        )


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
        wait_for(partial(agent_is_ready, gate["agent"], gate.get("agentNamespace", "")), every=2)
    for name in gate["services"]:
        wait_for(partial(service_is_ready, name), every=2)
    log("Everything that this pod waits for is ready")


if __name__ == "__main__":
    start(main)
