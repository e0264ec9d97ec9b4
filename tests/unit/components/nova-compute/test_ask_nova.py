"""The socket between nova's process and whoever asks it."""

from unittest import mock

import ask_nova
import questions
from harness import ScriptTest


class Asking(ScriptTest):
    def setUp(self):
        super().setUp()
        for module in (ask_nova, questions):
            self.replace(module, SOCKET=self.root / "socket")
        self.hooks = mock.Mock()
        self.quiesce = self.hooks.quiescer.quiesce

    def test_gets_no_answer_from_a_nova_that_has_ended_or_not_started(self):
        self.assertEqual(ask_nova.ask("quiesce"), {"answer": None})
        self.hooks.nova.service = None
        questions.serve(self.hooks, None)
        ask_nova.until_quiet()
        self.quiesce.assert_not_called()

    def test_before_a_stop_goes_on_until_the_node_is_quiet(self):
        busy = {"quiet": False}
        self.quiesce.side_effect = [busy, OSError(), OSError(), busy, OSError(), {"quiet": True}, busy]
        questions.serve(self.hooks, None)
        ask_nova.until_quiet()
        self.assertEqual(self.quiesce.call_count, 6)

    def test_before_a_stop_gives_up_on_a_nova_that_cannot_answer(self):
        self.quiesce.side_effect = OSError
        questions.serve(self.hooks, None)
        ask_nova.until_quiet()
        self.assertEqual(self.quiesce.call_count, 3)
