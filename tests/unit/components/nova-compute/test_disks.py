import json
import os
from unittest import mock

import disks
from disk_location import describe
from harness import ScriptTest

UUID = "457eb676-33da-42ec-9a8c-9293d545c337"
QCOW2, RAW, CEPH, LVM = "qcow2", "raw", "rbd:a/vms", "lvm:nova-vg"
OVERLAY = b"QFI\xfb\0\0\0\3" + (528).to_bytes(8, "big")
FLAT_QCOW2 = b"QFI\xfb\0\0\0\3" + bytes(8)
BOOT_SECTOR = b"\xeb\x63\x90" + bytes(509)


class Node(ScriptTest):
    def setUp(self):
        super().setUp()
        self.replace(disks, STATE=self.root, BLOCK_DEVICES=self.root, log=mock.Mock())
        self.servers, self.moving, self.domains = {UUID}, set(), []

    def start(self, place):
        self.settings["disks"] = place
        disks.are_as_set(self.servers, self.moving, lambda: self.domains)
        disks.record()

    def guest(self, content=None, noted=None, name="disk"):
        self.write(f"instances/{UUID}/console.log", "")
        disk = self.root / "instances" / UUID / name
        if content is not None:
            disk.write_bytes(content)
        if noted:
            disk.with_name("disk.info").write_text(json.dumps({f"/var/lib/nova/instances/{UUID}/{name}": noted}))
        return disk


class Disks(Node):
    def test_moves_disks_elsewhere_only_on_an_empty_node(self):
        self.write("instances/_base/image", "")
        for place in (QCOW2, RAW, LVM, CEPH):
            self.start(place)
        self.guest()
        self.start(CEPH)
        for place in (QCOW2, RAW, LVM):
            with self.refuses(f"have their disks on Ceph, in a/vms, but nova.disks now says {describe(place)}"):
                self.start(place)

    def test_does_not_count_the_folder_of_a_server_that_has_left(self):
        self.start(QCOW2)
        self.guest(OVERLAY)
        self.servers = set()
        self.start(CEPH)

    def test_counts_a_server_whose_resize_may_yet_be_reverted(self):
        self.start(QCOW2)
        self.write(f"instances/{UUID}_resize/disk", "")
        self.servers, self.moving = set(), {UUID}
        with self.refuses("have their disks in local qcow2 files"):
            self.start(CEPH)

    def test_never_reads_a_raw_disk_as_qcow2(self):
        self.start(RAW)
        disk = self.guest(BOOT_SECTOR, "raw")
        self.start(RAW)
        with self.refuses(f"in local raw files, such as {disk}, but nova.disks now says in local qcow2 files"):
            self.start(QCOW2)
        self.start(RAW)

    def test_is_not_fooled_by_a_header_that_a_guest_wrote_into_its_raw_disk(self):
        self.guest(OVERLAY, "raw")
        for _ in ("with no record", "with one"):
            with self.refuses("in local raw files"):
                self.start(QCOW2)
            self.start(RAW)

    def test_keeps_qcow2_overlays_from_a_node_that_turns_raw(self):
        self.guest(OVERLAY, "qcow2")
        for _ in ("with no record", "with one"):
            with self.refuses("in local qcow2 files"):
                self.start(RAW)
            self.start(QCOW2)

    def test_finds_a_raw_disk_that_the_record_does_not_know_of_and_takes_the_right_setting(self):
        self.start(QCOW2)
        self.guest(BOOT_SECTOR, name="disk.eph0")
        with self.refuses("in local raw files, such as .*disk.eph0"):
            self.start(QCOW2)
        self.start(RAW)

    def test_knows_that_a_resize_converts_a_disk_and_leaves_its_note(self):
        self.start(QCOW2)
        self.guest(FLAT_QCOW2, "raw")
        self.start(QCOW2)
        with self.refuses("in local qcow2 files"):
            self.start(RAW)

    def test_takes_the_qcow2_files_that_nova_makes_itself_when_it_does_not_force_raw_images(self):
        self.guest(FLAT_QCOW2, "qcow2")
        self.start(RAW)

    def test_passes_over_config_drives_and_files_that_were_never_written(self):
        self.guest(BOOT_SECTOR, name="disk.config")
        self.guest(b"")
        self.start(QCOW2)

    def test_looks_at_guests_that_something_else_started(self):
        disk = self.guest(OVERLAY)
        for place in (CEPH, LVM):
            with self.refuses("have their disks in local qcow2 files"):
                self.start(place)
        disk.unlink()
        self.domains.append("<source protocol='rbd' name='vms/457eb676_disk' index='1'>")
        with self.refuses("have their disks on Ceph"):
            self.start(QCOW2)
        self.start(CEPH)

    def test_finds_the_logical_volume_of_a_stopped_guest(self):
        self.guest()
        self.write("dm-0/dm/name", "system-root\n")
        self.write("dm-1/dm/name", f"nova--vg-{UUID.replace('-', '--')}_disk\n")
        for place in (QCOW2, RAW, CEPH, "lvm:nova"):
            with self.refuses("have their disks on LVM, in nova-vg,"):
                self.start(place)
        self.start(LVM)

    def test_names_a_volume_group_that_the_node_lacks(self):
        self.write("bin/nsenter", '#!/bin/sh\ntest "$5 $6" = "vgs there"\n').chmod(0o755)
        with mock.patch.dict(os.environ, PATH=str(self.root / "bin")):
            self.settings["disks"] = "lvm:there"
            disks.has_volume_group()
            self.settings["disks"] = "lvm:absent"
            with self.refuses("no usable volume group absent"):
                disks.has_volume_group()


class Records(Node):
    def setUp(self):
        super().setUp()
        self.record, self.old = self.root / disks.RECORD, self.root / "openstack-compute.disks"

    def test_of_earlier_releases_become_tokens_and_still_protect_the_guests(self):
        self.guest()
        sentences = ["in local files", "in raw files", "on Ceph, in a/vms", "on LVM, in nova-vg"]
        for sentence, token in zip(sentences, [QCOW2, RAW, CEPH, LVM], strict=True):
            self.old.write_text(sentence)
            with self.refuses(f"have their disks {describe(token)},"):
                self.start("rbd:a/other")
            self.assertEqual(self.old.read_text(), sentence)
            self.start(token)
            self.assertEqual((self.record.read_text(), self.old.exists()), (token, False))

    def test_starts_on_a_full_disk_and_keeps_the_record(self):
        self.guest(b"")
        with self.full_disk():
            self.start(QCOW2)
        self.assertIn("cannot be written", disks.log.call_args.args[0])
        self.start(QCOW2)
        with self.full_disk():
            self.start(QCOW2)
        self.assertEqual(self.record.read_text(), QCOW2)

    def test_leaves_no_outdated_record_on_a_full_disk(self):
        self.record.write_text(CEPH)
        with self.full_disk():
            self.start(QCOW2)
        self.guest(b"")
        self.start(QCOW2)
        self.assertEqual(self.record.read_text(), QCOW2)

    def test_looks_at_the_guests_where_the_record_is_torn(self):
        self.guest(b"")
        for torn in ("", "\0" * 14):
            self.record.write_text(torn)
            with self.refuses("have their disks in local qcow2 files"):
                self.start(CEPH)
            self.start(QCOW2)
