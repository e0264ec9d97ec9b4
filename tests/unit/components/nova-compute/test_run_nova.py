"""tests/engine/nova-hooks.test.ts tries the hooks on nova's real classes."""

import json
import socket
import sys
from types import SimpleNamespace
from unittest import mock

import ceph_access
import ceph_keys
import live_migration
import node_options
import nova_hooks
import open_vswitch
import questions
import run_nova
from harness import ScriptTest
from nova_errors import explain


def error_of(module, name, text="oops", **attributes):
    return type(name, (Exception,), {"__module__": module, **attributes})(text)


class RunNova(ScriptTest):
    def setUp(self):
        super().setUp()
        self.settings.update(ceph=[], zoneLabel=None, aggregates=None, traits=[])
        self.replace(run_nova, SIGNS=self.root, **dict.fromkeys(["threading", "signal", "traceback"], mock.Mock()))
        self.replace(run_nova, questions=mock.Mock())
        self.replace(nova_hooks, wrap=mock.Mock(), Reserves=mock.Mock(), ProviderRecord=mock.Mock())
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

    def test_fits_live_migrations_to_their_guests(self):
        self.run_main()
        nova_hooks.wrap.assert_any_call("libvirt:virDomain.migrateToURI3", live_migration.migrate)

    def test_guards_each_move_before_nova_makes_its_service(self):
        def attached():
            return {call.args[0].partition(":")[2]: call.args[1] for call in nova_hooks.wrap.call_args_list}

        def make_service():
            attached()["Service.__init__"](lambda: guards.update(attached()), mock.Mock())

        guards = {}
        self.replace(nova_hooks, evacuation_gate=mock.Mock())
        self.modules.compute.main.side_effect = make_service
        self.run_main()
        expected = {
            "LibvirtDriver.check_can_live_migrate_source": "live_departure",
            "LibvirtDriver.check_can_live_migrate_destination": "live_arrival",
            "LibvirtDriver.pre_live_migration": "live_copy",
            "LibvirtDriver.migrate_disk_and_power_off": "cold_departure",
            "ResourceTracker.instance_claim": "new_arrival",
            "ResourceTracker.resize_claim": "cold_arrival",
            "LibvirtDriver.finish_migration": "cold_finish",
            "ResourceTracker.rebuild_claim": "evacuation",
        }
        self.assertEqual({method: hook.__name__ for method, hook in guards.items() if method in expected}, expected)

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
            nova_hooks.Hooks().heartbeat(mock.Mock(), SimpleNamespace(renamed=True))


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

    def test_say_which_release_the_cells_oldest_hypervisor_allows(self):
        def beside(level):
            return explain(error_of("nova.exception", "TooOldComputeService", kwargs={"min_service_level": level}))

        self.assertEqual(beside(70).fault, "local")
        self.assertRegex(str(beside(70)), 'too new .* or set release to "2025.2"')
        self.assertRegex(str(beside(66)), 'or set release to "2025.1"')
        self.assertNotIn("set release", str(beside(61)))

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

    def test_must_have_its_switch_too(self):
        self.write("nova.conf", f"[os_vif_ovs]\novsdb_connection = unix:{self.root}/db.sock\n")
        self.replace(open_vswitch, SOCKETS=self.write("unix", "0: 2 0 10000 1 1 7 /run/openvswitch/db.sock\n"))
        with socket.socket(socket.AF_UNIX) as server:
            server.bind(f"{self.root}/db.sock")
            server.listen()
            with self.refuses("ovs-vswitchd does not run"):
                open_vswitch.is_at_work()
            self.write("unix", "0: 2 0 10000 1 1 8 /var/run/openvswitch/br-int.mgmt\n")
            open_vswitch.is_at_work()

    def test_tells_a_stopped_guests_port_from_a_missing_uplink(self):
        def verdict(*rows):
            client, server = socket.socketpair()
            self.replace(open_vswitch, _connect=lambda: client)
            with server:
                server.sendall(json.dumps({"id": 0, "result": [{"rows": rows}], "error": None}).encode())
                return open_vswitch.has_port_without_device()

        uplink = {"error": "could not open network device bond0 (No such device)", "external_ids": ["map", []]}
        guest = {**uplink, "external_ids": ["map", [["iface-id", "a"], ["vm-uuid", "b"]]]}
        self.assertTrue(verdict(guest))
        for rows in ([], [uplink], [guest, uplink], [{**guest, "error": "could not add network device"}]):
            self.assertFalse(verdict(*rows))

    def test_is_not_needed_without_a_backend(self):
        self.write("nova.conf", "[DEFAULT]\n")
        self.assertIsNone(open_vswitch.is_at_work())


class CephKeys(ScriptTest):
    def test_a_new_pod_keeps_the_key_that_libvirt_has_while_ceph_refuses_the_secrets(self):
        client = {"entry": "a", "user": "cinder", "origin": "Secret s", "holdsDisks": False, "replacedBy": None}
        self.settings["ceph"] = [client]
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

        client["replacedBy"] = "b"
        self.assertEqual(ceph_access.CephAccess().problems(), [])


class Placement(ScriptTest):
    def test_differs_in_a_ratio_that_nova_kept_and_not_in_the_digits_that_it_drops(self):
        conf = {"reserved_host_cpus": 0, "reserved_host_memory_mb": 512, "ram_allocation_ratio": 1.3333333}
        conf |= {"cpu_allocation_ratio": None, "initial_cpu_allocation_ratio": 4.0, "disk_allocation_ratio": 1.0}
        inventories = {
            "VCPU": {"reserved": 0, "allocation_ratio": 8.0},
            "MEMORY_MB": {"reserved": 512, "allocation_ratio": 1.33333},
        }
        (found,) = questions.differences(inventories, conf)
        self.assertEqual(list(found.values()), ["VCPU", "allocation_ratio", 8.0, "initial_cpu_allocation_ratio", 4.0])


class Wrapping(ScriptTest):
    def setUp(self):
        super().setUp()

        class Driver:
            def plug(self, port, bridge="br-int"):
                return port, bridge

        self.driver = Driver
        patch = mock.patch.dict(sys.modules, driver=SimpleNamespace(Driver=Driver))
        patch.start()
        self.addCleanup(patch.stop)

    def test_gives_a_hook_its_arguments_however_they_were_passed_and_lets_it_change_them(self):
        nova_hooks.wrap("driver:Driver.plug", lambda proceed, port: proceed(port=port + 1))
        self.assertEqual([self.driver().plug(1), self.driver().plug(bridge="b", port=1)], [(2, "br-int"), (2, "b")])

    def test_fails_at_once_for_an_argument_that_is_gone(self):
        with self.assertRaisesRegex(TypeError, "Driver.plug has no argument vif"):
            nova_hooks.wrap("driver:Driver.plug", lambda proceed, vif: proceed())
