"""Usage: affinity.py [GROUP]. Lets the first member of an affinity group come to this host, ahead of the others.

nova refuses a server whose group is on another host. Its own way round that would end its check of anti-affinity too.
Without a group it does nothing, which shows computectl that the pod has it.
"""

import sys
import time
from uuid import UUID

from ask_nova import DIRECTORY

# On the node, so that a restart of the pod does not forget a group.
EXPECTED = DIRECTORY / "expected-groups"
# nova checks a live migration again when that leaves its source's queue. It lapses by itself.
EXPECTED_SECONDS = 3600


def expect(group: str) -> None:
    EXPECTED.mkdir(mode=0o755, exist_ok=True)
    (EXPECTED / str(UUID(group))).touch()


def is_expected(group: str) -> bool:
    file = EXPECTED / group
    return file.exists() and time.time() - file.stat().st_mtime < EXPECTED_SECONDS


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        expect(argument)
