import os
from unittest import mock

import checks
import pod
from harness import ScriptTest

REMOTE = pod.NotReady("no RabbitMQ", fault="remote")


class Readiness(ScriptTest):
    def setUp(self):
        super().setUp()
        self.replace(checks, _has_been_ready=False)

    def verdicts(self, *rounds):
        return [checks.set_problems(problems) for problems in rounds]

    def test_counts_every_problem_where_the_rollout_restarts_pods(self):
        self.assertEqual(self.verdicts([], [REMOTE], []), [True, False, True])

    @mock.patch.dict(os.environ, IGNORE_REMOTE_FAULTS="true")
    def test_counts_a_remote_fault_only_until_it_has_been_ready_under_a_rolling_update(self):
        self.assertEqual(self.verdicts([REMOTE], [REMOTE], [], [REMOTE]), [False, False, True, True])
        self.assertEqual(pod.current_problem(), "no RabbitMQ")
        self.assertEqual(self.verdicts([REMOTE, pod.NotReady("no libvirt")], [REMOTE]), [False, True])
