import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { readStack } from "../../../cli/stack-file";
import { parseStack } from "../../../components/compute-stack/schema";
import { inProject } from "../../support/project";

const computectl = resolve("cli/computectl.js");

const project = `name: openstack-compute
config:
  pulumi:tags: { value: { team: cloud } }
  namespace: compute
  openstack-compute:controlPlane:
    value: { consoleUrl: "https://console.example.com/" }
  nova:
    type: object
    default: { vtpm: true }
  release: { type: string }
`;
const stackFile = "config:\n  openstack-compute:cluster: { context: test }\n";

const settingsOf = (files) =>
  inProject({ "Pulumi.yaml": project, ...files }, async () => parseStack(await readStack("Pulumi.a.yaml", "a")));

describe("the settings that a command sees", () => {
  it("include the project's, of which a stack replaces a key whole", async () => {
    const { namespace, nova } = await settingsOf({ "Pulumi.a.yaml": stackFile });
    assert.deepEqual([namespace, nova.vtpm], ["compute", true]);
    assert.equal((await settingsOf({ "Pulumi.a.yaml": `${stackFile}  nova: {}` })).nova.vtpm, false);
  });

  it("leave out the keys of a project with another name", async () => {
    const files = { "Pulumi.a.yaml": stackFile, "Pulumi.yaml": project.replace("openstack-compute", "mine") };
    assert.equal((await settingsOf(files)).namespace, "openstack");
  });

  it("name the project's file in a problem", async () => {
    const files = { "Pulumi.a.yaml": stackFile, "Pulumi.yaml": project.replace("vtpm", "vtmp") };
    await assert.rejects(settingsOf(files), /nova.vtmp: .* \(Pulumi.yaml:9\)/);
  });

  it("are found for org/prod, in the project's folder of stack files, from below the project", async () => {
    const files = {
      "Pulumi.yaml": `${project}stackConfigDir: stacks\n`,
      "stacks/Pulumi.prod.yaml": `${stackFile}  include: [a.yaml]`,
      "stacks/a.yaml": "\nnodes: { uid: 0 }",
      "below/file": "",
    };
    await inProject(files, (directory) => {
      const args = [computectl, "render", "--stack", "org/prod", "--json"];
      const { problems } = JSON.parse(spawnSync(process.execPath, args, { cwd: "below", encoding: "utf8" }).stdout);
      assert.deepEqual(
        problems.map(({ path, file, line }) => [path, file, line]),
        [["nodes.uid", `${directory}/stacks/a.yaml`, 2]],
      );
    });
  });

  describe("where only pulumi knows them, and there is none", () => {
    const path = process.env.PATH;
    before(() => void (process.env.PATH = "/nowhere"));
    after(() => void (process.env.PATH = path));

    it("are not guessed", async () => {
      const files = { "Pulumi.a.yaml": `environment: [cloud/prod]\n${stackFile}` };
      await assert.rejects(settingsOf(files), /imports ESC environments.*no pulumi on PATH/);
      await assert.rejects(settingsOf({}), /there is no such file.*no pulumi on PATH/);
      await assert.rejects(
        inProject(files, () => readStack("Pulumi.a.yaml")),
        /give --stack/,
      );
    });
  });
});
