import sys
from unittest import mock

import device_paths
import guest_devices
import nova_hooks
import pod
from harness import ScriptTest

GUEST = """<domain><devices>
  <hostdev mode='subsystem' type='pci' managed='yes'>
    <source><address domain='0x0000' bus='0x84' slot='0x00' function='0x0'/></source>
    <address type='pci' domain='0x0000' bus='0x00' slot='0x05' function='0x0'/>
  </hostdev>
  <interface type='hostdev' managed='yes'>
    <source><address type='pci' domain='0x0000' bus='0x01' slot='0x1a' function='0x2'/></source>
  </interface>
  <interface type='direct'><source dev='enp1s0v3' mode='passthrough'/></interface>
  <interface type='bridge'><source bridge='br-int'/></interface>
  <disk type='block'><source dev='/dev/sdb'/></disk>
</devices></domain>"""
DEVICES = ["bus/pci/devices/0000:84:00.0", "bus/pci/devices/0000:01:1a.2", "class/net/enp1s0v3"]

MEDIATED = """<device><name>mdev_1</name><parent>computer</parent><capability type='mdev'>
  <type id='nvidia-35'/><uuid>1</uuid><parent_addr>0000:41:00.4</parent_addr>
</capability></device>"""
PARENT = "class/mdev_bus/0000:41:00.4/mdev_supported_types/nvidia-35"


class GuestDevices(ScriptTest):
    def setUp(self):
        super().setUp()
        pod.LOCKS.mkdir()
        self.libvirt = mock.MagicMock(libvirtError=LookupError)
        connection = self.libvirt.openReadOnly().__enter__()
        connection.listAllDomains.return_value = [mock.Mock(XMLDesc=lambda: GUEST, UUIDString=lambda: "457eb676")]
        connection.listAllDevices.return_value = [
            mock.Mock(XMLDesc=lambda: MEDIATED, **{"name.return_value": "mdev_1"})
        ]
        modules = mock.patch.dict(sys.modules, libvirt=self.libvirt)
        modules.start()
        self.addCleanup(modules.stop)
        self.replace(device_paths, SYS=self.root)
        self.statuses, self.coming = [], []
        clock = mock.Mock(sleep=self.let_a_second_pass, monotonic=lambda: len(self.statuses))
        self.replace(guest_devices, time=clock, log=mock.Mock())

    def let_a_second_pass(self, _):
        self.statuses.append(pod.STATUS.read_text())
        if self.coming:
            self.write(self.coming.pop(0), "")

    def test_waits_for_each_kind_of_device_and_names_it(self):
        self.settings["waitSeconds"] = 10
        self.coming = [*DEVICES, PARENT]
        guest_devices.wait_once_a_boot()
        self.assertEqual(
            [status.split(", which")[0] for status in self.statuses],
            [
                *(f"Waiting: guest 457eb676 needs {self.root / path}" for path in DEVICES),
                f"Waiting: mdev_1 needs {self.root / PARENT}",
            ],
        )
        guest_devices.log.assert_not_called()

    def test_lets_the_other_guests_start_at_the_deadline_and_waits_no_more_in_that_boot(self):
        self.settings["waitSeconds"] = 10
        self.coming = [*DEVICES[1:], PARENT]
        guest_devices.wait_once_a_boot()
        guest_devices.wait_once_a_boot()
        self.assertEqual(len(self.statuses), 10)
        self.assertEqual(pod.STATUS.read_text(), "")
        self.assertIn(f"10 s: guest 457eb676 needs {self.root / DEVICES[0]}. ", guest_devices.log.call_args.args[0])

    def test_takes_no_silence_of_libvirtd_for_a_node_without_devices(self):
        self.libvirt.openReadOnly.side_effect = LookupError("no answer")
        with self.assertRaises(SystemExit):
            guest_devices.wait_once_a_boot()
        self.assertIn("no answer", pod.STATUS.read_text())
        self.assertEqual(list(pod.LOCKS.iterdir()), [])

    def test_still_waits_for_guests_under_a_libvirtd_without_its_driver_for_node_devices(self):
        self.libvirt.openReadOnly().__enter__().listAllDevices.side_effect = LookupError("not supported")
        self.assertEqual(list(guest_devices.needed()), [self.root / path for path in DEVICES])

    def test_spares_nova_only_the_mediated_device_that_has_no_parent(self):
        class Device:
            create = mock.Mock(side_effect=LookupError)
            XMLDesc = mock.Mock(return_value=MEDIATED)
            name = mock.Mock()

        nova_hooks.skip_devices_without_parent(Device)
        self.assertEqual(Device().create(0), 0)
        self.write(PARENT, "")
        with self.assertRaises(LookupError):
            Device().create(0)
