"""Puts this host in its availability zone and its aggregates, through nova's API and as nova's own user.

nova does not record who added a host to an aggregate, so the node does. It leaves only what it has joined itself.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pod import NotReady, log, read_record, write_file

if TYPE_CHECKING:
    from nova_hooks import Nova

# By the UUID of each aggregate that the node has joined: "zone" or "aggregate", for what it was joined as.
RECORD = Path("/var/lib/nova/openstack-compute.aggregates")
HTTP_SECONDS = 30


class Refused(Exception):
    """Asking again will not help until something else has changed."""


class Memberships:
    """One pass over them."""

    def __init__(self, nova: "Nova") -> None:
        self.nova, self.host = nova, nova.host
        self.refusals: list[str] = []
        self.known = self._list()
        self.present = [one for one in self.known if self.host in one["hosts"]]
        record = json.loads(read_record(RECORD) or "{}")
        self.joined = {one["uuid"]: record[one["uuid"]] for one in self.present if one["uuid"] in record}
        self._save()

    def settle(self, zone: str | None, names: list[str] | None) -> list[str]:
        """Does all that nova allows, and returns why the rest is not done. What is None is left as it is."""
        dropped = [] if names is None else [one for one in self._joined_as("aggregate") if one["name"] not in names]
        if zone:
            with self._trying(f"join the zone {zone}"):
                self._join_zone(zone, dropped)
        for one in dropped:
            with self._trying(f"leave the aggregate {one['name']}"):
                self._leave(one)
        for name in names or []:
            with self._trying(f"join the aggregate {name}"):
                self._join(self._named(name), "aggregate")
        self._tell_placement(
            {one["uuid"] for one in self.present if one["name"] in (names or []) or (zone and _zone(one) == zone)}
        )
        return self.refusals

    def _join_zone(self, zone: str, dropped: list[Any]) -> None:
        if any(_zone(one) == zone and one not in dropped for one in self.present):
            return
        # By its name, since another aggregate of the zone may mean more, such as a kind of hardware.
        target = self._named(zone, zone)
        if _zone(target) != zone:
            raise Refused(f"the aggregate {zone} is not in the zone {zone}; set its availability zone, or rename it")
        others = [one for one in self.present if _zone(one) not in (None, zone)]
        for one in others:
            if one not in dropped + self._joined_as("zone"):
                raise Refused(f"the aggregate {one['name']} holds the host in the zone {_zone(one)}; remove the host")
        # nova allows no host two zones, even for a moment.
        for one in others:
            self._leave(one)
        self._join(target, "zone")
        if target in dropped:
            dropped.remove(target)

    def _joined_as(self, kind: str) -> list[Any]:
        return [one for one in self.present if self.joined.get(one["uuid"]) == kind]

    def _named(self, name: str, zone: str | None = None) -> Any:
        if all(one["name"] != name for one in self.known):
            try:
                self._call("POST", "", {"aggregate": {"name": name, "availability_zone": zone}})
            except Refused:
                # Another node may have been quicker.
                if all(one["name"] != name for one in self._list()):
                    raise
            self.known = self._list()
        return next(one for one in self.known if one["name"] == name)

    def _join(self, aggregate: Any, kind: str) -> None:
        uuid = aggregate["uuid"]
        if any(one["uuid"] == uuid for one in self.present):
            return
        # First, so that a membership is known as ours even if nova's answer is lost.
        self.joined[uuid] = kind
        self._save()
        try:
            self._act(aggregate, "add_host")
        except Refused:
            del self.joined[uuid]
            self._save()
            raise
        self.present.append(aggregate)
        log(f"{self.host} has joined the {kind} {aggregate['name']}")

    def _leave(self, aggregate: Any) -> None:
        if aggregate not in self.present:
            return
        self._act(aggregate, "remove_host")
        self.present.remove(aggregate)
        del self.joined[aggregate["uuid"]]
        self._save()
        log(f"{self.host} has left the aggregate {aggregate['name']}")

    def _act(self, aggregate: Any, action: str) -> None:
        path = f"/{aggregate['id']}/action"
        self._call("POST", path, {action: {"host": self.host}})
        # Each change sends the schedulers the hosts that its request has read, so of two at once they would forget
        # one. This changes nothing, and sends the hosts as they are now.
        self._call("POST", path, {"set_metadata": {"metadata": {}}})

    def _tell_placement(self, uuids: set[str]) -> None:
        """Servers find a zone through Placement. nova's API copies a membership there, but only logs a failure."""
        answer = self.nova.ask_placement("aggregates")
        if answer.ok and not uuids <= set((found := answer.json())["aggregates"]):
            body = {**found, "aggregates": sorted(uuids.union(found["aggregates"]))}
            answer = self.nova.ask_placement("aggregates", body)
        if not answer.ok:
            raise NotReady(f"Placement answers {answer.status_code} about the host's aggregates", fault="remote")

    @contextmanager
    def _trying(self, what: str) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            self.refusals.append(f"{self.host} cannot {what}: {refusal}")

    def _save(self) -> None:
        write_file(RECORD, json.dumps(self.joined, sort_keys=True))

    def _list(self) -> list[Any]:
        return list(self._call("GET", "")["aggregates"])

    def _call(self, method: str, path: str, body: object = None) -> Any:
        answer = self.nova.ask_api(method, f"/os-aggregates{path}", body, HTTP_SECONDS)
        if answer.ok:
            return answer.json()
        if answer.status_code in (400, 409):
            (fault,) = answer.json().values()
            raise Refused(fault["message"].removesuffix("."))
        fix = "give the user of controlPlane.keystone the role admin" if answer.status_code == 403 else "read its log"
        raise NotReady(f"nova's API answers {answer.status_code} about aggregates; {fix}", fault="remote")


def _zone(aggregate: Any) -> str | None:
    return aggregate["availability_zone"] or None
