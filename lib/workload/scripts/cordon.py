"""How the drain agent tells nova that their node is cordoned."""

import time
from pathlib import Path

from pod import writing

MARK = Path("/run/libvirt/drain-agent/cordoned")
# An older mark is that of an agent that has gone, as when nodes.drainGuard is turned off.
FRESH_SECONDS = 120


def note(is_cordoned: bool) -> None:
    with writing(MARK):
        if is_cordoned:
            MARK.touch()
        else:
            MARK.unlink(missing_ok=True)


def is_cordoned() -> bool:
    try:
        return abs(time.time() - MARK.stat().st_mtime) < FRESH_SECONDS
    except FileNotFoundError:
        return False
