import base64
from unittest import mock

import copy_transport
import node_options
from harness import ScriptTest

URL = "rabbit://nova:a$$b%25@rabbitmq:5672/nova"
CONF = f"""[DEFAULT]
transport_url = {URL}
[database]
connection = mysql+pymysql://nova:marker@mariadb/nova
[neutron]
password = marker
[oslo_messaging_notifications]
transport_url = rabbit://other:marker@rabbitmq/
[oslo_messaging_rabbit]
rabbit_quorum_queue = true
rabbit_password = marker
use_queue_manager = "true"
"""


def encoded(text):
    return base64.b64encode(text.encode()).decode()


class Copy(ScriptTest):
    def setUp(self):
        super().setUp()
        self.secrets = {"source": {"data": {"a.conf": encoded(CONF), "b.conf": encoded("marker")}}, "copy": {}}
        self.writes = 0
        self.replace(copy_transport, kube=mock.Mock(call=self.call), log=mock.Mock())

    def call(self, method, _group, resource, body=None, namespace="", **_):
        self.assertEqual(namespace, "openstack")
        name = resource.removeprefix("secrets/")
        if method == "PUT":
            self.secrets[name], self.writes = body, self.writes + 1
        return self.secrets[name]

    def copied(self, key="a.conf"):
        copy_transport.copy("openstack", "source", "copy", key)
        (value,) = self.secrets["copy"]["data"].values()
        return base64.b64decode(value).decode()

    def as_nova_reads(self, text):
        self.replace(node_options, CREDENTIALS=self.root)
        self.settings["secretOptions"] = [{"setting": node_options.TRANSPORT, "origin": "", "options": [["a", "b"]]}]
        self.write(node_options.TRANSPORT, text)
        return node_options.of_credentials(), node_options.of_queues()

    def test_gives_nova_the_same_options_and_no_other_password(self):
        copy = self.copied()
        self.assertNotIn("marker", copy)
        url, queues = self.as_nova_reads(copy)
        self.assertEqual((url, queues), self.as_nova_reads(CONF))
        self.assertEqual((list(url.values()), len(queues)), ([URL.replace("$$", "$")], 2))

    def test_writes_only_when_a_hypervisor_would_see_a_change(self):
        self.copied()
        self.secrets["source"]["data"]["a.conf"] = encoded(CONF.replace("marker", "other"))
        self.copied()
        self.assertEqual(self.writes, 1)
        self.secrets["source"]["data"]["a.conf"] = encoded(CONF.replace("@rabbitmq:", "@next:"))
        self.assertIn("@next:", self.copied())

    def test_keeps_the_last_copy_and_repeats_no_value_when_the_source_is_wrong(self):
        self.copied()
        for key in ("b.conf", "absent"):
            with self.refuses(f'^key "{key}" of Secret source is missing, or no nova.conf') as refusal:
                self.copied(key)
            self.assertNotIn("marker", str(refusal.exception))
        self.assertEqual(self.writes, 1)
