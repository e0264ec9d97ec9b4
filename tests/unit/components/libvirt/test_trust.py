import json
import ssl
from contextlib import suppress
from unittest import mock

import certificate_agent
import report
from certified_node import DAY, CertifiedNode
from identity import certificates_in


def admits(server, client):
    """Whether a TLS handshake succeeds in which each side checks the other, with the files that QEMU reads."""
    ends, (there, back) = [], (ssl.MemoryBIO(), ssl.MemoryBIO())
    for folder, is_server in ((client, False), (server, True)):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER if is_server else ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_REQUIRED
        context.load_cert_chain(folder / "server-cert.pem", folder / "server-key.pem")
        context.load_verify_locations(folder / "ca-cert.pem")
        ends.append(context.wrap_bio(*((there, back) if is_server else (back, there)), server_side=is_server))
    try:
        for end in ends * 3:
            with suppress(ssl.SSLWantReadError):
                end.do_handshake()
    except ssl.SSLError:
        return False
    return all(end.getpeercert() for end in ends)


class Fleet(CertifiedNode):
    def setUp(self):
        super().setUp()
        self.issuers["new"] = [self.make_ca("new")]

    def tend(self, node):
        self.join(node)
        return certificate_agent.tend_all()

    def follow(self, *nodes):
        for node in nodes:
            self.assertEqual(self.tend(node), [])

    def agree(self, one, other):
        return admits(self.root / one, self.root / other) and admits(self.root / other, self.root / one)

    def lose_secret(self):
        """cert-manager makes another CA of the same name."""
        self.issuers["root"] = [self.make_ca("impostor")]

    def trusted(self):
        return certificates_in(self.served("ca-cert").read_text())

    def as_release_0_2_0_left_it(self):
        record = self.identity.record()
        kept = {key: record[key] for key in ("request", "leaf", "notBefore", "notAfter")}
        (self.identity.current / "record.json").write_text(json.dumps(kept))
        self.requests.clear()


class Rotation(Fleet):
    STEPS = (("root", "new"), ("new", "root"), ("new",))

    def test_keeps_a_node_that_has_taken_a_step_and_one_that_has_not_in_touch(self):
        self.follow("early", "late", "retired")
        for step in self.STEPS:
            self.name_issuers(*step)
            self.follow("early", f"joined-{'-'.join(step)}")
            self.assertTrue(self.agree("early", "late"), step)
            self.assertTrue(self.agree(f"joined-{'-'.join(step)}", "late"), step)
            self.follow("late")
        self.assertFalse(admits(self.root / "early", self.root / "retired"))

    def test_reports_each_step_once_it_is_loaded(self):
        self.follow("pki")
        self.name_issuers("root", "new")
        self.reload.side_effect = [certificate_agent.NotReady("busy"), None]
        for loaded in (False, True):
            certificate_agent.tend_all()
            expected = {"purpose": "api", "signer": "pin-root", "trusted": ["pin-new", "pin-root"], "loaded": loaded}
            self.assertEqual(report._trust(self.identity), expected)

    def test_brings_back_a_node_that_has_missed_every_step(self):
        self.follow("absent")
        self.name_issuers("new")
        self.follow("present", "absent")
        self.assertTrue(self.agree("present", "absent"))
        self.assertEqual(len(self.trusted()), 1)

    def test_trusts_the_ca_of_its_own_certificate_for_as_long_as_it_has_no_other(self):
        self.follow("pki")
        self.name_issuers("broken")
        self.assertRegex(self.tend("pki")[0], "is not renewed: .*the issuer is broken")
        self.assertTrue(self.agree("pki", "pki"))

    def test_asks_again_for_a_pin_that_was_refused(self):
        self.follow("pki")
        self.name_issuers("root", "later")
        self.assertRegex(self.tend("pki")[0], "lacks a CA: .*the issuer is broken")
        self.issuers["later"] = ["new"]
        self.follow("pki")
        self.assertEqual(len(self.trusted()), 2)

    def test_drops_the_other_ca_before_it_expires_and_takes_it_again_once_it_is_renewed(self):
        self.issuers["new"] = [self.make_ca("brief", "-days 2")]
        self.name_issuers("root", "new")
        self.follow("pki")
        with self.clock_ahead(2 * DAY - 60):
            self.assertRegex(self.tend("pki")[0], "about to expire")
            self.assertEqual(len(self.trusted()), 1)
            self.openssl("req -x509 -days 99 -key brief.key -subj /CN=ca -out brief.pem")
            self.follow("pki")
        self.assertIn((self.root / "brief.pem").read_text().strip(), self.trusted())

    def test_wakes_the_agent(self):
        followed = certificate_agent.named_authorities()
        with mock.patch("time.sleep", side_effect=lambda _: self.name_issuers("root", "new")) as sleep:
            certificate_agent.rest(300, followed)
        sleep.assert_called_once_with(certificate_agent.LOOK_SECONDS)


class LostSecret(Fleet):
    REFUSAL = "Issuer root signs with another CA than the one that is trusted"

    def renewal_problems(self):
        with self.clock_ahead(21 * DAY):
            return " ".join(certificate_agent.tend_all())

    def test_is_refused_at_a_renewal_even_if_the_pin_is_lost_too(self):
        self.follow("pki")
        before = self.served("server-cert").read_text(), self.trusted()
        self.lose_secret()
        self.requests.clear()
        self.assertIn(self.REFUSAL, self.renewal_problems())
        self.assertEqual((self.served("server-cert").read_text(), self.trusted()), before)

    def test_is_refused_by_a_node_that_joins_until_the_secret_is_back(self):
        self.follow("first")
        self.lose_secret()
        self.assertIn(self.REFUSAL, self.tend("second")[0])
        self.assertIsNone(self.identity.record())
        self.issuers["root"] = ["root"]
        self.follow("second")
        self.assertTrue(self.agree("first", "second"))

    def test_is_reported_when_it_has_become_the_clusters_pin(self):
        self.follow("pki")
        self.lose_secret()
        self.requests.clear()
        self.assertRegex(self.tend("pki")[0], "CertificateRequest pin-root pins another CA than this node has")

    def test_is_made_good_by_a_new_generation_of_the_same_issuer(self):
        self.follow("early", "late")
        self.lose_secret()
        for step in (("root", "root@2"), ("root@2", "root"), ("root@2",)):
            self.name_issuers(*step)
            self.follow("early")
            self.assertTrue(self.agree("early", "late"), step)
            self.follow("late")
        self.assertEqual(self.trusted(), certificates_in((self.root / "impostor.pem").read_text()))

    def test_is_not_seen_in_a_ca_that_is_renewed_or_has_a_new_intermediate(self):
        self.follow("first")
        self.openssl("req -x509 -days 9999 -key root.key -subj /CN=ca -out root.pem")
        self.issuers["root"] = [self.make_ca("mid", "-subj /CN=mid -CA root.pem -CAkey root.key"), "root"]
        self.follow("second")
        self.assertTrue(self.agree("first", "second"))


class Upgrade(Fleet):
    def test_keeps_the_certificate_loads_nothing_and_pins_its_ca(self):
        self.follow("pki")
        self.as_release_0_2_0_left_it()
        self.follow("pki")
        self.assertEqual((self.sign.call_count, self.reload.call_count, list(self.requests)), (1, 1, ["pin-root"]))
        self.assertEqual(report._trust(self.identity)["signer"], "pin-root")

    def test_holds_a_second_certificate_to_the_ca_of_the_first(self):
        self.follow("pki")
        self.as_release_0_2_0_left_it()
        self.lose_secret()
        self.join("second", beside=[self.identity])
        self.assertRaisesRegex(certificate_agent.NotReady, LostSecret.REFUSAL, certificate_agent.renew, self.identity)

    def test_takes_the_present_ca_if_that_of_its_certificate_was_replaced_meanwhile(self):
        self.follow("pki")
        self.as_release_0_2_0_left_it()
        self.lose_secret()
        self.name_issuers("root@2")
        self.follow("pki")
        self.assertEqual(self.trusted(), certificates_in((self.root / "impostor.pem").read_text()))
