"""What the node reserves, and what it takes back out of Placement."""

import json

import node_options
import provider_record
import reserves
from harness import ScriptTest

GIB = 1024


class Reserves(ScriptTest):
    def setUp(self):
        super().setUp()
        self.replace(node_options, SNAPSHOT=self.root)
        self.replace(reserves, MEMORY_INFO=self.write("meminfo", "Hugetlb:  0 kB\n"))
        self.write("nova.conf", "[DEFAULT]\n")
        self.settings["disks"] = "qcow2"

    def reserved(self, total, used=0, ratio=1.0, name="MEMORY_MB", by_nova=512, before=512):
        inventory = {name: {"total": total, "reserved": by_nova, "allocation_ratio": ratio}}
        self.reserves = reserves.Reserves()
        self.reserves.apply(inventory, {name: {"reserved": before}}, lambda: {name: used})
        return inventory[name]["reserved"]

    def test_are_in_proportion_to_the_node(self):
        sizes = [4, 16, 100, 1024]
        self.assertEqual([self.reserved(size * GIB) / GIB for size in sizes], [1, 2, 10, 32])

    def test_leave_all_hugepages_to_guests(self):
        self.write("meminfo", f"HugePages_Total: 0\nHugetlb:  {496 * GIB * 1024} kB\n")
        self.assertEqual(self.reserved(512 * GIB), 16 * GIB)

    def test_take_disk_only_from_the_nodes_own_file_system(self):
        for disks, reserved in {"qcow2": 150, "raw": 150, "lvm:vg": 0, "rbd:a/vms": 0}.items():
            self.settings["disks"] = disks
            self.assertEqual(self.reserved(1000, name="DISK_GB", by_nova=0, before=0), reserved)

    def test_never_put_a_host_over_its_capacity_and_grow_as_guests_leave(self):
        for ratio in (0.9, 1.0, 1.1, 1.5):
            for used in range(int(92_000 * ratio), int(102_000 * ratio), 97):
                reserved = self.reserved(102_400, used, ratio)
                self.assertGreaterEqual(int((102_400 - reserved) * ratio), used)
        self.assertEqual(self.reserved(102_400, 100_000), 2400)
        self.assertEqual(self.reserves.shortfalls, [{"resource": "MEMORY_MB", "reserved": 2400, "wanted": 10_240}])
        self.assertEqual((self.reserved(102_400, 50_000, before=2400), self.reserves.shortfalls), (10_240, []))

    def test_follow_the_stacks_setting_and_leave_a_mistake_for_placement_to_refuse(self):
        self.write("nova.conf", "[DEFAULT]\nreserved_host_memory_mb = 1\n")
        self.assertEqual(self.reserved(102_400, by_nova=0), 0)
        self.assertEqual(self.reserved(102_400, used=100_000, by_nova=8000), 2400)
        self.assertEqual(self.reserved(102_400, by_nova=200_000), 200_000)


class Record(ScriptTest):
    def setUp(self):
        super().setUp()
        self.replace(provider_record, RECORD=self.root / "record")
        self.ratio, self.traits = 4.0, set()

    def start(self, traits=(), ratio=None, is_killed=False):
        """Does to Placement what nova and its hook do."""
        self.settings["traits"] = list(traits)
        configured, record = {"VCPU": ratio} if ratio else {}, provider_record.ProviderRecord()
        dropped = record.dropped_ratios({"VCPU": {"allocation_ratio": self.ratio}}, configured)
        record.prepare(configured, self.traits)
        if not is_killed:
            self.ratio = ratio or (4.0 if dropped else self.ratio)
            self.traits = (self.traits - record.dropped_traits()) | set(traits)
            record.commit()
        return self.ratio, self.traits

    def test_removes_what_the_stack_no_longer_sets_even_after_a_kill(self):
        self.start()
        self.assertEqual(self.start(["CUSTOM_A"], 8.0), (8.0, {"CUSTOM_A"}))
        self.start(is_killed=True)
        self.assertEqual(self.start(), (4.0, set()))
        self.assertEqual(json.loads((self.root / "record").read_text()), {"ratios": {}, "traits": []})

    def test_keeps_what_an_operator_has_set(self):
        self.start(ratio=8.0)
        self.ratio, self.traits = 6.0, {"CUSTOM_A", "CUSTOM_B"}
        self.start(["CUSTOM_B"])
        self.assertEqual(self.start(), (6.0, {"CUSTOM_A", "CUSTOM_B"}))

    def test_takes_the_listed_traits_of_an_earlier_release_for_its_own(self):
        self.traits = {"CUSTOM_A"}
        self.start(["CUSTOM_A"])
        self.assertEqual(self.start(), (4.0, set()))

    def test_ends_the_leave_to_lose_disks_when_the_host_is_back(self):
        self.traits = {"CUSTOM_EVACUATE_WITH_DISK_LOSS"}
        self.assertEqual(self.start(), (4.0, set()))

    def test_leaves_the_end_of_an_evacuation_to_computectl(self):
        self.traits = {"CUSTOM_EVACUATE_IN_PROGRESS"}
        self.assertEqual(self.start(), (4.0, {"CUSTOM_EVACUATE_IN_PROGRESS"}))
