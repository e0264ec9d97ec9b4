from unittest import mock

import leftovers
from harness import ScriptTest

UUID = "457eb676-33da-42ec-9a8c-9293d545c337"


class Leftovers(ScriptTest):
    def setUp(self):
        super().setUp()
        self.mount("ext4")
        self.replace(leftovers, INSTANCES=self.root / "instances", MOUNTS=self.root / "mounts", log=mock.Mock())
        self.nova = mock.Mock(
            **{"servers_with_a_claim.return_value": set(), "shares_instances_path.return_value": False}
        )
        self.folder = self.write(f"instances/{UUID}/console.log", "").parent

    def mount(self, kind):
        self.write("mounts", f"/dev/a / ext4 rw 0 0\nb {self.root} {kind} rw 0 0\nc {self.root}/inst nfs rw 0 0\n")

    def is_removed(self):
        leftovers.remove(self.nova)
        return not self.folder.exists()

    def test_go_and_take_nothing_else_along(self):
        others = [self.write(f"instances/{name}/console.log", "") for name in ("_base", f"{UUID}_resize")]
        self.assertTrue(self.is_removed())
        self.assertTrue(all(path.exists() for path in others))

    def test_stay_with_anything_in_them_that_may_be_data(self):
        for name in ("disk", "disk.eph0", "disk.config", "swtpm-1", "notes"):
            path = self.write(f"instances/{UUID}/{name}", "")
            self.assertFalse(self.is_removed(), name)
            path.unlink()

    def test_stay_while_their_server_may_need_them_or_nova_cannot_say(self):
        self.nova.servers_with_a_claim.return_value = {UUID}
        self.assertFalse(self.is_removed())
        self.nova.servers_with_a_claim.side_effect = OSError
        self.assertFalse(self.is_removed())

    def test_of_a_revert_go_before_nova_has_the_server_elsewhere(self):
        self.nova.servers_with_a_claim.return_value = {UUID}
        leftovers.remove_after_revert(self.nova, UUID)
        self.assertFalse(self.folder.exists())

    def test_stay_where_other_hosts_may_use_the_directory(self):
        for kind in ("nfs4", "ceph", "fuse.glusterfs", "gfs2"):
            self.mount(kind)
            self.assertFalse(self.is_removed(), kind)
        self.mount("xfs")
        self.nova.shares_instances_path.return_value = True
        self.assertFalse(self.is_removed())
