import assert from "node:assert/strict";
import {
  apiServer,
  certManager,
  connectToConsole,
  connectToLibvirtd,
  ensureDeployed,
  type Guest,
  issueClientCertificates,
  kubectl,
  libvirt,
  list,
  node1,
  node2,
  restarts,
  Server,
  up,
  whileHeld,
} from "../drivers";
import { waitFor } from "../../support/wait";

const agent = "pgrep --full 'python3 .*/pod/certificate_agent[.]py'";

describe("certificates", () => {
  let guest: Guest;

  before(async () => {
    await ensureDeployed();
    await issueClientCertificates();
    guest = await (await Server.boot(node1)).guest();
  });

  after(() => Server.deleteAll());

  it("let into libvirtd only a client of the API's CA", async () => {
    assert.equal((await connectToLibvirtd(node1, "libvirt-api")).accepted, true);
    assert.equal((await connectToLibvirtd(node1, "libvirt-vnc")).accepted, false);
    assert.equal((await connectToLibvirtd(node1)).accepted, false);
  });

  it("let into a console only a client of the consoles' CA", async () => {
    assert.equal((await connectToConsole(guest, "libvirt-vnc")).accepted, true);
    assert.equal((await connectToConsole(guest, "libvirt-api")).accepted, false);
    assert.equal((await connectToConsole(guest)).accepted, false);
  });

  it("have keys that differ by node, that others cannot read, and that are nowhere in the cluster", async () => {
    const objects = await list("secrets,configmaps,certificaterequests");
    const values = objects.flatMap((object) => Object.values({ ...object.data, ...object.spec }).map(String));
    const inCluster = values.flatMap((value) => [value, Buffer.from(value, "base64").toString()]).join();

    const keys = new Set();
    for (const node of [node1, node2]) {
      const owners = { "qemu/libvirtd": "600 0:64055", qemu: "640 42424:64055", "libvirt-vnc": "640 42424:64055" };
      for (const [directory, owner] of Object.entries(owners)) {
        const file = `/etc/pki/${directory}/server-key.pem`;
        assert.equal(await node.sh(`stat --dereference --format '%a %u:%g' ${file}`), owner);
        const secretLine = await node.sh(`sed -n 3p ${file}`);
        assert.ok(!inCluster.includes(secretLine) && !(await libvirt.logs(node)).includes(secretLine));
        keys.add(secretLine);
      }
    }
    assert.equal(keys.size, 6);
  });

  it("need no pod to read a Secret through the API", async () => {
    const pods = await list("pods", "--selector=app.kubernetes.io/part-of=openstack-compute");
    const accounts = new Set(pods.map((pod) => pod.spec.serviceAccountName));

    assert.equal(accounts.size, 5);
    for (const account of accounts) {
      const rules = await kubectl(["auth", "can-i", "--list", `--as=system:serviceaccount:openstack:${account}`]);
      assert.doesNotMatch(rules, /^(secrets|\*)/m, account);
    }
  });

  it("let a new pod start while cert-manager is down", async () => {
    const { serial } = await connectToLibvirtd(node2);

    await certManager.whileStopped(() => libvirt.replace(node2));

    assert.deepEqual(await connectToLibvirtd(node2, "libvirt-api"), { serial, accepted: true });
  });

  it("let both of libvirt's containers restart while the API server is down", async () => {
    const [oldAgent, oldLibvirtd] = [await node2.sh(agent), await node2.pidOf("libvirtd")];

    await apiServer.whileStopped(async () => {
      await node2.sh(`kill -KILL ${oldAgent} ${oldLibvirtd}`);
      await waitFor("a new agent", async () => (await node2.sh(agent)) !== oldAgent);
      await waitFor("a new libvirtd", async () => (await node2.pidOf("libvirtd")) !== oldLibvirtd);
      await waitFor("libvirtd to serve", async () => (await connectToLibvirtd(node2, "libvirt-api")).accepted);
    });

    await libvirt.until(node2, "to report both restarts", (pod) => restarts(pod) >= 2);
  });

  describe("that are renewed while clients connect", () => {
    const toLibvirtd = () => connectToLibvirtd(node1, "libvirt-api");
    const toConsole = () => connectToConsole(guest, "libvirt-vnc");
    const loaded = (directory: string) => node1.sh(`ls /etc/pki/${directory}/current/{record.json,loaded}`);

    async function renewAndLoad() {
      await node1.sh("rm /etc/pki/{qemu/libvirtd,libvirt-vnc}/current/record.json");
      // Its successor looks at once.
      await node1.sh(`kill -KILL "$(${agent})"`);
      await waitFor("both reloads", () => Promise.all([loaded("qemu/libvirtd"), loaded("libvirt-vnc")]), 120);
    }

    // A reload in the middle of a handshake has libvirtd and QEMU use freed memory.
    it("disconnect clients that show no certificate, and crash neither libvirtd nor the guest", async () => {
      const [libvirtd, old] = [await node1.pidOf("libvirtd"), [await toLibvirtd(), await toConsole()]];
      const outcomeOf = (connect) => () => connect().catch(() => ({ accepted: false }));

      const held = await whileHeld("before", [toLibvirtd, toConsole].map(outcomeOf), renewAndLoad);

      for (const [index, now] of [await toLibvirtd(), await toConsole()].entries()) {
        assert.deepEqual([held[index].accepted, now.accepted], [false, true]);
        assert.notEqual(now.serial, old[index].serial);
      }
      assert.equal(await node1.pidOf("libvirtd"), libvirtd);
      await guest.assertUndisturbed();
    });

    it("neither wait for a console that is open, nor for another libvirtd's client, nor disconnect them", async () => {
      const connections = () => node1.sh("ss -Htn state established '( sport = :16514 or sport = :5900 )' | wc -l");
      const peer = `(sleep 600 | virsh --connect qemu+tls://${node1.fqdn}/system) >/dev/null 2>&1 & echo $$`;
      const pid = await libvirt.exec(node2, ["setsid", "bash", "-c", peer]);
      try {
        const [old] = await whileHeld("after", [toConsole], async () => {
          await waitFor("both clients", async () => (await connections()) === "2");
          await renewAndLoad();
          await waitFor("both clients to be there still", async () => (await connections()) === "2");
        });
        assert.notEqual((await toConsole()).serial, old.serial);
      } finally {
        await libvirt.exec(node2, ["bash", "-c", `kill -- -${pid}`]);
      }
      await guest.assertUndisturbed();
    });
  });

  describe("with a short life", () => {
    it("are renewed under libvirtd and a guest older than its pod, with no restart and no request left", async () => {
      // A third of their life is left when they are renewed: a minute, which is enough on a busy machine too.
      await up({ issuers: { certificateDuration: "3m" }, allowChangeFrom: { "issuers.certificateDuration": "720h" } });
      const pod = await libvirt.ready(node1);
      const libvirtd = await node1.pidOf("libvirtd");

      const renewal = async (directory, connect) => {
        const openssl = `openssl x509 -noout -in /etc/pki/${directory}/server-cert.pem`;
        const short = await waitFor(`a short-lived certificate in ${directory}`, () =>
          node1.sh(`if ! ${openssl} -checkend 600 >/dev/null; then ${openssl} -serial | cut -d= -f2; fi`),
        );
        await waitFor(`${directory} to serve it`, async () => (await connect()).serial === short);
        await waitFor(`${directory} to serve its successor`, async () => (await connect()).serial !== short, 180);
        assert.equal((await connect()).accepted, true);
      };
      await Promise.all([
        renewal("qemu/libvirtd", () => connectToLibvirtd(node1, "libvirt-api")),
        renewal("libvirt-vnc", () => connectToConsole(guest, "libvirt-vnc")),
      ]);

      assert.equal(await node1.pidOf("libvirtd"), libvirtd);
      assert.equal(restarts(await libvirt.pod(node1)), restarts(pod));
      await guest.assertUndisturbed();
      const requests = async () =>
        (await list("certificaterequests")).filter(({ metadata }) => metadata.name.startsWith("compute-libvirt-"));
      await waitFor("the nodes' requests to go", async () => (await requests()).length === 0, 20);
    });
  });
});
