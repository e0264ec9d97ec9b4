"""Keeps nova from starting while its host is being evacuated.

At its start nova boots every guest that has no evacuation on record yet. So a host that returns in the middle of one,
as when a fencing tool reboots it, would run a guest that is started elsewhere a moment later.
"""

import os
import time
from typing import TYPE_CHECKING

from nova_errors import explain
from pod import NotReady

if TYPE_CHECKING:
    from nova_hooks import Nova
    from nova_watch import NovaWatch

# computectl sets it on the host's provider, and only computectl removes it.
IN_PROGRESS = "CUSTOM_EVACUATE_IN_PROGRESS"
RETRY_SECONDS = 2
ANSWER_SECONDS = 10


def wait(nova: "Nova", watch: "NovaWatch") -> None:
    """With no deadline: after a container's end, Kubernetes' back-off would keep the guests down for minutes more."""
    while obstacle := _obstacle(nova):
        watch.start_obstacle = obstacle
        time.sleep(RETRY_SECONDS)
    watch.start_obstacle = None


def _obstacle(nova: "Nova") -> NotReady | None:
    try:
        is_open = any(IN_PROGRESS in _traits_of(nova, provider) for provider in nova.providers())
    except Exception as error:
        doubt = f"nova-compute starts no guest until it knows that this host is not being evacuated: {explain(error)}"
        return NotReady(doubt, "nova", fault="remote")
    if not is_open:
        return None
    node = os.environ["NODE_NAME"]
    return NotReady(
        f"this host's evacuation is open (Placement has the trait {IN_PROGRESS}), so nova-compute starts no guest; "
        f"if no evacuation is running, end it with `computectl resume {node}`",
        "evacuation",
        node,
    )


def _traits_of(nova: "Nova", provider: str) -> list[str]:
    answer = nova.ask_for_traits(provider, ANSWER_SECONDS)
    if answer.status_code == 200:
        return list(answer.json()["traits"])
    # In Placement's own words, since a gateway answers 404 too.
    if answer.status_code == 404 and "No resource provider" in answer.text:
        return []
    raise NotReady(f"Placement answers with status {answer.status_code}")
