import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { runCephBackend } from "../cloud/cinder";
import { cinder, neutron } from "../cloud/openstack-api";
import { computectl, connectCloud, ensureDeployed, node1, node2, schedulable, Server, services } from "../drivers";

const verify = ["verify", "--stack=lab", "--network=guests"];
// The boot sector starts at once, and writes to its console too.
const onNode1 = [...verify, "node1", "--image=ticker", "--flavor=tiny", "--json"];

/** The steps that fail on node1, each with its reason. */
async function failures(...flags: string[]) {
  const { code, stdout, stderr } = await computectl([...onNode1, ...flags]);
  assert.equal(code, 1, stderr + stdout);
  const steps = Object.entries(JSON.parse(stdout).nodes[0].steps);
  return steps.flatMap(([step, { result, why }]) => (result === "failed" ? `${step}: ${why}` : [])).join("\n");
}

async function everything() {
  const [{ volumes }, { ports }] = await Promise.all([cinder.get("/volumes"), neutron.get("/v2.0/ports")]);
  const domains = await Promise.all([node1, node2].map((node) => node.sh("ls /etc/libvirt/qemu")));
  return [...[...(await Server.all()), ...volumes, ...ports].map(({ id }) => id).sort(), ...domains];
}

describe("computectl verify", () => {
  let earlier: string[];

  before(async () => {
    await ensureDeployed();
    await Promise.all([connectCloud(), schedulable(node1), schedulable(node2)]);
    earlier = await everything();
  });

  afterEach("it has left nothing", async () => assert.deepEqual(await everything(), earlier));

  it("passes on a healthy fleet", async () => {
    const { code, stdout, stderr } = await computectl([...verify, "--image=linux", "--flavor=linux"]);
    assert.equal(code, 0, stderr + stdout);
    assert.match(stdout, /^NODE .*\nnode1( +ok){7}\nnode2( +ok){7}\n$/);
  });

  it("passes where Neutron misses that OVN has moved the port", async () => {
    const sql = (query: string) => services.run(["mariadb", "neutron", "--execute", query]);
    // OVN's report arrives while the source's binding is still there, unbound. The trigger makes Neutron lose it.
    const source =
      "select 1 from ml2_port_bindings where port_id = new.id and status = 'INACTIVE' and vif_type = 'unbound'";
    await sql(
      `create trigger missed before update on ports for each row set new.status = if(exists(${source}), 'DOWN', new.status)`,
    );
    try {
      const { code, stdout, stderr } = await computectl([...onNode1, "--skip=volume"]);
      assert.equal(code, 0, stderr + stdout);
      assert.match(stderr, /is DOWN; disabling and enabling it/);
    } finally {
      await sql("drop trigger missed");
    }
  });

  it("deletes its server and its volume when it is interrupted in a migration", async () => {
    const { code, stdout, stderr } = await computectl(onNode1, /is migrating/, "SIGINT");
    assert.equal(code, 1, stderr);
    const { volume, away, delete: deletion } = JSON.parse(stdout).nodes[0].steps;
    assert.deepEqual([volume.result, away.result, deletion.result], ["passed", "not-run", "passed"]);
  });

  it("fails at the boot where nova cannot write its instances", async () => {
    const mode = await node1.sh("stat -c %a /var/lib/nova/instances && chmod 555 /var/lib/nova/instances");
    try {
      assert.match(await failures(), /^boot: server \S+ is ERROR: .*$/);
    } finally {
      await node1.sh(`chmod ${mode} /var/lib/nova/instances`);
    }
  });

  it("fails at the volume where Cinder names a secret that libvirt does not have", async () => {
    await runCephBackend({ rbd_user: "cinder", rbd_secret_uuid: randomUUID() });
    try {
      assert.match(await failures("--skip=migration"), /^volume: .*libvirtError.*$/);
    } finally {
      await connectCloud();
    }
  });

  it("fails on the way back where the node's firewall lets no migration in", async () => {
    const rule = "INPUT -p tcp --dport 49152:49215 --syn -j REJECT --reject-with tcp-reset";
    await node1.sh(`iptables --insert ${rule}`);
    try {
      assert.match(await failures("--skip=volume"), /^back: from node2\S* to node1\S*: .*$/);
    } finally {
      await node1.sh(`iptables --delete ${rule}`);
    }
  });
});
