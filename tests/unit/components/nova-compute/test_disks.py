import json
import os
from unittest import mock

import disks
from harness import ScriptTest

UUID = "457eb676-33da-42ec-9a8c-9293d545c337"
QCOW2, RAW, CEPH, LVM = "in local files", "in raw files", "on Ceph, in a/vms", "on LVM, in nova-vg"
OVERLAY = b"QFI\xfb\0\0\0\3" + (528).to_bytes(8, "big")
FLAT_QCOW2 = b"QFI\xfb\0\0\0\3" + bytes(8)
BOOT_SECTOR = b"\xeb\x63\x90" + bytes(509)


class Disks(ScriptTest):
    def setUp(self):
        super().setUp()
        self.replace(disks, STATE=self.root, RUNNING=self.root, BLOCK_DEVICES=self.root, log=mock.Mock())

    def start(self, place):
        self.settings["disks"] = place
        disks.are_as_set()

    def guest(self, content=None, noted=None, name="disk"):
        self.write(f"instances/{UUID}/console.log", "")
        disk = self.root / "instances" / UUID / name
        if content is not None:
            disk.write_bytes(content)
        if noted:
            disk.with_name("disk.info").write_text(json.dumps({f"/var/lib/nova/instances/{UUID}/{name}": noted}))
        return disk

    def test_moves_disks_elsewhere_only_on_an_empty_node(self):
        self.write("instances/_base/image", "")
        for place in (QCOW2, RAW, LVM, CEPH):
            self.start(place)
        self.guest()
        self.start(CEPH)
        for place in (QCOW2, RAW, LVM):
            with self.refuses(f"have their disks {CEPH}, but nova.disks now says {place}"):
                self.start(place)

    def test_says_that_an_evacuated_servers_folder_counts_as_a_guest(self):
        self.start(CEPH)
        self.guest()
        with self.refuses(f"folder in {self.root}/instances counts as a guest, also one that an evacuation left"):
            self.start(QCOW2)

    def test_never_reads_a_raw_disk_as_qcow2(self):
        self.start(RAW)
        disk = self.guest(BOOT_SECTOR, "raw")
        self.start(RAW)
        with self.refuses(f"in raw files, such as {disk}, but nova.disks now says in local files .qcow2."):
            self.start(QCOW2)
        self.start(RAW)

    def test_is_not_fooled_by_a_header_that_a_guest_wrote_into_its_raw_disk(self):
        self.guest(OVERLAY, "raw")
        for _ in ("with no record", "with one"):
            with self.refuses("in raw files"):
                self.start(QCOW2)
            self.start(RAW)

    def test_keeps_qcow2_overlays_from_a_node_that_turns_raw(self):
        self.guest(OVERLAY, "qcow2")
        for _ in ("with no record", "with one"):
            with self.refuses("in qcow2 files"):
                self.start(RAW)
            self.start(QCOW2)

    def test_finds_a_raw_disk_that_the_record_does_not_know_of_and_takes_the_right_setting(self):
        self.start(QCOW2)
        self.guest(BOOT_SECTOR, name="disk.eph0")
        with self.refuses("in raw files, such as .*disk.eph0"):
            self.start(QCOW2)
        self.start(RAW)

    def test_knows_that_a_resize_converts_a_disk_and_leaves_its_note(self):
        self.start(QCOW2)
        self.guest(FLAT_QCOW2, "raw")
        self.start(QCOW2)
        with self.refuses("in qcow2 files"):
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
            with self.refuses("have their disks in local files"):
                self.start(place)
        disk.unlink()
        self.write("instance-1.xml", "<source protocol='rbd' name='vms/457eb676_disk' index='1'>")
        with self.refuses("have their disks on Ceph"):
            self.start(QCOW2)
        self.start(CEPH)

    def test_finds_the_logical_volume_of_a_stopped_guest(self):
        self.guest()
        self.write("dm-0/dm/name", "system-root\n")
        self.write("dm-1/dm/name", f"nova--vg-{UUID.replace('-', '--')}_disk\n")
        for place in (QCOW2, RAW, CEPH, "on LVM, in nova"):
            with self.refuses(f"have their disks {LVM},"):
                self.start(place)
        self.start(LVM)

    def test_names_a_volume_group_that_the_node_lacks(self):
        self.write("bin/nsenter", '#!/bin/sh\ntest "$5 $6" = "vgs there"\n').chmod(0o755)
        with mock.patch.dict(os.environ, PATH=str(self.root / "bin")):
            self.settings["volumeGroup"] = "there"
            disks.has_volume_group()
            self.settings["volumeGroup"] = "absent"
            with self.refuses("no usable volume group absent"):
                disks.has_volume_group()


class Records(ScriptTest):
    def setUp(self):
        super().setUp()
        self.replace(disks, STATE=self.root, RUNNING=self.root, BLOCK_DEVICES=self.root, log=mock.Mock())
        self.settings["disks"] = "in local files"
        self.record = self.root / "openstack-compute.disks"

    def add_guest(self):
        self.write("instances/457eb676-33da-42ec-9a8c-9293d545c337/disk", "")

    def test_starts_on_a_full_disk_and_keeps_the_record(self):
        self.add_guest()
        with self.full_disk():
            disks.are_as_set()
        self.assertIn("cannot be written", disks.log.call_args.args[0])
        disks.are_as_set()
        with self.full_disk():
            disks.are_as_set()
        self.assertEqual(self.record.read_text(), "in local files")

    def test_leaves_no_outdated_record_on_a_full_disk(self):
        self.record.write_text("on Ceph, in a/vms")
        with self.full_disk():
            disks.are_as_set()
        self.add_guest()
        disks.are_as_set()
        self.assertEqual(self.record.read_text(), "in local files")

    def test_looks_at_the_guests_where_the_record_is_torn(self):
        self.add_guest()
        for torn in ("", "\0" * 14):
            self.record.write_text(torn)
            self.settings["disks"] = "on Ceph, in a/vms"
            with self.refuses("have their disks in local files"):
                disks.are_as_set()
            self.settings["disks"] = "in local files"
            disks.are_as_set()
