import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { Deployment } from "../support/deployment";

const newKey = () => randomBytes(28).toString("base64");
const entry = (user: string) => ({
  user,
  key: { secret: `${user}-keyring`, key: "key" },
  conf: { monitors: ["192.0.2.1"] },
});

describe("the UUIDs of Ceph entries", () => {
  const volumes = { user: "cinder", conf: { monitors: ["192.0.2.1"] } };
  const fast = entry("fast");
  const deployment = new Deployment("ceph", {
    config: { ceph: { volumes, fast } },
    secrets: { "ceph.volumes.key": newKey() },
  });
  let uuids: Record<string, string>;

  before(async () => {
    await deployment.up();
    uuids = await deployment.uuids();
  });

  it("differ, and are the ones that libvirt and nova get", async () => {
    assert.equal(new Set(Object.values(uuids)).size, 2);
    const objects = await deployment.objects();
    for (const uuid of Object.values(uuids))
      assert.match(objects.get("ConfigMap/compute-libvirt-default") ?? "", new RegExp(uuid));
    assert.match(
      objects.get("ConfigMap/compute-nova-default") ?? "",
      new RegExp(`rbd_secret_uuid = \\W*${uuids.volumes}`),
    );
  });

  it("stay, and change no pod, when a key is rotated", async () => {
    const key = newKey();
    const effect = await deployment.effectOf(() => deployment.up({}, { "ceph.volumes.key": key }));
    assert.deepEqual(effect, ["update Secret/compute-ceph"]);
    assert.deepEqual(await deployment.secret("compute-ceph"), { volumes: key });
    assert.deepEqual(await deployment.uuids(), uuids);
  });

  it("stay, and change nothing, when the entries are reordered", async () => {
    assert.deepEqual((await deployment.up({ ceph: { fast, volumes } })).changes, []);
    assert.deepEqual(await deployment.uuids(), uuids);
  });

  it("can be pinned without a change to anything", async () => {
    const ceph = { volumes: { ...volumes, uuid: uuids.volumes }, fast: { ...fast, uuid: uuids.fast } };
    assert.deepEqual((await deployment.up({ ceph })).changes, []);
    assert.deepEqual(await deployment.uuids(), uuids);
  });

  it("stay when an entry is added in front, whose removal then takes a deliberate step", async () => {
    const effect = await deployment.effectOf(() =>
      deployment.up({ ceph: { archive: entry("archive"), volumes, fast } }),
    );
    const { archive, ...others } = await deployment.uuids();
    assert.deepEqual(others, uuids);
    assert.ok(archive && !Object.values(uuids).includes(archive));
    assert.deepEqual(effect, ["update ConfigMap/compute-libvirt-default", "update DaemonSet/compute-libvirt-default"]);

    await deployment.configure({ ceph: { volumes, fast } });
    const removal = await deployment.stack.attempt("preview");
    assert.notEqual(removal.code, 0);
    assert.match(removal.output, /Hard stop: ceph\.archive\.uuid \(.*\) goes away/);
  });
});
