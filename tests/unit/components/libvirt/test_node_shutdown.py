import json
import signal
import socket
import subprocess
import threading
from unittest import mock

import node_shutdown
import predecessor
import stop_guests
from harness import ScriptTest
from pod import NotReady


class Qemu:
    """A guest's monitor. Its guest obeys the nth press of the power button, and then QEMU waits to be ended."""

    def __init__(self, path, status="running", obeys=1, answers=True, first=b""):
        self.status, self.obeys, self.answers, self.first = status, obeys, answers, first
        self.commands = []
        self.flushed = False
        path.parent.mkdir(parents=True)
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(str(path))
        self.listener.listen(1)
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        with self.listener.accept()[0] as client, client.makefile("rb") as requests:
            client.sendall(self.first + b'{"QMP": {}}\r\n')
            for request in map(json.loads, requests):
                self.commands.append(request["execute"])
                if self.commands.count("system_powerdown") == self.obeys:
                    self.status = "shutdown"
                reply = {"return": {"status": self.status} if request["execute"] == "query-status" else {}}
                if self.answers:
                    client.sendall(
                        b'{"event": "NOISE"}\r\n%s\r\n' % json.dumps({**reply, "id": request["id"]}).encode()
                    )
                if request["execute"] == "quit":
                    threading.Event().wait(0.1)
                    self.flushed = True
                    return

    @property
    def actions(self):
        return [command for command in self.commands if command not in ("qmp_capabilities", "query-status")]


class StopGuests(ScriptTest):
    def setUp(self):
        super().setUp()
        self.said = []
        self.replace(stop_guests, PROC=self.root / "proc", DOMAINS=self.root, log=self.said.append)
        self.system_is("stopping")

    def system_is(self, state):
        systemctl = self.write("bin/systemctl", f"#!/bin/sh\necho {state}\n[ {state} = running ]\n")
        systemctl.chmod(0o755)
        patch = mock.patch.dict("os.environ", PATH=str(systemctl.parent))
        patch.start()
        self.addCleanup(patch.stop)

    def guest(self, name, **behaviour):
        qemu = Qemu(self.root / f"domain-{name}/monitor.sock", **behaviour)
        self.addCleanup(qemu.listener.close)
        return qemu

    def libvirtd(self, command):
        process = subprocess.Popen(["/bin/sleep", "60"])
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        self.write(f"proc/{process.pid}/comm", "libvirtd\n")
        self.write(f"proc/{process.pid}/cmdline", "\0".join([*command, ""]))
        return process

    def test_ends_libvirtd_then_shuts_a_guest_down_and_waits_for_its_cache(self):
        libvirtd, guest = self.libvirtd(predecessor.COMMAND), self.guest("1-a")
        stop_guests.main(60)
        self.assertEqual(libvirtd.wait(10), -signal.SIGKILL)
        self.assertEqual(guest.actions, ["system_powerdown", "quit"])
        self.assertTrue(guest.flushed)
        self.assertEqual(self.said, ["Guest domain-1-a has shut down"])

    def test_does_nothing_when_only_the_unit_is_stopped(self):
        libvirtd, guest = self.libvirtd(predecessor.COMMAND), self.guest("1-a")
        for state in ("running", "degraded", "starting"):
            self.system_is(state)
            stop_guests.main(60)
        self.assertEqual((libvirtd.poll(), guest.commands), (None, []))

    def test_leaves_a_node_alone_that_another_libvirtd_has_taken_over(self):
        libvirtd, guest = self.libvirtd(["libvirtd", "--listen"]), self.guest("1-a")
        stop_guests.main(60)
        self.assertEqual((libvirtd.poll(), guest.commands), (None, []))

    def test_presses_again_for_a_guest_that_missed_it(self):
        self.replace(stop_guests, PRESS_EVERY=0)
        guest = self.guest("1-a", obeys=2)
        stop_guests.main(60)
        self.assertEqual(guest.actions, ["system_powerdown", "system_powerdown", "quit"])

    def test_switches_a_deaf_guest_off_at_the_deadline(self):
        guest = self.guest("1-a", obeys=None)
        stop_guests.main(1)
        self.assertEqual(guest.actions, ["system_powerdown", "quit"])
        self.assertEqual(self.said, ["Guest domain-1-a did not shut down within 1 s, so it was switched off"])

    def test_never_resumes_a_guest(self):
        guests = [self.guest(status, status=status) for status in ("paused", "postmigrate", "inmigrate", "io-error")]
        stop_guests.main(60)
        self.assertEqual([guest.actions for guest in guests], [["quit"]] * 4)

    def test_one_guest_is_held_up_by_no_other(self):
        self.replace(stop_guests, FLUSH_SECONDS=1)
        self.guest("1-hung", answers=False)
        self.write("domain-2-gone/monitor.sock", "")
        self.guest("3-well")
        stop_guests.main(2)
        self.assertEqual(
            self.said,
            [
                "Guest domain-3-well has shut down",
                "Guest domain-1-hung is left to systemd, because its QEMU does not answer: timed out",
            ],
        )

    def test_skips_what_was_meant_for_libvirtd(self):
        guest = self.guest("1-a", first=b'1}]}\r\n12\r\n{"return": [], "id": "libvirt-9"}\r\n')
        stop_guests.main(60)
        self.assertEqual(guest.actions, ["system_powerdown", "quit"])


class Unit(ScriptTest):
    def setUp(self):
        super().setUp()
        self.settings["shutdownSeconds"] = 120
        self.said, self.changes = [], []
        self.state = {"SystemState": "running", "ActiveState": "inactive"}
        self.broken = None
        self.units = self.root / "run/systemd/system"
        self.units.mkdir(parents=True)
        self.replace(node_shutdown, NODE=self.root, log=self.said.append, _on_node=self.on_node)

    def on_node(self, program, *arguments):
        if program == self.broken:
            raise NotReady(f"no {program}")
        if arguments[0] == "show":
            return self.state[arguments[2].removeprefix("--property=")] + "\n"
        if program == "systemctl":
            self.changes.append(arguments[0])
        if arguments[0] == "start":
            self.state["ActiveState"] = "active"
        return ""

    def test_reloads_systemd_only_for_a_change_and_never_stops_the_unit(self):
        node_shutdown.install()
        node_shutdown.install()
        self.assertEqual(self.changes, ["daemon-reload", "start"])
        self.settings["shutdownSeconds"] = 300
        node_shutdown.install()
        self.assertEqual(self.changes, ["daemon-reload", "start"] * 2)
        self.assertIn("stop_guests.py 300\nTimeoutStopSec=360\n", (self.units / node_shutdown.UNIT).read_text())
        self.assertEqual(self.said, [])

    def test_starts_a_unit_that_someone_has_stopped(self):
        node_shutdown.install()
        self.state["ActiveState"] = "inactive"
        node_shutdown.install()
        self.assertEqual(self.state["ActiveState"], "active")

    def test_keeps_libvirtd_from_starting_during_a_shutdown(self):
        self.state["SystemState"] = "stopping"
        with self.refuses("this node is shutting down"):
            node_shutdown.install()
            node_shutdown.check_not_stopping()
        self.assertEqual(self.changes, [])

    def test_goes_on_in_an_image_without_nsenter(self):
        self.replace(node_shutdown, _on_node=mock.Mock(side_effect=FileNotFoundError("no nsenter")))
        with self.refuses("is not installed: no nsenter"):
            node_shutdown.install()
        node_shutdown.check_not_stopping()
        self.assertRegex("".join(self.said), "will cut its guests' power.*no nsenter")

    def test_fails_for_the_doctor_only_where_there_is_a_systemd(self):
        for self.broken in ("python3", "systemctl"):
            with self.refuses(f"no {self.broken}"):
                node_shutdown.install()
        self.units.rename(self.root / "elsewhere")
        node_shutdown.install()
        self.assertEqual(
            [message.split("stop or move them first: ")[1] for message in self.said],
            ["no python3", "no systemctl", "it has no systemd"],
        )
