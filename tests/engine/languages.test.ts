import assert from "node:assert/strict";
import { cp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "yaml";
import { checkout } from "../../tools/scratch-project";
import { yamlEnvironment } from "../../tools/toolchain";
import { GoModule } from "../../tools/toolchain/go";
import { cluster } from "../support/cluster";
import { configIn, devConfig, ensureNamespace } from "../support/deployment";
import { builtPackage, itRunsTheExample } from "../support/languages";
import { type Config, Stack, succeeded } from "../support/stack";

describe("the Pulumi package", () => {
  const built = builtPackage();

  describe("in the YAML example", () => {
    itRunsTheExample(built, {
      example: "yaml",
      file: "Pulumi.yaml",
      anchor: "      release:",
      argument: (key, value) => `      ${key}: ${JSON.stringify(value)}`,
      addPackage: async (stack, plugin) => succeeded(await stack.pulumi(["package", "add", plugin])),
      run: (stack, verb) => stack.attempt(verb, verb === "up" ? "--skip-preview" : "--expect-no-changes"),
    });
  });

  describe("in the place of the TypeScript program", () => {
    const type = "openstack-compute:ComputeStack";
    let stack: Stack;
    let settings: Config;

    const writeYaml = (resources: object) => {
      const packages = { "openstack-compute": join(built.folder, "plugin") };
      const program = { name: "openstack-compute", runtime: "yaml", packages, resources };
      return writeFile(join(stack.directory, "Pulumi.yaml"), stringify(program, { aliasDuplicateObjects: false }));
    };

    async function useNewStack(name: string) {
      succeeded(await stack.pulumi(["stack", "init", name]));
      await cp(stack.grantsFile, join(stack.directory, `grants.${name}.json`));
    }

    /** All but the package's own provider. */
    async function registered() {
      const { stdout } = succeeded(await stack.pulumi(["stack", "export", "--show-secrets"]));
      const resources = JSON.parse(stdout).deployment.resources.filter(
        ({ type }) => type !== "pulumi:providers:openstack-compute",
      );
      return Object.fromEntries(
        resources.map(({ urn, id, parent, protect, inputs }) => [urn, { id, parent, protect, inputs }]),
      );
    }

    before(async () => {
      stack = await Stack.create({ pack: false, env: { PATH: (await yamlEnvironment()).PATH } });
      settings = {
        ...configIn(join(__dirname, "every-setting.yaml")),
        cluster: { renderTo: join(stack.directory, "out") },
      };
    });
    after(() => stack.remove());

    it("registers the same objects from every setting, some of them in an included file", async () => {
      await stack.configure(settings);
      await stack.up("--skip-preview");
      const fromTypeScript = await registered();
      assert.ok(Object.keys(fromTypeScript).length > 50);

      const { keepalived, ...own } = settings;
      await stack.configure({});
      await writeFile(join(stack.directory, "shared.yaml"), stringify({ keepalived }));
      await writeYaml({ compute: { type, properties: { ...own, include: ["shared.yaml"] } } });
      await stack.up("--skip-preview");
      assert.deepEqual(await registered(), fromTypeScript);
    });

    it("deploys to the cluster of the provider that it is given", async () => {
      const namespace = "by-provider";
      const { controlPlane } = devConfig;
      await ensureNamespace(namespace);
      await useNewStack("provider");
      await writeYaml({
        k8s: {
          type: "pulumi:providers:kubernetes",
          properties: { context: cluster.context, kubeconfig: cluster.env.KUBECONFIG },
        },
        compute: { type, properties: { namespace, controlPlane }, options: { providers: ["${k8s}"] } },
      });
      await stack.up("--skip-preview");
      assert.ok(await cluster.get(namespace, "daemonset/compute-nova-default"));
      await stack.destroy("--skip-preview", "--exclude-protected");
    });

    describe("given a value that a preview does not know", () => {
      const unknown = '${first.cinder["volumes"].rbd_secret_uuid}';
      const { controlPlane, ceph } = devConfig;

      async function previewWith(added: object) {
        const inNamespace = (namespace: string, more = {}) => ({
          type,
          properties: { cluster: settings.cluster, namespace, controlPlane, ceph, ...more },
        });
        await writeYaml({ first: inNamespace("first"), second: inNamespace("second", added) });
        return stack.attempt("preview");
      }

      before(() => useNewStack("unknowns"));

      it("takes it for a UUID, and shows every object", async () => {
        const { changes } = succeeded(await previewWith({ ceph: { volumes: { ...ceph.volumes, uuid: unknown } } }));
        assert.ok(changes.some(({ type, name }) => type.endsWith(":DaemonSet") && name.startsWith("second-nova")));
      });

      it("refuses it in a setting that shapes the objects", async () => {
        const { code, output } = await previewWith({ nova: { priorityClassName: unknown } });
        assert.notEqual(code, 0);
        assert.match(output, /nova\.priorityClassName: is a secret or an Output, which this setting cannot be/);
      });
    });
  });

  describe("for Go", () => {
    it("gives an SDK that compiles", async () => {
      const stack = await Stack.create();
      try {
        succeeded(await stack.pulumi(["package", "gen-sdk", join(built.folder, "plugin"), "--language=go"]));
        // With the versions that Pulumi was built from, so that only the SDK is new to the compiler.
        const [ours, sdk] = [join(checkout, "tools/go/pulumi"), join(stack.directory, "sdk/go")];
        const requirements = await readFile(join(ours, "go.mod"), "utf8");
        await writeFile(join(sdk, "go.mod"), requirements.replace(/^module .*/m, "module openstack-compute/sdk/go"));
        await cp(join(ours, "go.sum"), join(sdk, "go.sum"));
        await new GoModule(sdk).go("build", "./openstackcompute");
      } finally {
        await stack.remove();
      }
    });
  });
});
