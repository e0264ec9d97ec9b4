"""nova's one ceph.conf, for guests' own disks and for the encrypted volumes that it opens in order to grow them."""

import re

import pod
from ceph_access import key_file
from ceph_keys import KEYS
from nova_settings import CephClient, settings

CLUSTER = re.compile(r"^[ \t]*((?:mon[ _-]host|fsid)[ \t]*=(?:.*\\\n)*.*)", re.MULTILINE)


def has_key_of_disks() -> None:
    """nova can start without the other keys, and the libvirt pod names one that is missing."""
    for client in settings()["ceph"]:
        if client["holdsDisks"]:
            pod.read_credential(KEYS / client["entry"], f"ceph.{client['entry']}.key", client["origin"])


def text() -> str:
    """nova names only a volume's user, so each user's section leads to its cluster. Of namesakes, the first counts."""
    clients = sorted(settings()["ceph"], key=lambda client: not client["holdsDisks"])
    shared = _conf_of(clients[0])
    sections: dict[str, str] = {}
    for client in clients:
        own = _conf_of(client)
        # Ceph reads the key's file at each connection, so a rotated key needs no restart.
        lines = [f"keyfile = {key_file(client['entry'])}", *(CLUSTER.findall(own) if own != shared else [])]
        sections.setdefault(client["user"], "\n".join(lines))
    return shared + "".join(f"\n[client.{user}]\n{lines}\n" for user, lines in sections.items())


def _conf_of(client: CephClient) -> str:
    return (pod.SNAPSHOT / f"ceph-{client['entry']}.conf").read_text()
