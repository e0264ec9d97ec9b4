"""tests/engine/guard.test.ts runs the agent against real API servers."""

import os
from types import SimpleNamespace
from unittest import mock

import ask_nova
import cordon
import drain_agent
import kube
import occupancy
from harness import ScriptTest
from pod import NotReady

HYPERVISOR = {"compute": "enabled", drain_agent.OWNER_LABEL: "stack"}


def guard(phase="Running", is_ready=True, **status):
    conditions = [{"type": "Ready", "status": str(is_ready)}]
    metadata = {"uid": "pod-uid", "resourceVersion": "7"}
    return {"metadata": metadata, "status": {"phase": phase, "conditions": conditions, **status}}


class AgentTest(ScriptTest):
    def setUp(self):
        super().setUp()
        template = {"metadata": {}, "spec": {"nodeSelector": HYPERVISOR, "imagePullSecrets": [{"name": "registry"}]}}
        self.settings.update(namespace="guards", prefix="guard-", pod=template)
        self.now, self.reply = 1000, {"answer": []}
        clock = SimpleNamespace(monotonic=lambda: self.now)
        self.folders = [self.write(f"{name}/networks/default.xml", "").parent.parent for name in ("etc", "run")]
        self.replace(drain_agent, SIGNS=self.root, time=clock, log=mock.Mock())
        self.replace(occupancy, DOMAINS=self.folders, time=clock)
        self.replace(cordon, MARK=self.root / "cordoned")
        self.replace(ask_nova, ask=mock.Mock(side_effect=lambda _: self.reply))
        self.replace(kube, call=mock.Mock())
        self.replace(os, environ={"NODE_NAME": "node1"})
        node = {"metadata": {"uid": "node-uid", "labels": {**HYPERVISOR}}, "spec": {}}
        self.view = SimpleNamespace(node=node, guard=guard(), has_budget=True, fault=None)
        self.agent = drain_agent.Agent(self.view)

    def requests(self, after=0):
        """The methods of those that one step makes."""
        self.now += after
        kube.call.reset_mock()
        self.agent.step()
        return [call.args[0] for call in kube.call.call_args_list]

    def cordon(self, is_cordoned=True):
        self.view.node["spec"]["unschedulable"] = is_cordoned

    def problem(self):
        return "" if (self.root / "ready").exists() else (self.root / "status").read_text() or "starting"


class Releasing(AgentTest):
    def test_guards_an_empty_host_until_it_is_cordoned(self):
        self.view.guard = None
        self.assertEqual(self.requests(), ["POST"])
        pod = kube.call.call_args.args[3]
        self.assertEqual((pod["metadata"]["name"], pod["spec"]["nodeName"]), ("guard-node1", "node1"))
        self.view.guard = guard()
        self.assertEqual(self.requests(3600), [])
        self.cordon()
        self.assertEqual(self.requests(), ["DELETE"])
        self.view.guard = None
        self.assertEqual((self.requests(3600), self.problem()), ([], ""))

    def test_tells_nova_of_the_cordon_before_it_asks(self):
        ask_nova.ask.side_effect = lambda _: {"answer": [] if cordon.is_cordoned() else ["late"]}
        self.cordon()
        self.assertEqual(self.requests(), ["DELETE"])
        self.cordon(False)
        self.requests()
        self.assertFalse(cordon.is_cordoned())

    def test_waits_for_running_and_for_stopped_guests(self):
        self.cordon()
        for folder in self.folders:
            domain = self.write(folder / "instance-1.xml", "")
            self.assertEqual(self.requests(3600), [])
            domain.unlink()
        self.assertEqual(self.requests(), ["DELETE"])

    def test_takes_a_folder_that_cannot_be_read_for_no_answer(self):
        self.cordon()
        self.folders.append(self.root / "missing")
        with self.assertRaises(OSError):
            self.requests()
        kube.call.assert_not_called()

    def test_waits_for_a_claim_and_for_a_nova_that_cannot_say(self):
        self.cordon()
        for self.reply in ({"answer": ["server"]}, {"error": "Placement is away"}):
            self.assertEqual(self.requests(3600) + self.requests(3600), [])

    def test_goes_by_libvirt_alone_only_after_a_minute_without_a_sign(self):
        self.reply = {"answer": None}
        self.requests(3600)
        self.cordon()
        self.assertEqual(self.requests() + self.requests(50), [])
        domain = self.write("run/instance-1.xml", "")
        self.requests(5)
        domain.unlink()
        self.assertEqual(self.requests(50), [])
        self.assertEqual(self.requests(11), ["DELETE"])

    def test_guards_a_drained_host_again_if_a_guest_turns_up(self):
        self.cordon()
        self.view.guard = None
        self.write("run/instance-1.xml", "")
        self.assertEqual(self.requests(), ["POST"])

    def test_keeps_the_guard_and_the_cordon_while_the_api_is_away(self):
        self.cordon()
        self.view.fault = NotReady("away")
        self.assertEqual(self.requests(3600), [])
        self.assertTrue(cordon.is_cordoned())

    def test_leaves_a_mark_that_lapses(self):
        cordon.note(True)
        os.utime(cordon.MARK, (0, cordon.MARK.stat().st_mtime - cordon.FRESH_SECONDS))
        self.assertFalse(cordon.is_cordoned())


class Mending(AgentTest):
    def test_replaces_a_pod_that_has_ended_or_stays_unready_only_as_it_was_seen(self):
        self.view.guard = guard(is_ready=False)
        self.assertEqual(self.requests(50), [])
        self.assertEqual(self.requests(11), ["DELETE"])
        self.view.guard = guard("Failed", False)
        self.assertEqual(self.requests(), ["DELETE"])
        self.assertEqual(kube.call.call_args.args[3], {"preconditions": {"uid": "pod-uid", "resourceVersion": "7"}})

    def test_is_unready_once_its_pod_has_had_time_to_start(self):
        self.requests()
        waiting = {"reason": "ImagePullBackOff", "message": "no login"}
        self.view.guard = guard("Pending", False, containerStatuses=[{"state": {"waiting": waiting}}])
        self.assertEqual((self.requests(20), self.problem()), ([], ""))
        self.assertEqual(self.requests(3600), [])
        self.assertRegex(self.problem(), "guards/guard-node1 is not running: no login. Copy images.pullSecrets")

    def test_is_not_ready_at_its_start_until_the_node_is_guarded(self):
        self.view.guard = None
        kube.call.side_effect = kube.Conflict("it exists")
        self.requests()
        self.assertEqual(self.problem(), "starting")
        kube.call.side_effect = kube.Refused("a policy refuses it")
        self.requests(31)
        self.assertRegex(self.problem(), 'a policy refuses it. Allow its pod in namespace guards.*\n.*"local"')
        self.assertTrue((self.root / "started").exists())

    def test_is_unready_without_the_budget(self):
        self.view.has_budget = False
        self.requests(31)
        self.assertRegex(self.problem(), "no disruption budget")


class Leaving(AgentTest):
    def deletes_guard(self, labels):
        self.view.node["metadata"]["labels"] = labels
        kube.call.reset_mock()
        self.agent.leave()
        return kube.call.called

    def test_takes_the_guard_along_only_from_a_node_that_is_no_hypervisor(self):
        self.assertFalse(self.deletes_guard(HYPERVISOR))
        self.assertTrue(self.deletes_guard({}))

    def test_leaves_it_with_guests_unless_they_are_handed_over(self):
        self.write("run/instance-1.xml", "")
        self.assertFalse(self.deletes_guard({"compute": "enabled"}))
        self.assertFalse(self.deletes_guard({drain_agent.OWNER_LABEL: "chart"}))
        self.assertTrue(self.deletes_guard({**HYPERVISOR, drain_agent.OWNER_LABEL: "chart"}))
