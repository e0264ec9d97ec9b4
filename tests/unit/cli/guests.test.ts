import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { textOf } from "../../../cli/output";
import { asText } from "../../../cli/guests";
import { inventoryOf } from "../../../cli/guests/inventory";
import { FakeCloud } from "../../support/fake-cloud";
import { FakeCluster, useOwnClock } from "../../support/fake-cluster";

describe("computectl guests", () => {
  useOwnClock();
  let cluster: FakeCluster;
  let cloud: FakeCloud;
  beforeEach(() => (cloud = new FakeCloud((cluster = new FakeCluster(["default", "default"])))));
  const inventory = (...nodes) => cloud.run((site) => inventoryOf(site, nodes));

  it("says how each server can move, or why not, and changes nothing", async () => {
    cloud.readableSecrets.add("mine");
    cloud.volumes.set("v", { status: "in-use", metadata: {}, encryption_key_id: "theirs" });
    const cases = {
      running: [{}, /^live$/],
      paused: [{ state: "PAUSED" }, /^live$/],
      stopped: [{ state: "SHUTOFF" }, /^cold$/],
      suspended: [{ state: "SUSPENDED" }, /^none .* SUSPENDED; resume it/],
      hidden: [{ state: "SOFT_DELETED" }, /^none .* restore or force-delete/],
      busy: [{ task: "image_uploading" }, /^none it is busy/],
      gpu: [{ domain: { hasDevice: true } }, /^reboot it has a passed-through device/],
      pausedGpu: [{ state: "PAUSED", domain: { hasDevice: true } }, /^none .* no paused server/],
      lockedGpu: [{ locked: true, domain: { hasDevice: true } }, /^none .* locked/],
      ownTpm: [{ domain: { tpmSecret: "mine" } }, /^reboot it has a vTPM/],
      tpm: [{ domain: { tpmSecret: "theirs" } }, /^none .* cannot read the key of its vTPM/],
      encrypted: [{ volumes: ["v"], domain: { encryptedVolumes: ["v"] } }, /^none .* key of its volume v/],
    };
    for (const [id, [fields]] of Object.entries(cases)) cloud.add(id, "node1", fields);

    const { guests, strays, problems } = await inventory();

    assert.deepEqual([guests.length, strays, problems, cloud.changes], [Object.keys(cases).length, [], [], []]);
    for (const { id, move, why } of guests) assert.match([move, why].join(" ").trim(), cases[id][1]);
  });

  it("shows the domains that nova has nowhere or elsewhere, but not one that is arriving", async () => {
    cloud.add("twice", "node2");
    cloud.add("arriving", "node2", { task: "migrating" });
    for (const id of ["unknown", "twice", "arriving"]) cloud.host("node1").domains.add(id);
    assert.deepEqual(
      (await inventory("node1")).strays.map(({ id, why }) => `${id}: ${why}`),
      ["unknown: nova does not know it", "twice: nova has its server on node2.example.com"],
    );
  });

  it("lists a dead node's servers from nova alone, also once its pods are evicted, and says so", async () => {
    cloud.add("lost", "node2");
    Object.assign(cluster.machines.get("node2"), { dead: true, evicted: true });
    const { guests, problems } = await inventory();
    assert.deepEqual(
      [guests[0].id, guests[0].move, problems],
      ["lost", "none", [{ node: "node2", message: "it is not ready" }]],
    );
  });

  it("lets no server's name steer the terminal or start a line", async () => {
    cloud.add("a", "node1", { name: "x\u001b[2J\ny" });
    assert.match(
      textOf(asText(await inventory())).trimEnd(),
      /\nnode1 +a +x \[2J y +tenant +ACTIVE +1 +512 MiB +1 GiB +10\.0\.2 +live$/,
    );
  });
});

describe("the script that lists a node's domains", () => {
  it("reads running and stopped ones from libvirt's files", () => {
    const domain = (name: string, devices = "") =>
      `<domain type='kvm'><name>${name}</name><uuid>id-${name}</uuid><devices>${devices}</devices></domain>`;
    const tpm = "<tpm><backend type='emulator'><encryption secret='key'/></backend></tpm>";
    const luks =
      "<disk><source><encryption format='luks'/></source><serial>v</serial></disk><disk><serial>w</serial></disk>";
    const start = (version: string) =>
      `2030-01-01 00:00:00.000+0000: starting up libvirt version: 9.0.0, package: 9.0.0-4 (Debian), qemu version: ${version}Debian 1:7.2, kernel: 6.1\n`;
    const files = {
      "etc/libvirt/qemu/off.xml": domain("off", `${tpm}<interface type='hostdev'/>`),
      "etc/libvirt/qemu/on.xml": domain("on"),
      "run/libvirt/qemu/on.xml": `<domstatus state='running'>${domain("on", `${luks}<hostdev/>`)}</domstatus>`,
      "var/log/libvirt/qemu/on.log": start("7.2.0") + start("10.0.2"),
    };
    const root = mkdtempSync(join(tmpdir(), "openstack-compute-domains-"));
    for (const [file, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, file)), { recursive: true });
      writeFileSync(join(root, file), text);
    }
    const script = readFileSync(join(__dirname, "../../../cli/guests/domains.py"), "utf8");
    const output = execFileSync("python3", ["-c", script, root], { encoding: "utf8" });
    rmSync(root, { recursive: true });

    const plain = { tpmSecret: null, hasDevice: false, hasEncryptedMemory: false, encryptedVolumes: [] };
    assert.deepEqual(
      output
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
      [
        { ...plain, id: "id-off", name: "off", running: false, qemu: null, tpmSecret: "key" },
        { ...plain, id: "id-on", name: "on", running: true, qemu: "10.0.2", hasDevice: true, encryptedVolumes: ["v"] },
      ],
    );
  });
});
