import os
from unittest import mock

import node_needs
import node_options
from harness import ScriptTest

URL = "rabbit://nova:a%24b@rabbitmq:5672/nova"


class Credentials(ScriptTest):
    def read(self, setting, text):
        self.replace(node_options, CREDENTIALS=self.root)
        self.settings["secretOptions"] = [{"setting": setting, "origin": "Secret s", "options": [["a", "b"]]}]
        self.write(setting, text)
        return node_options.of_credentials()[("a", "b")]

    def test_takes_the_transport_url_bare_or_from_a_whole_nova_conf(self):
        self.assertEqual(self.read("controlPlane.transportUrl", f"{URL}\n"), URL)
        conf = f"[DEFAULT]\ntransport_url = {URL}\n[other]\ntransport_url = other\n[pci]\nalias = 1\nalias = 2\n"
        self.assertEqual(self.read("controlPlane.transportUrl", conf), URL)

    def test_follows_the_queue_settings_of_a_whole_nova_conf_and_nothing_else_in_it(self):
        self.read("controlPlane.transportUrl", URL)
        self.assertEqual(node_options.of_queues(), {})
        queues = "[oslo_messaging_rabbit]\namqp_durable_queues = true\nssl_key_file = /theirs\n"
        self.read("controlPlane.transportUrl", f"[DEFAULT]\ntransport_url = {URL}\nssl = x\n{queues}")
        self.assertEqual(node_options.of_queues(), {("oslo_messaging_rabbit", "amqp_durable_queues"): "true"})

    def test_refuses_without_repeating_the_value(self):
        for setting, text, message in [
            ("controlPlane.transportUrl", "http://nova:marker@rabbitmq:15672", "no rabbit:// URL"),
            ("controlPlane.keystone.password", "marker\n[DEFAULT]", "line break"),
            ("controlPlane.keystone.password", "\n", "missing or empty"),
        ]:
            with self.refuses(f"^{setting} .*{message}.*Secret s") as caught:
                self.read(setting, text)
            self.assertNotIn("marker", str(caught.exception))


class Needs(ScriptTest):
    def test_names_a_cpu_that_the_node_lacks(self):
        self.replace(node_needs, ONLINE_CPUS=self.write("online", "0-3,8\n"))
        self.settings["cpus"] = "0,3,8"
        node_needs.has_cpus()
        self.settings["cpus"] = "3,4"
        with self.refuses("names CPU 4, but this node has only 0-3,8"):
            node_needs.has_cpus()

    def test_wants_the_nodes_own_initiator_name(self):
        self.replace(node_needs, INITIATOR_NAME=self.write("name", "GenerateName=yes\n"))
        with self.refuses("names no initiator"):
            node_needs.has_initiator_name()
        self.write("name", "## a comment\nInitiatorName=iqn.2004-10.com.example:1\n")
        node_needs.has_initiator_name()

    def test_names_a_program_that_the_image_or_the_node_lacks(self):
        self.write("bin/nsenter", "#!/bin/sh\nexit 1\n").chmod(0o755)
        self.settings.update(imagePrograms=["mount.nfs"], nodePrograms={"iscsiadm": "nova.volumes"})
        with mock.patch.dict(os.environ, PATH=str(self.root / "bin")):
            with self.refuses("this image lacks mount.nfs"):
                node_needs.has_programs()
            self.write("bin/mount.nfs", "").chmod(0o755)
            with self.refuses("the node lacks iscsiadm, which nova.volumes needs"):
                node_needs.has_programs()

    def test_borrows_the_nodes_cryptsetup_only_if_the_image_has_none(self):
        self.write("on-node.sh", "")
        self.settings["nodePrograms"] = {"iscsiadm": "nova.volumes"}
        self.write("full/cryptsetup", "").chmod(0o755)
        for image, wrapped in ("full", {"iscsiadm"}), ("bare", {"iscsiadm", "cryptsetup"}):
            wrappers = self.root / f"wrappers-{image}"
            wrappers.mkdir()
            self.replace(node_needs, SNAPSHOT=self.root, WRAPPERS=wrappers, CRYPTSETUP_LOCKS=self.root / "cryptsetup")
            with mock.patch.dict(os.environ, PATH=str(self.root / image)):
                node_needs.wrap_node_programs()
            self.assertEqual({path.name for path in wrappers.iterdir()}, wrapped)

    def test_adds_the_vendors_flag_for_nesting_if_the_node_allows_it(self):
        self.replace(node_options, MODULES=self.root)
        self.write("kvm_amd/parameters/nested", "0\n")
        with self.refuses("allows no nesting"):
            node_options._nesting(["pcid"])
        self.write("kvm_amd/parameters/nested", "1\n")
        self.assertEqual(node_options._nesting(["pcid"]), {("libvirt", "cpu_model_extra_flags"): "pcid,svm"})


class Identity(ScriptTest):
    def test_drops_a_compute_id_only_if_it_holds_nothing(self):
        self.replace(node_needs, STATE=self.root)
        for text, kept in ("", False), ("\0" * 36, False), ("457eb676", True):
            identity = self.write("compute_id", text)
            node_needs.drop_empty_identity()
            self.assertEqual(identity.exists(), kept)
