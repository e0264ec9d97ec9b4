import sys
from types import SimpleNamespace
from unittest import mock

import run_nova
from harness import ScriptTest


class RunNova(ScriptTest):
    def setUp(self):
        super().setUp()
        self.replace(run_nova, SIGNS=self.root, threading=mock.Mock(), signal=mock.Mock())

    def test_takes_a_nova_that_does_not_say_whether_it_is_connected_for_not_ready(self):
        driver = SimpleNamespace(_report_state=mock.Mock())
        run_nova.record_heartbeats(driver)
        with self.assertRaises(AttributeError):
            driver._report_state(driver, SimpleNamespace(renamed=True))
        self.assertFalse((self.root / "reported").exists())

    def test_gives_libvirt_its_event_loop_before_nova_can_connect(self):
        modules = mock.Mock()
        names = {"nova.cmd.compute": modules.compute, "nova.servicegroup.drivers.db": modules.db}
        with (
            mock.patch.dict(sys.modules, names, libvirt=modules.libvirt),
            mock.patch.object(sys, "argv", ["run_nova.py"]),
            self.assertRaises(SystemExit),
        ):
            run_nova.main()
        self.assertEqual(
            modules.mock_calls, [mock.call.libvirt.virEventRegisterDefaultImpl(), mock.call.compute.main()]
        )
