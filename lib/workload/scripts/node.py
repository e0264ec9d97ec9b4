"""The node's name and addresses. nova and the certificates both get them here, so they cannot disagree."""

import ipaddress
import json
import os
import socket
from typing import Any, Literal

from pod import AddressSource, NotReady, run, settings

LONGEST_COMMON_NAME = 64


def host_name() -> str:
    name = socket.gethostname()
    if settings()["hostName"] == "fqdn":
        try:
            name = socket.getaddrinfo(name, None, flags=socket.AI_CANONNAME)[0][3]
        except socket.gaierror:
            raise NotReady(
                f"the host name {name} does not resolve; add it to the node's /etc/hosts or to DNS"
            ) from None
    if len(name) > LONGEST_COMMON_NAME:
        raise NotReady(
            f"the host name {name} is longer than the {LONGEST_COMMON_NAME} characters that a certificate holds; "
            "shorten it, or set nodes.hostName to short"
        )
    return name


def address() -> str:
    return _configured("address") or os.environ["NODE_IP"]


def migration_address() -> str:
    return _configured("migration") or address()


def _configured(key: Literal["address", "migration"]) -> str | None:
    source = settings()["network"].get(key)
    if not source:
        return None
    found = pick(json.loads(run("ip", "-json", "address")), source, os.environ["NODE_IP"])
    if not found:
        where = " ".join(
            f"{word} {value}" for word, value in (("on", source.get("interface")), ("in", source.get("cidr"))) if value
        )
        raise NotReady(f"this node has no address {where}; give it one, or correct network.{key}")
    return found


def pick(links: Any, source: AddressSource, node_ip: str) -> str | None:
    """The node's own address if it matches, else the oldest that does: a virtual address always comes later."""
    network = ipaddress.ip_network(source["cidr"], strict=False) if "cidr" in source else None
    matches = [
        (ipaddress.ip_address(entry["local"]), entry["prefixlen"])
        for link in links
        if source.get("interface", link["ifname"]) == link["ifname"]
        for entry in _oldest_first(link["addr_info"])
        if entry["scope"] == "global" and not any(entry.get(flag) for flag in ("temporary", "tentative", "deprecated"))
        if network is None or ipaddress.ip_address(entry["local"]) in network
    ]
    own = ipaddress.ip_address(node_ip)
    matches.sort(
        key=lambda match: (match[0] != own, match[0].version != own.version, match[1] == match[0].max_prefixlen)
    )
    return str(matches[0][0]) if matches else None


def _oldest_first(entries: list[Any]) -> list[Any]:
    """The kernel appends a new IPv4 address, and prepends a new IPv6 one."""
    return [entry for entry in entries if entry["family"] == "inet"] + [
        entry for entry in reversed(entries) if entry["family"] == "inet6"
    ]
