"""Usage: python3 -c "$(cat ask_old_nova.py)" quiesce|resume. Answers as ask_nova.py does, in a pod that lacks it.

Such a nova cannot be asked, and delays no request. So this holds the host in Placement, and reads its work from
nova-conductor. It travels in the command, and so must stay short. nova takes the hold off when it next reads Placement.
"""

import importlib
import json
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

RUN, POD, COMPUTE_ID = Path("/run/nova"), Path("/pod"), Path("/var/lib/nova/compute_id")
DISABLED = "COMPUTE_STATUS_DISABLED"
# The scheduler may have read its candidates just before the hold.
SETTLE_SECONDS = 2
# The caller waits for 20 s, and nova waits for RabbitMQ for ever.
ANSWER_SECONDS, LONGEST_SECONDS = 10, 18


class Host:
    def __init__(self, objects: Any, context: Any, placement: Any, uuid: str) -> None:
        self.objects, self.context, self.placement = objects, context, placement
        self.node = objects.ComputeNode.get_by_uuid(context, uuid)
        self.path = f"/resource_providers/{uuid}"

    def hold(self, is_wanted: bool) -> bool:
        """Returns whether that changed anything. A Placement that is away places no server either."""
        with suppress(Exception):
            for _ in range(5):
                body = self.placement.get(f"{self.path}/traits", version="1.19").json()
                if (DISABLED in body["traits"]) == is_wanted:
                    break
                body["traits"] = sorted({*body["traits"]} ^ {DISABLED})
                if self.placement.put(f"{self.path}/traits", body, version="1.19").status_code != 409:
                    return True
        return False

    def busy(self) -> list[dict[str, str]]:
        objects, context, node = self.objects, self.context, self.node
        uuids: set[str] = set()
        # A build has no host at first, and a move no destination.
        with suppress(Exception):
            uuids.update(self.placement.get(f"{self.path}/allocations").json()["allocations"])
        moves = objects.MigrationList.get_in_progress_by_host_and_node(context, node.host, node.hypervisor_hostname)
        uuids.update(move.instance_uuid for move in moves)
        uuids.update(objects.InstanceList.get_uuids_by_host(context, node.host))
        filters = {"uuid": sorted(uuids), "deleted": False}
        return [
            {"server": server.uuid, "task": server.task_state or "build"}
            for server in objects.InstanceList.get_by_filters(context, filters, expected_attrs=[])
            if server.task_state or server.vm_state == "building"
        ]

    def quiesce(self, until: float) -> dict[str, object]:
        if self.hold(True):
            time.sleep(SETTLE_SECONDS)
        while (busy := self.busy()) and time.monotonic() < until:
            time.sleep(1)
        return {"quiet": not busy, "busy": busy}

    def resume(self) -> None:
        if not self.objects.Service.get_by_compute_host(self.context, self.node.host).disabled:
            self.hold(False)


def connect() -> Host:
    def nova(module: str) -> Any:
        return importlib.import_module(f"nova.{module}")

    files = [RUN / "queues.conf", POD / "nova.conf", *POD.glob("nova-ceph.conf"), RUN / "node.conf"]
    # A queue manager could give this process the name of nova's own queue for replies.
    os.environ["OS_OSLO_MESSAGING_RABBIT__USE_QUEUE_MANAGER"] = "false"
    nova("config").parse_args(["nova", *(f"--config-file={file}" for file in files)], configure_db=False)
    nova("objects").register_all()
    nova("objects.base").NovaObject.indirection_api = nova("conductor.rpcapi").ConductorAPI()
    placement = nova("scheduler.client.report").SchedulerReportClient()
    return Host(nova("objects"), nova("context").get_admin_context(), placement, COMPUTE_ID.read_text().strip())


def reply_to(question: str) -> dict[str, object]:
    until = time.monotonic() + ANSWER_SECONDS
    if not ((RUN / "node.conf").exists() and COMPUTE_ID.exists()):
        return {"answer": None}
    try:
        if question == "quiesce":
            return {"answer": connect().quiesce(until)}
        connect().resume()
        return {"answer": None}
    except Exception as error:
        # Its text may hold a password.
        return {"error": f"nova-conductor cannot be asked: {type(error).__name__}"}


def end(reply: dict[str, object]) -> None:
    print(json.dumps(reply), flush=True)
    os._exit(0)


if __name__ == "__main__":
    threading.Timer(LONGEST_SECONDS, end, [{"error": f"nova-conductor gave no answer in {LONGEST_SECONDS} s"}]).start()
    end(reply_to(sys.argv[1]))
