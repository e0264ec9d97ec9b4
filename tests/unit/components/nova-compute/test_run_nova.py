"""tests/engine/parsers-nova.test.ts tries the watch on nova's real classes."""

import socket
import sys
from types import SimpleNamespace
from unittest import mock

import ceph_access
import ceph_keys
import node_options
import nova_report
import open_vswitch
import run_nova
from harness import ScriptTest
from nova_errors import explain
from nova_watch import NovaWatch


def error_of(module, name, text="oops", **attributes):
    return type(name, (Exception,), {"__module__": module, **attributes})(text)


class RunNova(ScriptTest):
    def setUp(self):
        super().setUp()
        self.settings["ceph"] = []
        self.replace(run_nova, SIGNS=self.root, **dict.fromkeys(["threading", "signal", "traceback"], mock.Mock()))
        self.replace(run_nova, nova_report=mock.Mock(), migration_guard=mock.Mock())
        self.replace(NovaWatch, attach=mock.Mock())
        self.modules = mock.Mock()

    def run_main(self):
        with (
            mock.patch.dict(sys.modules, {"nova.cmd.compute": self.modules.compute}, libvirt=self.modules.libvirt),
            mock.patch.object(sys, "argv", ["run_nova.py"]),
            self.assertRaises(SystemExit) as ended,
        ):
            run_nova.main()
        return ended.exception.code, (self.root / "status").read_text()

    def test_gives_libvirt_its_event_loop_before_nova_can_connect(self):
        self.run_main()
        self.assertEqual(
            self.modules.mock_calls, [mock.call.libvirt.virEventRegisterDefaultImpl(), mock.call.compute.main()]
        )

    def test_ends_with_novas_exception_as_its_last_words(self):
        self.modules.compute.main.side_effect = error_of("keystoneauth1.exceptions", "ConnectFailure")
        data = '{"state": "cannot-start", "awaited": null, "fault": "remote"}'
        self.assertEqual(self.run_main(), (1, f"Cannot start: ConnectFailure: oops\n{data}"))

    def test_leaves_no_stale_status_over_the_log_of_any_other_end(self):
        self.write("status", "Waiting: nova-compute is starting")
        self.modules.compute.main.side_effect = SystemExit(1)
        self.assertEqual(self.run_main(), (1, ""))

    def test_takes_a_nova_that_does_not_say_whether_it_is_connected_for_not_ready(self):
        with self.assertRaises(AttributeError):
            NovaWatch()._heartbeat(mock.Mock(), None, SimpleNamespace(renamed=True))


class Errors(ScriptTest):
    def test_are_remote_if_another_service_is_anywhere_behind_them(self):
        error = error_of("nova.exception", "ServiceUnavailable")
        self.assertEqual(explain(error).fault, "local")
        error.__context__ = error_of("openstack.exceptions", "ServiceDiscoveryException")
        self.assertEqual(explain(error).fault, "remote")

    def test_tell_a_lost_libvirt_from_its_refusal(self):
        lost, refusal = (error_of("libvirt", "libvirtError", get_error_domain=lambda _, d=d: d) for d in (7, 31))
        self.assertEqual((explain(lost).awaited["kind"], explain(lost).fault), ("libvirt", None))
        self.assertEqual(explain(refusal).fault, "local")

    def test_show_no_password_of_a_url(self):
        error = ValueError("bad URL rabbit://nova:mar@ker@a:1,nova:marker@b/nova")
        self.assertEqual(str(explain(error)), "ValueError: bad URL rabbit://***@b/nova")


class OpenVswitch(ScriptTest):
    def setUp(self):
        super().setUp()
        self.replace(node_options, SNAPSHOT=self.root)

    def test_must_answer_where_nova_looks_for_it(self):
        self.write("nova.conf", f'[os_vif_ovs]\novsdb_connection = "unix:{self.root}/db.sock"\n')
        with socket.socket(socket.AF_UNIX) as server:
            server.bind(f"{self.root}/db.sock")
            with self.refuses("does not answer at unix:.*refused"):
                open_vswitch.socket_opens()
            server.listen()
            open_vswitch.socket_opens()

    def test_must_let_nova_in_unless_it_goes_through_a_program_that_runs_as_root(self):
        conf = "[os_vif_ovs]\novsdb_connection = unix:/db.sock\n"
        with mock.patch.object(socket.socket, "connect", side_effect=PermissionError):
            self.write("nova.conf", conf)
            with self.refuses("may not open"):
                open_vswitch.socket_opens()
            self.write("nova.conf", f"{conf}ovsdb_interface = vsctl\n")
            open_vswitch.socket_opens()

    def test_is_not_needed_without_a_backend(self):
        self.write("nova.conf", "[DEFAULT]\n")
        self.assertIsNone(open_vswitch.socket_opens())


class CephKeys(ScriptTest):
    def test_a_new_pod_keeps_the_key_that_libvirt_has_while_ceph_refuses_the_secrets(self):
        self.settings["ceph"] = [{"entry": "a", "user": "cinder", "origin": "Secret s", "holdsDisks": False}]
        self.replace(ceph_access, IN_USE=self.root)
        self.replace(ceph_keys, KEYS=self.root, run=lambda *_, stdin, **__: f"connect {0 if stdin == b'GOOD' else 13}")
        self.write("a", "EVIL")
        ceph_access.CephAccess({"a": "GOOD"}).follow()

        access = ceph_access.CephAccess()
        self.assertEqual((access.problems(), len(access.doubts())), ([], 1))
        in_use = ceph_access.key_file("a")
        self.assertEqual((in_use.read_text(), in_use.stat().st_mode & 0o777), ("GOOD", 0o600))

        in_use.unlink()
        self.assertEqual([problem.fault for problem in ceph_access.CephAccess().problems()], ["remote"])


class Placement(ScriptTest):
    def test_differs_in_a_ratio_that_nova_kept_and_not_in_the_digits_that_it_drops(self):
        conf = {"reserved_host_cpus": 0, "reserved_host_memory_mb": 512, "ram_allocation_ratio": 1.3333333}
        conf |= {"cpu_allocation_ratio": None, "initial_cpu_allocation_ratio": 4.0, "disk_allocation_ratio": 1.0}
        inventories = {
            "VCPU": {"reserved": 0, "allocation_ratio": 8.0},
            "MEMORY_MB": {"reserved": 512, "allocation_ratio": 1.33333},
        }
        (found,) = nova_report.differences(inventories, conf)
        self.assertEqual(list(found.values()), ["VCPU", "allocation_ratio", 8.0, "initial_cpu_allocation_ratio", 4.0])


class Report(ScriptTest):
    def test_says_whether_the_host_is_disabled_now_and_not_at_the_last_heartbeat(self):
        objects = mock.Mock()
        self.replace(nova_report, _objects=lambda: objects, admin_context=mock.Mock(), _conf=mock.MagicMock())
        service = mock.MagicMock()
        service.manager.rt.compute_nodes = {"node1": mock.Mock()}
        for now in (False, True):
            service.service_ref.disabled = not now
            objects.Service.get_by_compute_host.return_value.disabled = now
            self.assertIs(nova_report.host(service)["disabled"], now)
