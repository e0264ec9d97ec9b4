import ceph_conf
from harness import ScriptTest

HERE = "[global]\nmon_host = 192.0.2.1\n"
THERE = "[global]\r\n\tfsid = 1234\r\n#fsid=0\r\n\tmon host = [v2:192.0.2.2:3300],\\\r\n192.0.2.3\r\nlog_file = x\r\n"


class CephConf(ScriptTest):
    def clients(self, *clients, disks=None):
        self.settings["ceph"] = [
            {"entry": entry, "user": user, "origin": "Secret s", "holdsDisks": entry == disks}
            for entry, user, _ in clients
        ]
        for entry, _, conf in clients:
            self.write(f"ceph-{entry}.conf", conf)

    def test_gives_a_volumes_user_its_key_though_disks_are_local(self):
        self.clients(("volumes", "cinder", HERE))
        self.assertEqual(ceph_conf.text(), f"{HERE}\n[client.cinder]\nkeyfile = /run/nova/ceph-volumes.key\n")

    def test_leads_a_user_of_another_cluster_to_its_own_monitors(self):
        self.clients(("far", "cinder", THERE), ("near", "nova", HERE), disks="near")
        self.assertEqual(
            ceph_conf.text(),
            f"{HERE}\n[client.nova]\nkeyfile = /run/nova/ceph-near.key\n"
            "\n[client.cinder]\nkeyfile = /run/nova/ceph-far.key\n"
            "fsid = 1234\nmon host = [v2:192.0.2.2:3300],\\\n192.0.2.3\n",
        )

    def test_lets_no_namesake_lead_guests_disks_to_another_cluster(self):
        self.clients(("far", "cinder", THERE), ("near", "cinder", HERE), disks="near")
        self.assertEqual(ceph_conf.text(), f"{HERE}\n[client.cinder]\nkeyfile = /run/nova/ceph-near.key\n")

    def test_waits_for_the_key_of_guests_disks_and_for_no_other(self):
        self.replace(ceph_conf, KEYS=self.root)
        self.clients(("disks", "nova", HERE), ("volumes", "cinder", HERE), disks="disks")
        with self.refuses(r"ceph\.disks\.key is missing or empty.*Secret s"):
            ceph_conf.has_key_of_disks()
        self.write("disks", "a key")
        ceph_conf.has_key_of_disks()
