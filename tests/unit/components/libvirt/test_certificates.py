import json
import os
from unittest import mock

import certificate_agent
from certified_node import DAY, CertifiedNode
from identity import LIBVIRTD_UNIT, Identity, certificates_in
from pod import NotReady


class Agent(CertifiedNode):
    def pauses(self, count):
        """Runs the agent until it has paused that often, and returns for how long."""
        with mock.patch("certificate_agent.rest", side_effect=[*[None] * (count - 1), InterruptedError]) as rest:
            self.assertRaises(InterruptedError, certificate_agent.main)
        return [call.args[0] for call in rest.call_args_list]

    def test_names_its_request_after_its_node_and_leaves_only_the_pin(self):
        certificate_agent.obtain_missing()
        self.sign.assert_called_once_with("agent-api.node1.example")
        self.assertEqual(list(self.requests), ["pin-root"])

    def test_asks_for_nothing_until_a_third_of_the_life_is_left(self):
        certificate_agent.obtain_missing()
        for days, requests in ((19.9, 1), (20.1, 2)):
            with self.clock_ahead(days * DAY):
                certificate_agent.obtain_missing()
                certificate_agent.tend_all()
            self.assertEqual(self.sign.call_count, requests)

    def test_tries_a_reload_again_soon_and_then_rests(self):
        self.reload.side_effect = [NotReady("libvirtd is not up"), None]
        self.assertEqual(self.pauses(3), [4, 60, 60])
        self.assertEqual((self.sign.call_count, self.reload.call_count), (1, 2))

    def test_keeps_saying_why_a_renewal_fails_while_it_tries_again(self):
        certificate_agent.obtain_missing()
        seen = []

        def refuse(*_):
            seen.append((self.root / "status").read_text())
            raise NotReady("refused")

        self.sign.side_effect = refuse
        with self.clock_ahead(21 * DAY):
            self.pauses(2)
        self.assertIn("refused", seen[1])

    def test_publishes_to_all_the_dates_of_the_certificate_that_is_loaded(self):
        published = self.root / "openstack-compute.api.validity"
        self.reload.side_effect = [NotReady("busy"), None]
        certificate_agent.tend_all()
        self.assertFalse(published.exists())
        certificate_agent.tend_all()
        purpose, start, end = published.read_text().split()
        self.assertEqual((purpose, int(end) - int(start), published.stat().st_mode & 0o777), ("api", 30 * DAY, 0o644))

    def test_replaces_what_is_torn_and_keeps_no_old_key(self):
        self.write("pki/server-key.pem", "left by a chart")
        certificate_agent.obtain_missing()
        other_key = (self.root / "root.key").read_text()
        damage = [("cert.pem", ""), ("key.pem", other_key), ("ca.pem", "\0" * 99), ("record.json", '{"a": 1}')]
        for name, text in [*damage, ("record.json", "[]")]:
            self.write(f"pki/current/{name}", text)
            self.assertFalse(self.identity.is_valid(), name)
            certificate_agent.obtain_missing()
            self.assertEqual(
                self.openssl(f"pkey -pubout -in {self.served('server-key')}"),
                self.openssl(f"x509 -noout -pubkey -in {self.served('server-cert')}"),
            )
        self.assertEqual((self.sign.call_count, len(list(self.root.glob("pki/generation-*")))), (6, 1))

    def test_keeps_a_certificate_whose_record_names_no_leaf_as_release_0_1_0_wrote_it(self):
        certificate_agent.obtain_missing()
        record = json.loads((self.identity.current / "record.json").read_text())
        del record["leaf"]
        self.write("pki/current/record.json", json.dumps(record))
        certificate_agent.obtain_missing()
        self.assertEqual((self.identity.is_valid(), self.sign.call_count), (True, 1))

    def test_replaces_a_sound_certificate_that_a_chart_has_written_through_the_links(self):
        certificate_agent.obtain_missing()
        self.served("server-key").write_bytes((self.root / "root.key").read_bytes())
        self.served("server-cert").write_bytes((self.root / "root.pem").read_bytes())
        certificate_agent.obtain_missing()
        self.assertIn(b"node1", self.openssl(f"x509 -noout -subject -in {self.served('server-cert')}"))

    def modes(self):
        return [(self.identity.current / name).stat().st_mode & 0o777 for name in (".", "cert.pem", "key.pem")]

    def test_keeps_libvirtds_key_from_qemu_and_marks_its_subject(self):
        certificate_agent.obtain_missing()
        self.assertEqual((self.identity.directory.stat().st_mode & 0o777, self.modes()[2]), (0o700, 0o600))
        subject = self.openssl(f"x509 -noout -subject -nameopt compat -in {self.served('server-cert')}")
        self.assertEqual(subject.strip(), f"subject=/OU={LIBVIRTD_UNIT}/CN=node1".encode())

    def test_lets_old_and_new_guests_read_the_key_that_an_earlier_release_left(self):
        self.join("pki", "migration")
        with mock.patch.object(Identity, "set_access"):
            certificate_agent.obtain_missing()
        self.settings["uid"] = 42424
        with mock.patch("os.chown") as chown:
            self.pauses(1)
        chown.assert_called_once_with(self.identity.current / "key.pem", 42424, os.getegid())
        self.assertEqual((self.modes(), self.sign.call_count), ([0o755, 0o644, 0o640], 1))

    def test_keeps_the_old_certificate_when_the_disk_is_full(self):
        certificate_agent.tend_all()
        before = self.served("server-cert").read_text()
        with self.clock_ahead(21 * DAY), self.full_disk():
            (problem,) = certificate_agent.tend_all()
        self.assertIn("is not renewed", problem)
        self.assertEqual((self.served("server-cert").read_text(), self.identity.is_valid()), (before, True))

    def test_blames_a_clock_that_is_ahead_and_asks_ever_less_often(self):
        certificate_agent.obtain_missing()
        with self.clock_ahead(21 * DAY):
            self.assertEqual(self.pauses(4), [4, 8, 16, 32])
        self.assertIn("does not fit this node's clock", (self.root / "status").read_text())

    def test_ends_after_one_request_when_the_clock_allows_no_certificate(self):
        self.settings["waitSeconds"] = 600
        for days in (31, -1):
            self.sign.reset_mock()
            with self.clock_ahead(days * DAY), mock.patch("certificate_agent.hold_lock"):
                self.assertRaises(SystemExit, certificate_agent.main)
            self.assertRegex((self.root / "status").read_text(), "^Cannot start: .*this node's clock")
            self.assertEqual((self.sign.call_count, self.identity.current.exists()), (1, False))

    def test_holds_a_certificate_back_until_it_has_begun_by_the_nodes_clock(self):
        with self.clock_ahead(-100), mock.patch("time.sleep") as sleep:
            sleep.side_effect = lambda _: self.assertFalse(self.identity.current.exists())
            certificate_agent.obtain_missing()
        self.assertGreater(sleep.call_args.args[0], 50)

    def test_trusts_an_intermediate_ca_and_replaces_a_certificate_that_does_not(self):
        self.issuers["root"].insert(0, self.make_ca("mid", "-subj /CN=mid -CA root.pem -CAkey root.key"))
        certificate_agent.obtain_missing()
        # Like libvirtd and QEMU, this looks at the first certificate alone.
        self.openssl(f"verify -CAfile {self.served('ca-cert')} {self.served('server-cert')}")

        self.write("pki/current/ca.pem", (self.root / "root.pem").read_text())
        certificate_agent.obtain_missing()
        self.assertEqual(len(certificates_in(self.served("ca-cert").read_text())), 2)
