"""Takes a ratio or a trait out of Placement once the stack no longer sets it. nova would keep it for ever.

Placement does not record who set what, so the node does. What an operator has set there stays.
"""

import json
import math
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

from disk_guard import DISK_LOSS
from nova_settings import settings
from pod import NotReady, read_record, write_file

RECORD = Path("/var/lib/nova/openstack-compute.placement")


class Record(TypedDict):
    # By resource class.
    ratios: dict[str, float]
    traits: list[str]


class ProviderRecord:
    """For the first update of Placement. Settings change only with the pod."""

    def __init__(self) -> None:
        # Releases before 0.3 kept none, and have set the traits that are listed.
        stored: Record | None = json.loads(read_record(RECORD) or "null")
        self._before: Record = stored or {"ratios": {}, "traits": settings()["traits"]}
        self._after: Record | None = None
        self.is_done = False

    def dropped_ratios(self, inventory: dict[str, Any], configured: dict[str, float]) -> list[str]:
        return [
            name
            for name, ratio in self._before["ratios"].items()
            if name not in configured and name in inventory and is_close(inventory[name]["allocation_ratio"], ratio)
        ]

    def dropped_traits(self) -> set[str]:
        # That of an evacuation was for the host while it was dead.
        return {DISK_LOSS, *self._before["traits"]} - {*settings()["traits"]}

    def prepare(self, ratios: dict[str, float], present_traits: set[str]) -> None:
        """Call before Placement is told, so that the record covers both outcomes."""
        if self._after is None:
            own = [
                name for name in settings()["traits"] if name in self._before["traits"] or name not in present_traits
            ]
            self._after = {"ratios": ratios, "traits": own}
            _save({"ratios": self._before["ratios"] | ratios, "traits": sorted({*self._before["traits"], *own})})

    def commit(self) -> None:
        if self._after is not None and not self.is_done:
            _save(self._after)
            self.is_done = True


def is_close(found: float, wanted: float) -> bool:
    """Placement's database keeps a ratio with few digits."""
    return math.isclose(found, wanted, rel_tol=1e-4)


def _save(record: Record) -> None:
    with suppress(NotReady):  # on a full disk nova must still start, so that guests can be deleted or moved
        write_file(RECORD, json.dumps(record, sort_keys=True))
