"""The question for a pod of 0.2.0. The lab's upgrade-under-load puts it to a real one."""

from types import SimpleNamespace
from unittest import mock

import ask_old_nova
from ask_old_nova import DISABLED, Host, reply_to
from harness import ScriptTest


class Placement:
    def __init__(self):
        self.traits, self.allocations, self.generation = ["CUSTOM_GOLD"], {}, 1
        self.claims_meanwhile, self.is_away = [], False

    def get(self, path, version=None):
        if self.is_away:
            raise ConnectionError
        part = path.removeprefix("/resource_providers/node-id/")
        body = {part: getattr(self, part), "resource_provider_generation": self.generation}
        return SimpleNamespace(json=lambda: body)

    def put(self, _path, body, version):
        if self.claims_meanwhile:
            self.allocations[self.claims_meanwhile.pop()] = {}
            self.generation += 1
        if body["resource_provider_generation"] != self.generation:
            return SimpleNamespace(status_code=409)
        self.traits = body["traits"]
        return SimpleNamespace(status_code=200)


class OldNova(ScriptTest):
    def setUp(self):
        super().setUp()
        self.placement, self.objects, self.servers, self.moves = Placement(), mock.Mock(), [], []
        self.objects.ComputeNode.get_by_uuid.return_value.host = "here"
        self.objects.MigrationList.get_in_progress_by_host_and_node.return_value = self.moves
        self.objects.InstanceList.get_uuids_by_host = lambda _, host: [s.uuid for s in self.servers if s.host == host]
        self.objects.InstanceList.get_by_filters = lambda _, filters, expected_attrs: [
            server for server in self.servers if server.uuid in filters["uuid"]
        ]
        self.write("node.conf", "")
        self.replace(
            ask_old_nova,
            RUN=self.root,
            COMPUTE_ID=self.write("compute_id", "node-id"),
            SETTLE_SECONDS=0,
            ANSWER_SECONDS=0,
            connect=lambda: Host(self.objects, None, self.placement, "node-id"),
        )

    def server(self, uuid, host, task=None, state="active"):
        self.servers.append(SimpleNamespace(uuid=uuid, host=host, task_state=task, vm_state=state))

    def busy(self):
        answer = reply_to("quiesce")["answer"]
        self.assertEqual(answer["quiet"], not answer["busy"])
        return {one["server"]: one["task"] for one in answer["busy"]}

    def test_is_quiet_with_idle_servers_and_resizes_that_await_their_owners(self):
        self.server("idle", "here")
        self.server("resized", "there", state="resized")
        self.server("stranger", "there", "rebuilding")
        self.moves.append(SimpleNamespace(instance_uuid="resized"))
        self.placement.allocations = {"idle": {}, "a-migration": {}}
        self.assertEqual(self.busy(), {})

    def test_is_busy_with_its_servers_tasks_and_with_those_on_their_way(self):
        self.server("own", "here", "image_uploading")
        self.server("returning", "there", "resize_reverting")
        self.server("placed", None, state="building")
        self.moves.append(SimpleNamespace(instance_uuid="returning"))
        self.placement.claims_meanwhile = ["placed"]
        self.assertEqual(self.busy(), {"own": "image_uploading", "returning": "resize_reverting", "placed": "build"})
        self.assertEqual(self.placement.traits, [DISABLED, "CUSTOM_GOLD"])

    def test_stays_held_until_it_resumes_and_longer_if_it_is_disabled(self):
        self.busy()
        self.busy()
        for is_disabled, traits in [(True, [DISABLED, "CUSTOM_GOLD"]), *[(False, ["CUSTOM_GOLD"])] * 2]:
            self.objects.Service.get_by_compute_host.return_value.disabled = is_disabled
            self.assertEqual((reply_to("resume"), self.placement.traits), ({"answer": None}, traits))

    def test_answers_without_placement(self):
        self.placement.is_away = True
        self.server("own", "here", "resize_migrating")
        self.assertEqual(self.busy(), {"own": "resize_migrating"})

    def test_is_never_quiet_without_the_conductor_and_tells_no_secret(self):
        self.objects.ComputeNode.get_by_uuid.side_effect = OSError("rabbit://nova:secret@broker")
        self.assertEqual(reply_to("quiesce"), {"error": "nova-conductor cannot be asked: OSError"})

    def test_has_no_answer_before_nova_has_started(self):
        (self.root / "node.conf").unlink()
        self.assertEqual(reply_to("quiesce"), {"answer": None})
