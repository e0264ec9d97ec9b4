import assert from "node:assert/strict";
import {
  cephKeySecret,
  computectl,
  discharge,
  enlist,
  ensureDeployed,
  hypervisor,
  node3,
  placement,
  readSecret,
  Server,
} from "../drivers";

const materials = ["--network=guests", "--image=ticker", "--flavor=tiny"];
const retire = () => computectl(["retire", "node3", "--stack=lab"]);

describe("a retired node", () => {
  let id: string;

  before(async () => {
    await ensureDeployed();
    ({ id } = await enlist(node3));
  });

  after(async () => {
    await Server.deleteAll();
    await discharge(node3);
  });

  it("had no guest", async () => {
    const server = await Server.boot(node3);
    const { code, stdout, stderr } = await retire();
    assert.equal(code, 1, stderr + stdout);
    assert.match(stdout, new RegExp(`server ${server.id} is there`));
    await Server.deleteAll();
  });

  it("has none of our secrets left, and is unknown to nova and Placement", async () => {
    const key = (await readSecret(cephKeySecret, "key")).trim();
    const places = "/etc/pki /etc/libvirt /run/libvirt /var/lib/libvirt /var/lib/nova /var/log/libvirt";
    const secrets = () =>
      node3.run(["bash", "-c", `grep -rlF -D skip -f - ${places} || true`], `${key}\nPRIVATE KEY\n${id}\n`);
    assert.match(await secrets(), /\.base64/);

    const { code, stdout, stderr } = await retire();

    assert.equal(code, 0, stderr + stdout);
    assert.deepEqual([await secrets(), await hypervisor(node3)], ["", undefined]);
    assert.deepEqual((await placement.get(`/resource_providers?uuid=${id}`)).resource_providers, []);
  });

  it("joins again, and passes verify", async () => {
    assert.notEqual((await enlist(node3)).id, id);
    const { code, stdout, stderr } = await computectl([
      "verify",
      "node3",
      "--stack=lab",
      ...materials,
      "--skip=volume",
    ]);
    assert.equal(code, 0, stderr + stdout);
  });
});
