import os
from types import SimpleNamespace
from unittest import mock

import evacuation_gate
import health
from harness import ScriptTest
from nova_watch import NovaWatch


def answer(status, traits=(), text=""):
    return SimpleNamespace(status_code=status, text=text, json=lambda: {"traits": traits})


OPEN, CLOSED = answer(200, ["CUSTOM_A", "CUSTOM_EVACUATE_IN_PROGRESS"]), answer(200, ["CUSTOM_A"])


class EvacuationGate(ScriptTest):
    def setUp(self):
        super().setUp()
        self.nova = mock.Mock(service=None, **{"providers.return_value": ["provider"]})
        self.watch = NovaWatch(self.nova)
        self.replace(health, SIGNS=self.root, LIBVIRT_UNFIT=self.root / "unfit", cordon=mock.Mock())
        self.replace(os, environ={"NODE_NAME": "node1"})

    def statuses_while_waiting(self, *answers):
        hooks = mock.Mock(watch=self.watch, **{"hold.problems.return_value": []})
        statuses = []

        def sleep(_):
            self.assertFalse(health.Health(hooks, list, list, list).publish())
            statuses.append((self.root / "status").read_text())

        self.replace(evacuation_gate, time=SimpleNamespace(sleep=sleep))
        self.nova.ask_for_traits.side_effect = answers
        evacuation_gate.wait(self.nova, self.watch)
        return statuses

    def test_waits_past_any_deadline_alive_and_unready_and_names_the_way_out(self):
        statuses = self.statuses_while_waiting(*[OPEN] * 3, CLOSED)
        self.assertEqual(len(statuses), 3)
        self.assertRegex(statuses[-1], r"^Waiting: this host's evacuation is open.*`computectl resume node1`\n")
        self.assertTrue((self.root / "running").exists())
        self.assertEqual(list(map(str, self.watch.problems())), ["nova-compute is starting"])

    def test_waits_while_that_cannot_be_known_and_blames_no_node_for_it(self):
        for doubt in (answer(503), answer(403), answer(404, text="no such route"), answer(200, None), TimeoutError()):
            (status,) = self.statuses_while_waiting(doubt, CLOSED)
            self.assertRegex(status, r'until it knows that this host is not being evacuated: .+\n.*"remote"')

    def test_waits_while_nova_cannot_name_the_provider(self):
        self.nova.providers.side_effect = [TimeoutError(), ["provider"]]
        self.assertEqual(len(self.statuses_while_waiting(CLOSED)), 1)

    def test_lets_a_host_without_a_provider_start(self):
        self.assertEqual(self.statuses_while_waiting(answer(404, text="No resource provider with uuid x found")), [])
        self.nova.providers.return_value = []
        self.assertEqual(self.statuses_while_waiting(), [])
