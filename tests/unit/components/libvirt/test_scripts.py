import os
import subprocess
from unittest import mock

import ceph_keys
import ceph_secrets
import cgroups
import guests
import node_check
import predecessor
import qemu_user
import reloads
import report
from harness import ScriptTest
from pod import NotReady


class Cgroups(ScriptTest):
    def setUp(self):
        super().setUp()
        self.replace(cgroups, PROC=self.root / "proc")

    def memberships(self, node, pod, moved):
        for process, text in (("1", node), ("self", pod), ("7", moved)):
            self.write(f"proc/{process}/cgroup", text)

    def test_joins_every_mounted_hierarchy_known_or_not(self):
        tree = self.root / "sys/fs/cgroup"
        for name, text in (
            ("cpuset/cpuset.cpus", "0-3"),
            ("cpuset/cpuset.mems", "0"),
            ("newthing/tasks", ""),
            ("unified/cgroup.controllers", ""),
        ):
            self.write(f"sys/fs/cgroup/{name}", text)
        kinds = {"cpuset": "cgroup", "newthing": "cgroup", "unified": "cgroup2"}
        self.write("proc/self/mounts", "".join(f"none {tree}/{name} {kind} rw 0 0\n" for name, kind in kinds.items()))
        self.memberships("0::/init.scope", "0::/kubepods/a", f"0::/{cgroups.NAME}")

        cgroups.move_out(7)

        self.assertEqual([(tree / name / cgroups.NAME / "cgroup.procs").read_text() for name in kinds], ["7"] * 3)
        self.assertEqual((tree / "cpuset" / cgroups.NAME / "cpuset.cpus").read_text(), "0-3")

    def test_judges_where_a_process_ended_up(self):
        for node, pod, moved, inside in [
            ("1:pids:/\n2:misc:/", "1:pids:/pod\n2:misc:/pod", "1:pids:/ours\n2:misc:/pod", ["misc"]),
            ("1:rdma:/", "1:rdma:/", "1:rdma:/", []),
            ("0::/../../init.scope", "0::/", "0::/ours", ["the unified hierarchy"]),
            ("0::/../../init.scope", "0::/", "0::/../../ours", []),
        ]:
            self.memberships(node, pod, moved)
            self.assertEqual(cgroups.still_inside(7), inside)

    def test_never_runs_the_program_if_the_move_fails(self):
        self.write("proc/self/mounts", "none /nonexistent/sys/fs/cgroup cgroup2 ro 0 0\n")
        started, popen = [], subprocess.Popen
        self.replace(subprocess, Popen=lambda *args, **options: started.append(popen(*args, **options)) or started[0])
        with self.refuses("cannot leave the pod's cgroups"):
            cgroups.start_outside_pod(["touch", str(self.root / "ran")], mock.Mock())
        started[0].wait()
        self.assertFalse((self.root / "ran").exists())


class OtherDaemons(ScriptTest):
    def setUp(self):
        super().setUp()
        self.replace(predecessor, PROC=self.root / "proc", log=mock.Mock())
        self.replace(os, kill=mock.Mock(side_effect=lambda pid, _: self.write(f"proc/{pid}/cmdline", "")))
        self.write("proc/net/unix", "Num RefCount Protocol Flags Type St Inode Path\n")
        self.settings["waitSeconds"] = 600

    def process(self, pid, *command):
        self.write(f"proc/{pid}/comm", f"{os.path.basename(command[0])}\n")
        self.write(f"proc/{pid}/cmdline", "".join(f"{word}\0" for word in command))

    def test_kills_only_our_own_leftover_and_names_the_nodes_own(self):
        self.process(10, *predecessor.COMMAND)
        self.process(11, "/usr/sbin/libvirtd", "--timeout", "120")
        self.process(12, "qemu-system-x86", *predecessor.COMMAND[1:])

        predecessor.end_leftover_libvirtd()

        self.assertEqual([call.args[0] for call in os.kill.call_args_list], [10])
        with self.refuses("already runs /usr/sbin/libvirtd, as process 11"):
            predecessor.check_no_other_libvirtd()

    def test_notices_socket_activation(self):
        predecessor.check_no_other_libvirtd()
        for path in ("/run/libvirt/libvirt-sock", "/var/run/libvirt/virtqemud-sock"):
            self.write("proc/net/unix", f"0: 00000002 00000000 00010000 0001 01 9 {path}\n")
            with self.refuses(f"already listens on {path}; uninstall"):
                predecessor.check_no_other_libvirtd()

    def test_refuses_only_an_apparmor_profile_that_is_enforced(self):
        predecessor.check_unconfined(7)
        for label in ("unconfined", "libvirtd (complain)", "system_u:system_r:spc_t:s0\0"):
            self.write("proc/7/attr/current", f"{label}\n")
            predecessor.check_unconfined(7)
        self.write("proc/7/attr/current", "libvirtd (enforce)\n")
        with self.refuses("AppArmor profile libvirtd .*apparmor_parser -R"):
            predecessor.check_unconfined(7)


class NodeCheck(ScriptTest):
    def test_wants_kvm(self):
        self.replace(node_check, KVM=self.root / "kvm")
        with self.refuses("no /dev/kvm.*nodes.virtType"):
            node_check.open_kvm_to_qemu()

    def test_puts_qemu_in_the_group_of_the_nodes_kvm(self):
        device, groups = mock.Mock(), self.write("group", "")
        self.replace(node_check, KVM=device)
        self.replace(qemu_user, GROUPS=groups)
        self.settings.update(qemuIsolation=True, gid=42424)
        device.stat.return_value = mock.Mock(st_mode=0o660, st_gid=42424)
        with self.refuses("/dev/kvm has nova's group"):
            node_check.open_kvm_to_qemu()
        device.stat.return_value = mock.Mock(st_mode=0o600, st_gid=0)
        with self.refuses("only root may open /dev/kvm"):
            node_check.open_kvm_to_qemu()
        device.stat.return_value = mock.Mock(st_mode=0o660, st_gid=4321)
        node_check.open_kvm_to_qemu()
        self.assertEqual(groups.read_text(), "node-4321:x:4321:compute-qemu\n")

    def test_wants_hugepages_reserved_and_mounted(self):
        self.replace(
            node_check,
            HUGEPAGES=self.root,
            MOUNTS=self.write("mounts", "a /dev/hugepages hugetlbfs rw,pagesize=2M 0 0\n"),
        )
        self.write("hugepages-1048576kB/nr_hugepages", "0\n")
        with self.refuses("no hugepages of 1Gi"):
            node_check.check_hugepages("1Gi")
        self.write("hugepages-1048576kB/nr_hugepages", "8\n")
        with self.refuses("no hugetlbfs with pages of 1Gi"):
            node_check.check_hugepages("1Gi")
        self.write("mounts", "a /dev/hugepages1G hugetlbfs rw,pagesize=1024M 0 0\n")
        node_check.check_hugepages("1Gi")

    def test_refuses_an_older_libvirt(self):
        self.replace(node_check, LAST_VERSION=self.write("version", "10.0.0\n"))
        node_check.check_version("10.0.0")
        node_check.check_version("10.10.0")
        with self.refuses("has libvirt 9.0.0.*10.0.0"):
            node_check.check_version("9.0.0")

    def test_runs_on_and_keeps_the_last_version_when_the_disk_is_full(self):
        version = self.write("version", "9.0.0\n")
        self.replace(node_check, LAST_VERSION=version, libvirt_version=lambda: "11.3.0", log=mock.Mock())
        with self.full_disk():
            node_check.remember_version()
        self.assertEqual(version.read_text(), "9.0.0\n")
        self.assertIn("may go unnoticed", node_check.log.call_args.args[0])

    def test_refuses_a_pool_that_would_hide_the_guests_of_the_node(self):
        for kept, other, setting in (("etc", "var/etc", "false"), ("var/etc", "etc", "true")):
            definition = self.write(f"{kept}/libvirt/qemu/instance-1.xml", "<domain/>")
            elsewhere = self.write(f"{other}/libvirt/qemu/networks/default.xml", "<network/>").parent.parent
            self.replace(node_check, NODE=self.root, DEFINITIONS=definition.parent)
            node_check.check_no_guest_is_hidden()

            self.replace(node_check, DEFINITIONS=elsewhere)
            with self.refuses(f"defined in /{kept}/libvirt/qemu, .*readOnlyEtc is {setting}"):
                node_check.check_no_guest_is_hidden()

            definition.unlink()
            node_check.check_no_guest_is_hidden()

    def test_makes_the_directories_without_which_mdevctl_does_not_run(self):
        self.settings.update(virtType="qemu", hugepages=[], qemuIsolation=False)
        self.replace(
            node_check, NODE=self.root, MDEVCTL=self.root, check_no_other_libvirtd=mock.Mock(), node=mock.Mock()
        )
        node_check.check_node()
        self.assertEqual(sorted(os.listdir(self.root / "scripts.d")), ["callouts", "notifiers"])


class CephKeys(ScriptTest):
    def setUp(self):
        super().setUp()
        self.replace(
            ceph_secrets,
            SNAPSHOT=self.root,
            LOCKS=self.root / "locks",
            SECRETS=self.root,
            CEPH_CONF=self.root / "ceph/ceph.conf",
            run=mock.Mock(),
            log=mock.Mock(),
        )
        self.replace(ceph_keys, KEYS=self.root / "keys", LOCKS=self.root / "locks")
        self.replace(ceph_keys, run=mock.Mock(return_value="connect 0"))
        (self.root / "locks").mkdir()
        self.settings["ceph"] = {name: {"user": "cinder", "origin": f"Secret {name}"} for name in "ab"}
        for name in "ab":
            self.write(f"ceph-{name}.uuid", f"uuid-{name}")
            self.write(f"ceph-{name}.conf", "[global]\n")

    def test_places_good_keys_privately_and_names_the_entry_of_a_bad_one(self):
        self.write("keys/a", "AAAA\n")
        secrets = ceph_secrets.CephSecrets()
        (problem,) = secrets.refresh(running=False)
        self.assertEqual(str(problem), "ceph.b.key is missing or empty; it should come from Secret b")
        placed = self.root / "uuid-a.base64"
        self.assertEqual((placed.read_text(), placed.stat().st_mode & 0o777), ("AAAA", 0o600))

        self.write("keys/b", "key = marker")
        (problem,) = map(str, secrets.refresh(running=True))
        self.assertRegex(problem, "^ceph.b.key is not a Ceph key")
        self.assertNotIn("marker", problem)

    def test_hands_a_new_key_over_once_and_not_as_an_argument(self):
        for name in "ab":
            self.write(f"keys/{name}", "AAAA")
        secrets = ceph_secrets.CephSecrets()
        secrets.refresh(running=False)
        self.write("keys/b", "BBBB")
        secrets.refresh(running=True)
        secrets.refresh(running=True)
        (call,) = ceph_secrets.run.call_args_list
        self.assertEqual(call.kwargs, {"stdin": b"BBBB"})
        self.assertIn("uuid-b", call.args)
        self.assertNotIn("BBBB", " ".join(call.args))

    def test_remembers_which_qemus_were_given_a_key_that_has_changed(self):
        def start(guest, pid, *entries):
            disks = "".join(f"<auth username='u'><secret type='ceph' uuid='uuid-{one}'/></auth>" for one in entries)
            self.write(f"run/{guest}.xml", disks)
            self.write(f"run/{guest}.pid", str(pid))

        def new_pod():
            secrets = ceph_secrets.CephSecrets()
            self.assertEqual(secrets.refresh(running=False), [])
            return secrets

        self.replace(guests, RUNNING=self.root / "run")
        for name in "ab":
            self.write(f"keys/{name}", "AAAA")
        start("both", 1, "a", "b")
        start("local", 2)
        # As at a takeover, the first key is no change.
        secrets = new_pod()
        self.assertEqual(ceph_secrets.keys_of("both", 1), {"a": "current", "b": "current"})

        self.write("keys/b", "BBBB")
        secrets.refresh(running=True)
        self.write("uuid-b.base64", "BBBB")  # as libvirtd does
        start("local", 2, "b")  # attaches a volume
        new_pod()
        self.assertEqual(ceph_secrets.keys_of("both", 1), {"a": "current", "b": "revoked"})
        self.assertEqual(ceph_secrets.keys_of("local", 2), {"b": "current"})

        start("both", 3, "a", "b")  # is hard-rebooted
        self.write("keys/a", "BBBB")  # while no pod runs
        new_pod()
        self.assertEqual(ceph_secrets.keys_of("both", 3), {"a": "revoked", "b": "current"})

    def test_keeps_the_nodes_key_in_a_new_pod_and_stays_ready_while_ceph_refuses_another(self):
        ceph_keys.run.return_value = "connect 13"
        on_node = self.write("uuid-a.base64", "AAAA")
        for name in "ab":
            self.write(f"keys/{name}", "BBBB")
        secrets = ceph_secrets.CephSecrets()
        self.assertEqual(secrets.refresh(running=False), [])
        self.assertEqual((on_node.read_text(), ceph_keys.handed_down("a").read_text()), ("AAAA", "AAAA"))
        self.assertRegex("".join(secrets.doubts()), "^the node keeps its previous key, since Ceph refuses ceph.a.key")

    def test_lets_libvirtd_start_on_a_full_disk_and_defines_the_secrets_later(self):
        for name in "ab":
            self.write(f"keys/{name}", "AAAA")
        with self.full_disk():
            secrets = ceph_secrets.CephSecrets()
            self.assertEqual(len(secrets.refresh(running=False)), 2)
        self.assertEqual(secrets.refresh(running=True), [])
        commands = [call.args[len(guests.VIRSH)] for call in ceph_secrets.run.call_args_list]
        self.assertEqual(commands, ["secret-define", "secret-set-value"] * 2)

    def test_forgets_a_removed_entry_and_keeps_novas_secrets(self):
        for name, usage in (("removed", "ceph"), ("luks", "volume")):
            self.write(f"{name}.xml", f"<secret><usage type='{usage}'></usage></secret>")
            self.write(f"{name}.base64", "AAAA")
        ceph_secrets.CephSecrets().refresh(running=False)
        left = sorted(path.name for pattern in ("*.xml", "*.base64") for path in self.root.glob(pattern))
        self.assertEqual(left, ["luks.base64", "luks.xml", "uuid-a.xml", "uuid-b.xml"])

    def test_gives_qemu_a_ceph_conf_only_if_all_entries_agree(self):
        self.write("ceph-b.conf", "[global]\nfsid = other\n")
        ceph_secrets.share_ceph_conf()
        self.assertFalse(ceph_secrets.CEPH_CONF.exists())
        self.write("ceph-b.conf", "[global]\n")
        ceph_secrets.share_ceph_conf()
        self.assertEqual(ceph_secrets.CEPH_CONF.read_text(), "[global]\n")


class Files(ScriptTest):
    def test_tells_libvirtd_that_this_boots_autostart_is_over(self):
        self.replace(guests, RUNNING=self.root / "qemu")
        for _ in range(2):
            guests.prevent_autostart()
        self.assertEqual([path.name for path in guests.RUNNING.iterdir()], ["autostarted"])

    def test_frees_the_start_of_a_long_console_log_only(self):
        self.replace(guests, INSTANCES=self.root, run=mock.Mock())
        self.write("quiet/console.log", "x")
        noisy = self.root / "noisy/console.log"
        noisy.parent.mkdir()
        noisy.write_bytes(os.urandom(5 * 2**20))
        guests.trim_console_logs()
        guests.run.assert_called_once_with("fallocate", "--punch-hole", "--length", str(3 * 2**20), str(noisy))


class LibvirtdReload(ScriptTest):
    def reload(self, clients, lets_go=True):
        """`clients` has the name in each TLS client's certificate, or None while libvirtd knows of none."""
        self.sent = []

        def answer(name, *arguments):
            self.sent.append((name, *arguments[1:]))
            client = arguments[-1] if arguments else None
            if name == "client-list":
                rows = [f" {one}   tls   2030-01-01 00:00:00+0000" for one in clients]
                return "\n".join([" Id   Transport   Connected since", "-" * 9, " 1    unix   2030-01-01", *rows])
            if name == "client-info" and clients[client]:
                return f"id             : {client}\ntransport      : tls\ntls_x509_dname : {clients[client]}\n\n"
            if name == "client-disconnect" and lets_go:
                del clients[client]
            return ""

        def run(*command):
            return "".join(answer(*one.split()) for one in " ".join(command[3:]).split(";"))

        self.write("libvirtd.conf", 'max_clients = 900\nlog_outputs = "3:stderr"\n')
        self.replace(reloads, SNAPSHOT=self.root, LOCKS=self.root, HANDSHAKE_SECONDS=0, run=run, log=mock.Mock())
        reloads.reload_libvirtd()
        return [one for one in self.sent if one[0] in ("client-disconnect", "server-update-tls")]

    def test_disconnects_only_clients_without_a_certificate_and_then_reloads(self):
        done = self.reload({"7": None, "8": "CN=node2", "9": None})
        self.assertEqual(done, [("client-disconnect", "7"), ("client-disconnect", "9"), ("server-update-tls",)])

    def test_copes_with_as_many_strangers_as_libvirtd_admits(self):
        self.assertEqual(len(self.reload(dict.fromkeys(map(str, range(2, 5002))))), 5001)

    def test_puts_back_the_configured_limits_when_it_has_to_wait(self):
        with self.refuses("may be in a handshake"):
            self.reload({"7": None}, lets_go=False)
        self.assertNotIn(("server-update-tls",), self.sent)
        self.assertEqual(self.sent[0][1:], ("--max-clients", "0", "--max-unauth-clients", "0"))
        self.assertEqual(self.sent[-1][1:], ("--max-clients", "900", "--max-unauth-clients", "20"))

    def test_gives_a_client_time_to_finish_its_handshake(self):
        disconnect = mock.Mock()
        with mock.patch("time.sleep"):
            self.assertEqual(reloads._turn_away(mock.Mock(side_effect=[["7"], ["7"], []]), disconnect), [])
        disconnect.assert_not_called()


class ConsoleReload(ScriptTest):
    VNC = "<graphics type='vnc' port='5903' listen='2001:db8::1'/>"

    def setUp(self):
        super().setUp()
        self.rules, self.programs = [], ["iptables", "ip6tables"]
        self.enterContext(mock.patch("shutil.which", lambda program: program in self.programs))

    def iptables(self, program, *words):
        verb, rule = words[3], " ".join(words[4:])
        if verb == "--insert":
            self.rules.append((program, rule))
        elif verb == "--delete":
            self.rules.remove((program, rule))
        return "".join(f"-A {rule}\n" for owner, rule in self.rules if owner == program)

    def commands(self, graphics, auth="vencrypt", complaints=None, clients=(), kill=lambda _: None):
        self.sent, self.rules_meanwhile = [], []

        def run(program, *words):
            if program == "ss":
                return kill(words[-1])
            return domain if program == "virsh" else self.iptables(program, *words)

        def monitor(_, command, arguments=None):
            if command in (complaints or {}):
                raise NotReady(complaints[command])
            if arguments:
                self.sent.append(arguments.get("addresses", command))
                self.rules_meanwhile.append(list(self.rules))
            return [{"auth": auth, "clients": clients}]

        self.replace(guests, running=lambda: ["one"], monitor=monitor)
        domain = f"<domain><devices>{graphics}</devices></domain>"
        self.replace(reloads, VNC=mock.Mock(current=self.root), HANDSHAKE_SECONDS=0, log=mock.Mock())
        self.replace(reloads, run=run)
        reloads.reload_consoles()
        return self.sent

    def test_opens_the_console_again_after_a_failure(self):
        with self.refuses("guest one did not load .*: no such file"):
            self.commands(self.VNC, complaints={"display-reload": "no such file"})
        self.assertEqual(self.sent, [[], [{"type": "inet", "host": "2001:db8::1", "port": "5903"}]])
        self.assertEqual(self.rules, [])

    def test_makes_new_clients_wait_for_as_long_as_the_console_is_closed(self):
        self.commands(self.VNC)
        rule = f"INPUT --protocol tcp --syn --dport 5903 --match comment --comment {reloads.HOLD} --jump DROP"
        self.assertEqual((self.rules_meanwhile, self.rules), ([[("ip6tables", rule)]] * 3, []))

    def test_lifts_the_rule_of_an_agent_that_was_killed_and_no_other(self):
        self.rules = [("iptables", f"INPUT --dport 5900 --comment {reloads.HOLD}"), ("iptables", "INPUT -j OTHER")]
        self.commands("")
        self.assertEqual(self.rules, [("iptables", "INPUT -j OTHER")])

    def test_reloads_in_an_image_without_iptables_and_says_what_that_costs(self):
        self.programs = []
        self.assertIn("display-reload", self.commands(self.VNC))
        self.assertIn("refuses new clients while it reloads: this image lacks", reloads.log.call_args.args[0])

    def test_disconnects_only_clients_without_a_certificate_while_the_console_is_closed(self):
        known = {"host": "192.0.2.1", "service": "1", "x509_dname": "CN=proxy"}
        clients = [known, {"host": "192.0.2.1", "service": "2"}, {"host": "fe80::2%eth0", "service": "3"}]

        def kill(sockets):
            self.sent.append(sockets)
            del clients[1:]

        closed, killed, reloaded, _ = self.commands(self.VNC, clients=clients, kill=kill)
        self.assertEqual((closed, reloaded), ([], "display-reload"))
        self.assertEqual(killed, "sport = :5903 and ( dst 192.0.2.1:2 or dst [fe80::2]:3 )")

    def test_does_not_reload_under_a_client_that_the_kernel_cannot_disconnect(self):
        with self.refuses("client at 192.0.2.2:2 may be in a handshake"):
            self.commands(self.VNC, clients=[{"host": "192.0.2.2", "service": "2"}])
        self.assertNotIn("display-reload", self.sent)

    def test_leaves_alone_a_guest_without_a_tls_console(self):
        spice, blind = self.VNC.replace("vnc", "spice"), f"{self.VNC}<video><model type='none'/></video>"
        for graphics, auth in ((spice, "vencrypt"), (blind, "vencrypt"), (self.VNC, "none")):
            self.assertEqual(self.commands(graphics, auth), [])
            (self.root / "loaded-one").unlink()

    def test_closes_a_console_once_for_each_certificate(self):
        self.assertEqual([len(self.commands(self.VNC)) for _ in range(2)], [3, 0])

    def test_reloads_a_qemu_that_cannot_close_its_console(self):
        too_old = {"display-update": "The command display-update has not been found"}
        self.assertEqual(self.commands(self.VNC, complaints=too_old), ["display-reload"])


class Report(ScriptTest):
    def test_lists_living_guests_and_compares_their_qemu_by_content(self):
        self.replace(guests, RUNNING=self.root / "run")
        self.replace(report, PROC=self.root / "proc")
        qemu = self.write("qemu", "version 9")
        self.settings.update(qemuIsolation=True, qemu={"uid": 1, "gid": 7}, ceph={})
        for pid, program in ((1, "version 9"), (2, "version 8"), (3, None)):
            self.write(f"run/g{pid}.xml", "")  # torn, and not needed
            self.write(f"run/g{pid}.pid", str(pid))
            self.write(f"proc/{pid}/cmdline", f"{qemu}\0-name\0")
            self.write(f"proc/{pid}/status", f"Name:\tqemu\nUid:\t{pid}\t{pid}\nGid:\t7\t7\n")
            if program:
                os.utime(self.write(f"proc/{pid}/exe", program), (pid, pid))

        self.assertEqual(
            report.guests(),
            [
                {"name": "g1", "pid": 1, "qemuBuilt": 1, "qemuIsCurrent": True, "isIsolated": True, "cephKeys": {}},
                {"name": "g2", "pid": 2, "qemuBuilt": 2, "qemuIsCurrent": False, "isIsolated": False, "cephKeys": {}},
            ],
        )
