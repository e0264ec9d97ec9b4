"""Removes the folders that a reverted resize or an evacuation leaves. One would keep its server from migrating back."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from nova_errors import explain
from pod import log

if TYPE_CHECKING:
    from nova_hooks import Nova

INSTANCES = Path("/var/lib/nova/instances")
MOUNTS = Path("/proc/self/mounts")
ANY_SERVER = "????????-????-????-????-????????????"
# Both are lists of what is known to be safe.
NO_DATA = re.compile(r"console\.log(\.\d+)?|disk\.info|kernel|ramdisk|libvirt\.xml")
LOCAL_FILE_SYSTEMS = ("btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs")


def remove(nova: "Nova") -> None:
    _remove(nova, ANY_SERVER, nova.servers_with_a_claim)


def remove_after_revert(nova: "Nova", server: str) -> None:
    """nova is not asked: it has the server on this host until the other one has taken it back."""
    _remove(nova, server, set)


def may_be_shared(nova: "Nova") -> bool:
    return _file_system() not in LOCAL_FILE_SYSTEMS or nova.shares_instances_path()


def _remove(nova: "Nova", pattern: str, in_use: Callable[[], set[str]]) -> None:
    try:
        # Listed first, so that a folder which appears meanwhile is none of them.
        folders = [folder for folder in INSTANCES.glob(pattern) if _holds_no_data(folder)]
        if not folders or may_be_shared(nova):
            return
        kept = in_use()
        for folder in folders:
            if folder.name not in kept and _holds_no_data(folder):
                shutil.rmtree(folder)
                log(f"Removed {folder}, which held no disk and whose server is not on this host")
    except Exception as error:
        log(f"Leftover folders in {INSTANCES} were not removed: {explain(error)}")


def _holds_no_data(folder: Path) -> bool:
    return folder.is_dir() and all(NO_DATA.fullmatch(path.name) for path in folder.iterdir())


def _file_system() -> str:
    path = INSTANCES.resolve()
    mounts = {Path(point): kind for _, point, kind, *_ in map(str.split, MOUNTS.read_text().splitlines())}
    return next(mounts[folder] for folder in (path, *path.parents) if folder in mounts)
