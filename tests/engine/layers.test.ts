import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { parse } from "yaml";
import { readStack } from "../../cli/stack-file";
import { render } from "../../components/compute-stack/plan";
import { parseStack } from "../../components/compute-stack/schema";
import { checkout } from "../../tools/scratch-project";
import { cluster } from "../support/cluster";
import { ensureNamespace } from "../support/deployment";
import { writeFiles } from "../support/project";
import { splitStacks } from "../support/split-stack";
import { Stack } from "../support/stack";
import { StandInPulumiCloud } from "../support/stand-in-pulumi-cloud";

/** Every object's name, with a ConfigMap's files and a DaemonSet's hash, which covers its whole pod. */
function essentials(objects) {
  return Object.fromEntries(
    objects.map(({ kind, metadata, data, spec }) => [
      `${kind}/${metadata.name}`,
      kind === "ConfigMap" ? data : spec?.template?.metadata.annotations,
    ]),
  );
}

describe("a stack that is split over files and base pools", () => {
  const namespace = "layers";
  let stack: Stack;

  before(async () => {
    await ensureNamespace(namespace);
    stack = await Stack.create({ name: namespace, pack: false, env: cluster.env });
  });

  after(() => stack.remove());

  it("is the same to the engine, to `render`, and as its flat form", async () => {
    const project = parse(readFileSync(join(stack.directory, "Pulumi.yaml"), "utf8"));
    const fixed = { namespace, "cluster.context": cluster.context, "controlPlane.consoleUrl": "https://a.test/" };
    const property = fc.asyncProperty(splitStacks(fixed), async ({ flat, config, projectConfig, included }) => {
      // The engine hands over a null at the top otherwise than one further down, so every run has one.
      const lowest = { ...included["a.yaml"], createNamespace: true };
      writeFiles(stack.directory, {
        ...included,
        "a.yaml": lowest,
        "Pulumi.yaml": { ...project, config: projectConfig },
      });
      await stack.configure({ ...config, createNamespace: null });

      const { events } = await stack.preview();

      const registered = events
        .flatMap(({ resourcePreEvent }) => resourcePreEvent?.metadata.new ?? [])
        .filter(({ type }) => type.startsWith("kubernetes:"));
      const expected = essentials(render(parseStack(flat)));
      assert.deepEqual(essentials(registered.map(({ inputs }) => inputs)), expected);
      assert.deepEqual(essentials(render(parseStack(await readStack(stack.file, stack.name)))), expected);
    });
    await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 2) });
  });

  describe("with an ESC environment", () => {
    const cloud = new StandInPulumiCloud();
    let env;

    before(async () => {
      env = { ...stack.env, ...(await cloud.start()), PULUMI_HOME: join(stack.directory, "home") };
      const { encryptionsalt } = parse(readFileSync(stack.file, "utf8"));
      const config = { cluster: { context: "a" }, include: ["shared.yaml"], nova: { vtpm: true } };
      writeFiles(stack.directory, {
        "Pulumi.yaml": { name: "openstack-compute", runtime: "nodejs" },
        "Pulumi.prod.yaml": { encryptionsalt, environment: ["cloud/prod"], config },
        "shared.yaml": { namespace: "shared", controlPlane: { consoleUrl: "https://a.test/" } },
      });
    });

    after(() => cloud.stop());

    const settings = () => {
      const args = [join(checkout, "cli/computectl.js"), "render", "--stack", "acme/prod", "--settings"];
      return promisify(execFile)(process.execPath, args, { cwd: stack.directory, env });
    };

    it("has a command see what pulumi makes of it, but for its secrets", async () => {
      cloud.config = {
        namespace: "from-esc",
        nova: { vtpm: false, reservedMemoryMiB: 1234, secretConf: { vendor: { token: "secret:marker" } } },
      };

      const { stdout } = await settings();

      assert.match(stdout, /^namespace: "from-esc" +# an ESC environment$/m);
      assert.match(stdout, /^nova.vtpm: true +# Pulumi.prod.yaml:1$/m);
      assert.match(stdout, /^nova.reservedMemoryMiB: 1234 +# an ESC environment$/m);
      assert.match(stdout, /^nova.secretConf.vendor.token: "<secret>"/m);
    });

    it("stops a command if it cannot be opened", async () => {
      cloud.config = undefined;
      await assert.rejects(settings, { code: 2, stderr: /cloud\/prod was not found/ });
    });
  });
});
