import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { checkout } from "../../tools/scratch-project";
import { run } from "../../tools/toolchain/run";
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

  it("stay while one entry replaces another, and Cinder and nova are given the successor's", async () => {
    const ceph = { volumes: { ...volumes, replacedBy: "fast" }, fast };
    const effect = await deployment.effectOf(() => deployment.up({ ceph }));
    assert.deepEqual(effect, [
      "update ConfigMap/compute-deployed",
      "update ConfigMap/compute-nova-default",
      "update DaemonSet/compute-nova-default",
    ]);
    assert.deepEqual(await deployment.uuids(), { volumes: uuids.fast, fast: uuids.fast });
    const { data } = JSON.parse((await deployment.objects()).get("ConfigMap/compute-nova-default") ?? "");
    assert.deepEqual(JSON.parse(data["ceph-successors.json"]), [
      { old: uuids.volumes, user: "fast", uuid: uuids.fast },
    ]);

    await deployment.up({ ceph: { volumes, fast } });
    assert.deepEqual(await deployment.uuids(), uuids);
  });

  it("stay when an entry is added in front, whose removal then takes a deliberate step", async () => {
    const effect = await deployment.effectOf(() =>
      deployment.up({ ceph: { archive: entry("archive"), volumes, fast } }),
    );
    const { archive, ...others } = await deployment.uuids();
    assert.deepEqual(others, uuids);
    assert.ok(archive && !Object.values(uuids).includes(archive));
    // nova's pods change too, since they hold the key of every entry.
    assert.deepEqual(effect, [
      "update ConfigMap/compute-libvirt-default",
      "update ConfigMap/compute-nova-default",
      "update DaemonSet/compute-libvirt-default",
      "update DaemonSet/compute-nova-default",
    ]);

    await deployment.configure({ ceph: { volumes, fast } });
    const removal = await deployment.stack.attempt("preview");
    assert.notEqual(removal.code, 0);
    assert.match(removal.output, /Hard stop: ceph\.archive\.uuid is removed \(it was .*\)/);
  });

  describe("when the state is lost, and the runbook is followed", () => {
    const page = readFileSync(join(checkout, "docs/operations.md"), "utf8");
    const runbook = page.split(/^## /m).find((section) => section.startsWith("A lost state"));
    const [look, takeOver] = [...runbook.matchAll(/^```sh\n([^]*?)^```/gm)].map(([, block]) => block);
    const wrong = "457eb676-33da-42ec-9a8c-9293d545c337";
    let pins: string[];

    /** What the commands print, and whether all of them passed. */
    async function shell(script: string): Promise<{ passed: boolean; output: string }> {
      const { directory, env, name } = deployment.stack;
      const options = { PULUMI_OPTION_SKIP_PREVIEW: "true" };
      const variables = { ...env, ...options, PULUMI_SKIP_CONFIRMATIONS: "true", STACK: name };
      return run("bash", ["-ec", script], { cwd: directory, env: variables }).then(
        (output) => ({ passed: true, output }),
        ({ stdout, stderr }) => ({ passed: false, output: stdout + stderr }),
      );
    }

    before(async () => {
      await deployment.configure({ ceph: { archive: entry("archive"), volumes, fast } });
      uuids = await deployment.uuids();
      const lost = await shell(`ln -sfn '${checkout}/policies' policies; pulumi stack rm --force --preserve-config`);
      assert.ok(lost.passed, lost.output);
    });

    it("are read from the cluster", async () => {
      const { passed, output } = await shell(look);
      pins = output.match(/(?<=`)pulumi config set [^`]*/g) ?? [];

      assert.equal(passed, false);
      assert.match(output, /Hard stop: another stack owns DaemonSets that this stack would create/);
      assert.deepEqual(pins.map((pin) => pin.split(" ").at(-1)).sort(), Object.values(uuids).sort(), output);
    });

    it("are guarded from a wrong one, in spite of the override", async () => {
      const mistaken = pins.map((pin) => pin.replace(uuids.fast, wrong));
      const effect = await deployment.effectOf(async () => {
        const { passed, output } = await shell([...mistaken, takeOver].join("\n"));
        assert.equal(passed, false);
        const [, diagnostics] = output.split("Diagnostics:");
        assert.deepEqual(diagnostics.match(/(?<=Hard stop: ).*/g), [
          `ceph.fast.uuid changes from ${uuids.fast} to ${wrong}.`,
        ]);
      });
      assert.deepEqual(effect, []);
    });

    it("are kept, and no object changes", async () => {
      const effect = await deployment.effectOf(async () => {
        const { passed, output } = await shell([...pins, takeOver].join("\n"));
        assert.ok(passed, output);
      });
      assert.deepEqual(effect, []);
      assert.deepEqual(await deployment.uuids(), uuids);
    });
  });
});
