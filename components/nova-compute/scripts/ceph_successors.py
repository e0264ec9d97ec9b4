"""Gives the disks of a Ceph entry that has `replacedBy` the user and the libvirt secret of its successor.

By itself nova keeps the user of a guest's own disks in a live migration, and that of its volumes in a hard reboot.
"""

import json
from typing import NamedTuple
from xml.dom import minidom

import pod


class Auth(NamedTuple):
    user: str
    uuid: str


def successor_of(uuid: str | None) -> Auth | None:
    listed = json.loads(pod.read_record(pod.SNAPSHOT / "ceph-successors.json") or "[]")
    return next((Auth(one["user"], one["uuid"]) for one in listed if one["old"] == (uuid or "").lower()), None)


def put_into(domain: str) -> str:
    """libvirt lets the destination of a migration open a disk as another user. minidom keeps namespaces' prefixes."""
    document, is_changed = minidom.parseString(domain), False
    for auth in document.getElementsByTagName("auth"):
        for secret in auth.getElementsByTagName("secret"):
            if successor := successor_of(secret.getAttribute("uuid")):
                auth.setAttribute("username", successor.user)
                secret.setAttribute("uuid", successor.uuid)
                is_changed = True
    return document.toxml() if is_changed else domain
