import assert from "node:assert/strict";
import {
  connectCloud,
  discharge,
  enlist,
  ensureDeployed,
  healthyFleet,
  issueClientCertificate,
  libvirt,
  list,
  type Node,
  node1,
  node2,
  node3,
  openConsole,
  openstack,
  readSecret,
  runConsoleProxy,
  Server,
  services,
  up,
  Volume,
  whileMigrating,
  wipe,
} from "../drivers";
import { waitFor } from "../../support/wait";

const nodes = [node1, node2, node3];
const agent = "pgrep --full 'python3 .*/pod/certificate_agent[.]py'";

describe("both CAs, replaced while guests write and migrate,", function () {
  this.timeout("60m");
  let travellers: Server[];
  /** Its QEMU is older than the new CAs. */
  let resident: Server;

  function take(step: string) {
    const rotation = { generation: 2, step };
    return up({ issuers: { rotation: { api: rotation, vnc: rotation } } });
  }

  async function assertConsoleOpens(server: Server): Promise<void> {
    const url = await openstack("console", "url", "show", "--novnc", "-f=value", "-c=url", server.id);
    assert.equal(await openConsole(url), `QEMU (${await server.domain()})`);
  }

  /** As someone who has taken libvirtd's key from a node, and the proxy's. */
  async function copyKeys(name: string, consoleIssuer: string): Promise<void> {
    await services.write(`/pki/${name}-api.pem`, await node1.sh("cat /etc/pki/qemu/libvirtd/client-{cert,key}.pem"));
    await issueClientCertificate(consoleIssuer, `${name}-vnc`);
  }

  /** Whether libvirtd on each node, and then the resident's console, admit those keys. */
  async function admitted(name: string): Promise<boolean[]> {
    const admits = async (node: Node, purpose: string, ...target: string[]): Promise<boolean> => {
      const folder = purpose === "api" ? "qemu/libvirtd" : "libvirt-vnc";
      await services.write("/pki/nodes-cas.pem", await node.sh(`cat /etc/pki/${folder}/ca-cert.pem`));
      const files = ["/pki/nodes-cas.pem", `/pki/${name}-${purpose}.pem`];
      return JSON.parse(await services.run(["python3", "/opt/tls_client.py", ...target, ...files])).accepted;
    };
    const answers = [];
    for (const node of nodes) answers.push(await admits(node, "api", "libvirt", node.fqdn, "16514"));
    const display = Number((await (await resident.guest()).virsh("vncdisplay")).split(":").at(-1));
    return [...answers, await admits(node3, "vnc", "vnc", node3.address, String(5900 + display))];
  }

  const pods = async () =>
    (await list("pods", `--selector=${libvirt.selector}`)).map(({ metadata, status }) => [
      metadata.uid,
      status.containerStatuses.map(({ restartCount }) => restartCount),
    ]);

  before(async () => {
    await ensureDeployed();
    await Promise.all([connectCloud(), enlist(node3)]);
    resident = await Server.boot(node3);
    travellers = [await Server.bootLinux(node1), await Server.bootLinux(node2)];
    await travellers[0].attachVolume(await Volume.create());
  });

  after(async () => {
    await Server.deleteAll();
    await Volume.deleteAll();
    await discharge(node3);
    await wipe();
    await ensureDeployed();
    await connectCloud();
  });

  it("fail no migration and no console, also with a node that is left behind, and are refused afterwards", async () => {
    const [guest, podsBefore] = [await resident.guest(), await pods()];
    await copyKeys("old", "libvirt-vnc");
    assert.deepEqual(await admitted("old"), [true, true, true, true]);

    await whileMigrating(travellers, nodes, async (circuit) => {
      const allWorks = async (): Promise<void> => {
        await assertConsoleOpens(resident);
        await circuit.lap();
      };
      await take("trust");
      await assertConsoleOpens(resident);
      await runConsoleProxy("libvirt-vnc-2", await readSecret("libvirt-vnc-ca", "ca.crt"));
      await allWorks();

      const stuck = await node3.sh(agent);
      await node3.sh(`kill -STOP ${stuck}`);
      try {
        await assert.rejects(take("sign"), /node3 has no api certificate from libvirt-api-2 yet/);
        await allWorks();
        await assert.rejects(take("done"), /too early for this step.*node3 still has the other CA's/s);
      } finally {
        await node3.sh(`kill -CONT ${stuck}`);
      }

      await waitFor("node3 to catch up, and the last step to pass", () => take("done"), 900);
      await runConsoleProxy("libvirt-vnc-2");
      await allWorks();
    });

    await copyKeys("new", "libvirt-vnc-2");
    assert.deepEqual(await admitted("old"), [false, false, false, false]);
    assert.deepEqual(await admitted("new"), [true, true, true, true]);
    for (const node of nodes) {
      // QEMU reads this file for each migration.
      const trusted = await node.sh("cat /etc/pki/qemu/ca-cert.pem");
      assert.equal(trusted.trim(), (await readSecret("libvirt-api-2-ca", "ca.crt")).trim());
    }
    for (const server of travellers) await assertConsoleOpens(server);
    await guest.assertUndisturbed();
    assert.deepEqual(await pods(), podsBefore);
    await healthyFleet();
  });
});
