import subprocess
from unittest import mock

import transport_certificate
from harness import ScriptTest


class TransportCertificate(ScriptTest):
    def setUp(self):
        super().setUp()
        self.settings["transportCertificate"] = None
        self.replace(transport_certificate, FILES=self.root, TRANSPORT=self.root / "nova.conf", log=mock.Mock())

    def make(self, certificate, key):
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=nova"
        files = ["-out", certificate, "-keyout", key]
        subprocess.run([*request.split(), *files], cwd=self.root, check=True, capture_output=True)

    def test_wants_a_certificate_and_its_own_key(self):
        self.settings["transportCertificate"] = "nova-client"
        with self.refuses("tls.crt and tls.key of Secret nova-client"):
            transport_certificate.is_usable()
        self.make("tls.crt", "tls.key")
        transport_certificate.is_usable()
        self.make("other.crt", "tls.key")
        with self.refuses("needs a certificate and its key"):
            transport_certificate.is_usable()

    def test_names_the_setting_where_the_control_plane_has_a_certificate_and_starts_all_the_same(self):
        self.write("nova.conf", "rabbit://nova@rabbitmq/nova")
        transport_certificate.is_usable()
        transport_certificate.log.assert_not_called()
        self.write("nova.conf", "[oslo_messaging_rabbit]\nssl_cert_file = /etc/rabbitmq/certs/tls.crt\n")
        transport_certificate.is_usable()
        self.assertIn("set controlPlane.transportCertificate", transport_certificate.log.call_args.args[0])
