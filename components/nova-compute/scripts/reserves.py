"""Keeps memory and local disk back from guests, for the node itself."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import node_options
from disk_location import FILES
from nova_settings import settings

MEMORY_INFO = Path("/proc/meminfo")
# Resource classes, each with the option that takes the place of the default.
OPTIONS = {"MEMORY_MB": "reserved_host_memory_mb", "DISK_GB": "reserved_host_disk_mb"}
LEAST_MEMORY, MOST_MEMORY = 2048, 32768
# Below this much free space the kubelet evicts pods, by default.
DISK_SHARE = 0.15


class Reserves:
    def __init__(self) -> None:
        self._configured = {name for name, option in OPTIONS.items() if node_options.configured("DEFAULT", option)}
        # For the doctor.
        self.shortfalls: list[dict[str, object]] = []

    def apply(self, inventory: dict[str, Any], before: dict[str, Any], usages: Callable[[], dict[str, int]]) -> None:
        """Never puts the host over its capacity, where Placement may refuse even to let its guests leave."""
        wanted = {name: self._wanted(name, inventory[name]) for name in OPTIONS if name in inventory}
        growing = [name for name in wanted if name in before and wanted[name] > before[name]["reserved"]]
        used = usages() if growing else {}
        for name, amount in wanted.items():
            entry = inventory[name]
            # More than the total is a mistake, which Placement reports.
            is_limited = name in growing and amount <= entry["total"]
            entry["reserved"] = min(amount, _unused(entry, used.get(name, 0))) if is_limited else amount
        self.shortfalls = [
            {"resource": name, "reserved": inventory[name]["reserved"], "wanted": amount}
            for name, amount in wanted.items()
            if inventory[name]["reserved"] < amount
        ]

    def _wanted(self, name: str, entry: dict[str, Any]) -> int:
        total, by_nova = int(entry["total"]), int(entry["reserved"])
        if name in self._configured:
            return by_nova
        if name == "DISK_GB":
            # nova's part is its image cache, if it is told to count that.
            return min(total, by_nova + (math.ceil(total * DISK_SHARE) if settings()["disks"] in FILES else 0))
        share = min(max(total // 10, min(LEAST_MEMORY, total // 4)), MOST_MEMORY)
        # Placement counts hugepages as memory too, and the node cannot use those.
        return min(share, max(0, total - _hugepages_mib()))


def _unused(entry: dict[str, Any], used: int) -> int:
    needed: int = math.ceil(used / entry["allocation_ratio"])
    # Placement rounds the capacity down.
    needed += int(needed * entry["allocation_ratio"]) < used
    return max(0, int(entry["total"]) - needed)


def _hugepages_mib() -> int:
    found = re.search(r"^Hugetlb: +(\d+) kB", MEMORY_INFO.read_text(), re.MULTILINE)
    return int(found[1]) // 1024 if found else 0
