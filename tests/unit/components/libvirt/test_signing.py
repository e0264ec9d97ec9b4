from unittest import mock

import signing
from harness import ScriptTest
from pod import NotReady

APPROVED = {"type": "Approved", "status": "True"}
PENDING = {"type": "Ready", "status": "False", "reason": "Pending", "message": "asked the CA"}


class Request(ScriptTest):
    def await_signature(self, conditions, signed_after):
        self.settings["waitSeconds"] = 600
        self.now = 0

        def sleep(seconds):
            self.now += seconds

        def answer(*_):
            return {"status": {"certificate": "x"} if self.now > signed_after else {"conditions": conditions}}

        self.replace(signing, time=mock.Mock(sleep=sleep, monotonic=lambda: self.now))
        with mock.patch("kube.call", answer):
            return signing._await_signature("a")

    def test_names_a_missing_approval_after_half_a_minute(self):
        self.assertRaisesRegex(NotReady, "nothing approves it", self.await_signature, [], 100)
        self.assertLess(self.now, 35)

    def test_waits_for_a_slow_issuer_and_says_so(self):
        self.assertEqual(self.await_signature([APPROVED, PENDING], 100), {"certificate": "x"})
        self.assertIn("not signed: asked the CA", (self.root / "status").read_text())

    def test_gives_up_on_one_that_never_signs(self):
        self.assertRaisesRegex(NotReady, "asked the CA", self.await_signature, [APPROVED, PENDING], 400)
