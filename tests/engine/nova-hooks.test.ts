// scripts/nova_hooks.py on the real classes of every supported release of nova.
import assert from "node:assert/strict";
import { releases } from "../../lib/settings/releases";
import { novaPython } from "../../tools/catalogue/packages";
import { run } from "../../tools/toolchain/run";
import { novaTrials, type Parser, PYTHONPATH } from "../support/parsers";

const [ceph, otherPool] = ["rbd:a/vms", "rbd:a/fast"];
const allowed = /^$/;

for (const release of releases) {
  describe(`the hooks in nova ${release}`, () => {
    let nova: Parser;
    before(async () => (nova = await novaTrials(release)));
    after(() => nova.stop());

    it("each find their method, with the arguments that they take", async () => {
      assert.ok((await nova.ask("hooks_installed")).includes("request"));
    });

    async function assertStates(...steps: [step: unknown[], state: RegExp][]) {
      const states = await nova.ask(
        "states_after",
        steps.map(([step]) => step),
      );
      for (const [index, [step, state]] of steps.entries())
        assert.match(states[index], state, `${String(step)}: ${states[index]}`);
    }

    it("show the pod its heartbeats, its connection to libvirt and its resource updates", () =>
      assertStates(
        [["start"], /first heartbeat/],
        [["heartbeat"], /^None: .*has yet to tell Placement/],
        [["mend"], /^ready$/],
        [["heartbeat", false], /^remote: .*check RabbitMQ/],
        [["heartbeat"], /^ready$/],
        [["lose_libvirt"], /^disabled \| None: .*no connection to libvirt/],
        [["mend"], /^disabled /],
        [["libvirt_returns"], /^disabled /],
        [["mend"], /^ready$/],
        [["placement_answers", 503], /^ready$/],
        [["periodic_update"], /^remote: .*ResourceProviderSyncFailed/],
        [["placement_answers", 400], /^remote: /],
        [["periodic_update"], /^None: .*reserved value is greater than total/],
        [["periodic_update"], /^local: .*greater than total; correct nova.reservedMemoryMiB$/],
        [["placement_answers", 200], /^local: /],
        [["periodic_update"], /^ready$/],
      ));

    it("show the pod why a start has failed", () =>
      assertStates([["start_with_unknown_cpu"], /^local: InvalidCPUInfo: .*Skylak-Server/]));

    it("let the pod see that libvirtd listens, under nova's green sockets", async () => {
      const script = `
import eventlet
eventlet.monkey_patch()
import node_needs, socket, uuid
node_needs.LIBVIRT_SOCKET = f"\\0{uuid.uuid4()}"
with socket.socket(socket.AF_UNIX) as libvirtd:
    libvirtd.bind(node_needs.LIBVIRT_SOCKET)
    libvirtd.listen()
    node_needs.libvirt_listens()
try:
    node_needs.libvirt_listens()
except node_needs.NotReady as problem:
    print(problem)`;
      const env = { ...process.env, PYTHONPATH };
      assert.match(await run(await novaPython(release), ["-c", script], { env }), /^nothing listens on/);
    });

    it("start no nova while its host's evacuation is open, or may be", async () => {
      const having = (...traits: string[]) => [200, { traits }];
      const waits = await nova.ask("waits_before_a_start", [
        null,
        [503, {}],
        having("CUSTOM_EVACUATE_IN_PROGRESS"),
        having("CUSTOM_OTHER"),
      ]);
      assert.match(waits.join("\n"), /^.*ConnectFailure.*\n.*status 503\n.*computectl resume node1`$/);
      const gone = [404, { errors: [{ detail: "No resource provider with uuid x found" }] }];
      assert.deepEqual(await nova.ask("waits_before_a_start", [gone]), []);
      assert.deepEqual(await nova.ask("waits_before_a_start", []), []);
    });

    it("keep a node with guests out of another cell", () =>
      assertStates([["start_in_another_cell"], /^local: this node has guests, but its nova cell has no host/]));

    it("know the release's service version, and the oldest that it takes", async () => {
      const [ofNova, known, name] = await nova.ask("versions");
      assert.deepEqual([known, name], [ofNova, release]);
    });

    it("keep a new host out of a cloud whose running conductors cannot take it", async () => {
      const refusal = new RegExp(`^local: this nova is ${release}, but the control plane is `);
      await assertStates([["register_with", [6, 0], [0, 5]], refusal]);
      await assertStates([["register_with", [-2, 0], [0, 3600]], refusal]);
      await assertStates([["register_with"], /^remote: nova-conductor has no service record/]);
      await assertStates([["register_with", [0, 0], [-2, 5], [6, 3600]], /goes on to register/]);
    });

    it("let a nova that stops hear the events of the servers that it still works on", async () => {
      assert.equal(await nova.ask("event_to_a_stopping_nova", "00000000-0000-4000-8000-000000000002"), true);
      assert.equal(await nova.ask("event_to_a_stopping_nova", "another"), false);
    });

    it("have a quiet nova stop at once, and cleanly", async () => {
      assert.deepEqual(await nova.ask("seconds_waited_at_a_quiet_stop"), release < "2026.1" ? null : [0, true]);
    });

    it("leave a request unacknowledged for the next nova, once the node is quiet", async () => {
      assert.deepEqual(await nova.ask("request_to_a_quiet_node", "stop"), [false, false, false]);
      assert.deepEqual(await nova.ask("request_to_a_quiet_node", "resume"), [false, true, true]);
    });

    it("count a build as work from its request to its end", async () => {
      assert.deepEqual(await nova.ask("busy_during_a_build"), [true, false]);
    });

    it("fail a build or a rebuild at the start only after its request has had its chance", async () => {
      assert.deepEqual(await nova.ask("failed_at_a_start", "building", null, null), [false, true]);
      assert.deepEqual(await nova.ask("failed_at_a_start", "active", "rebuilding", "here"), [false, true]);
    });

    it("keep a held host's trait through nova's own updates", async () => {
      const steps = ["update", "release", "update", "hold", "update", "release"];
      const states = await nova.ask("placement_after", steps, "", { inventories: {}, traits: [] });
      assert.deepEqual(
        states.map(({ traits }) => traits.includes("COMPUTE_STATUS_DISABLED")),
        [true, false, false, true, true, false],
      );
    });

    it("reserve what guests leave, and take back what the stack no longer sets", async () => {
      const entry = (allocation_ratio: number) => ({ total: 1, reserved: 0, allocation_ratio });
      const [{ inventories, traits }] = await nova.ask(
        "placement_after",
        ["update"],
        JSON.stringify({ ratios: { VCPU: 8, DISK_GB: 3 }, traits: ["CUSTOM_OURS"] }),
        {
          inventories: { VCPU: entry(8), MEMORY_MB: entry(1), DISK_GB: entry(2) },
          traits: ["CUSTOM_EVACUATE_IN_PROGRESS", "CUSTOM_OURS", "CUSTOM_THEIRS"],
          usages: { MEMORY_MB: 100_000 },
        },
      );
      const { VCPU, MEMORY_MB, DISK_GB } = inventories;
      assert.deepEqual([MEMORY_MB.reserved, DISK_GB.reserved], [2400, 150]);
      assert.deepEqual([VCPU.allocation_ratio, DISK_GB.allocation_ratio], [4, 2]);
      assert.deepEqual(traits.filter((name) => name.startsWith("CUSTOM_")).sort(), [
        "CUSTOM_EVACUATE_IN_PROGRESS",
        "CUSTOM_THEIRS",
      ]);
    });

    it("let only the affinity group that is expected past the late check, and put no server that moves in ERROR", async () => {
      for (const [policy, host, isExpected, raised] of [
        ["affinity", "there", true, null],
        ["affinity", "there", false, "RescheduledException"],
        ["anti-affinity", "there", true, "RescheduledException"],
        ["affinity", "here", true, "GroupAffinityViolation"],
      ]) {
        assert.equal(await nova.ask("late_group_check", policy, host, isExpected), raised, `${policy} from ${host}`);
      }
    });

    type Case = [source: string, destination: string, guest: string[], refusal: RegExp];

    async function assertMoves(way: string, ...cases: Case[]) {
      for (const [source, destination, guest, refusal] of cases) {
        const said = await nova.ask("refusal_of", way, source, destination, guest);
        assert.match(said, refusal, `${source} to ${destination} with ${guest.join()}: ${said}`);
      }
    }

    it("move a running guest only to a node that would find its disks, in their format", () =>
      assertMoves(
        "live",
        [ceph, ceph, ["disk", "disk.eph0", "disk.config"], allowed],
        ["qcow2", "qcow2", ["disk", "disk.eph0", "disk.config"], allowed],
        ["raw", ceph, [], allowed],
        ["raw", "qcow2", ["disk"], /^source: MigrationPreCheckError: .*raw files, and the destination .* qcow2/],
        ["raw", "qcow2", ["swap"], /^source: /],
        [ceph, "qcow2", ["disk"], /^source: /],
        [ceph, "qcow2", ["disk.config"], /^source: /],
        ["qcow2", ceph, ["disk"], /^destination: MigrationPreCheckError: .*does not find the server's disk;/],
        [ceph, otherPool, ["disk.eph0"], /^destination: .*in a\/fast, and does not find the server's disk.eph0/],
        [ceph, "qcow2", ["disk", "chart source"], /^copy: .*does not find the server's disk;/],
        ["qcow2", "qcow2", ["disk", "chart source"], allowed],
      ));

    it("refuse a resize before the guest stops, and where they can so that the scheduler tries another host", () =>
      assertMoves(
        "cold",
        [ceph, ceph, ["disk", "disk.config"], allowed],
        [ceph, "rbd:b/vms", ["disk"], allowed],
        ["qcow2", "qcow2", ["disk", "disk.eph0", "disk.config"], allowed],
        [ceph, "qcow2", ["swap", "chart destination"], allowed],
        [ceph, "qcow2", ["disk"], /^destination: InstanceFaultRollback: .*the source keeps disks on Ceph/],
        [ceph, "qcow2", ["disk.config"], /^destination: /],
        ["qcow2", "raw", ["disk"], /^destination: /],
        ["qcow2", "raw", ["disk.config"], allowed],
        [ceph, ceph, ["disk", "disk.eph0", "other cell"], /^destination: .*disk.eph0; stay in the cell/],
        ["qcow2", ceph, ["disk"], /^destination: .*does not find/],
        [ceph, otherPool, ["disk.eph0"], /^destination: /],
        [ceph, "qcow2", ["disk", "silent source"], /^source: InstanceFaultRollback: /],
        [ceph, ceph, ["disk", "silent destination"], /^source: InstanceFaultRollback: .*cannot be asked/],
        [ceph, ceph, ["disk", "chart destination"], /^source: InstanceFaultRollback: .*not the stack's/],
        [ceph, ceph, ["disk", "chart source"], allowed],
        [ceph, "qcow2", ["disk", "chart source"], /^destination: .*not the stack's/],
        [ceph, ceph, ["disk", "old destination"], allowed],
        [ceph, otherPool, ["disk", "old destination"], /^source: /],
        ["qcow2", "qcow2", ["disk", "old source"], allowed],
        [ceph, "qcow2", ["disk", "chart source", "silent source"], /^finish: MigrationError: .*does not find/],
      ));

    it("free a server whose resize was refused once, when the rollback is over", async () => {
      for (const role of ["source", "destination"]) {
        const steps = ["gives the allocation back", "notes the fault", "frees the server"];
        assert.deepEqual(await nova.ask("rollback_on", role), steps, role);
      }
    });

    it("refuse every arrival on a cordoned node, so that nova tries another host", async () => {
      const cordoned = ["cordoned destination"];
      await assertMoves("build", [ceph, ceph, [], allowed]);
      for (const [way, exception] of Object.entries({
        build: "ComputeResourcesUnavailable",
        live: "MigrationPreCheckError",
        cold: "InstanceFaultRollback",
        evacuation: "ComputeResourcesUnavailable",
      }))
        await assertMoves(way, [ceph, ceph, cordoned, new RegExp(`^destination: ${exception}: .*node is cordoned`)]);
    });

    it("refuse a live migration that would take an NFS volume from the running QEMU", async () => {
      assert.match(
        await nova.ask("refusal_on_nfs", true, "660"),
        /only the user of its present QEMU may write volume-1/,
      );
      assert.equal(await nova.ask("refusal_on_nfs", true, "666"), "");
      assert.equal(await nova.ask("refusal_on_nfs", false, "660"), "");
    });

    it("find the server of an allocation, also behind its migration, and none for one that has leaked", async () => {
      const server = await nova.ask("server_behind", "server");
      assert.ok(server);
      assert.equal(await nova.ask("server_behind", "migration"), server);
      assert.equal(await nova.ask("server_behind", "gone"), null);
    });

    it("give the disks of a replaced Ceph entry its successor, at a start, in a live migration and after a rescue", async () => {
      const successors = [{ old: "a", user: "second", uuid: "b" }];
      const always = (...auth: string[]) => [auth, auth, auth];
      assert.deepEqual(await nova.ask("ceph_users", successors, "first", "A"), always("second", "b"));
      assert.deepEqual(await nova.ask("ceph_users", successors, "other", "c"), always("other", "c"));
      assert.deepEqual(await nova.ask("ceph_users", [], "first", "a"), always("first", "a"));
    });

    it("evacuate a server without its disks only when that was allowed", () =>
      assertMoves(
        "evacuation",
        [ceph, ceph, ["disk"], allowed],
        ["qcow2", "qcow2", [], allowed],
        ["qcow2", "qcow2", ["disk"], /^destination: ComputeResourcesUnavailable: .*--allow-disk-loss/],
        [ceph, "qcow2", ["disk"], /^destination: /],
        ["qcow2", ceph, ["disk.eph0"], /^destination: /],
        ["qcow2", "qcow2", ["disk", "left here"], /^destination: /],
        ["qcow2", "qcow2", ["disk", "may lose"], allowed],
      ));
  });
}
