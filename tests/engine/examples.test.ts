import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { readStack } from "../../cli/stack-file";
import { planOf } from "../../components/compute-stack/plan";
import { parseStack } from "../../components/compute-stack/schema";
import { checkout } from "../../tools/scratch-project";
import { cluster } from "../support/cluster";
import { configIn, Deployment } from "../support/deployment";

const examples = join(checkout, "examples");
const names = readdirSync(examples).flatMap((file) => /^Pulumi\.(.+)\.yaml$/.exec(file)?.[1] ?? []);
assert.ok(names.length > 0, `${examples} has no stack file`);

/** The example's grants, moved to the namespace in which it runs here. */
function grantsOf(name: string, namespace: string): object {
  const file = join(examples, `grants.${name}.json`);
  const grants = (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {}) as Record<string, object>;
  return { ...grants, "privileged-scope": { ...grants["privileged-scope"], namespace } };
}

for (const name of names) {
  describe(`the example ${name}`, () => {
    const namespace = `example-${name}`;
    const config = { ...configIn(join(examples, `Pulumi.${name}.yaml`)), namespace };
    const deployment = new Deployment(namespace, { base: config, grants: grantsOf(name, namespace) });

    before("make the issuers that its cloud would have", async () => {
      const { api, vnc } = parseStack(config).issuers;
      for (const issuer of [api, vnc]) {
        if (!issuer) continue;
        const metadata = { name: issuer.name, namespace };
        await cluster.create({
          apiVersion: "cert-manager.io/v1",
          kind: issuer.kind,
          metadata,
          spec: { selfSigned: {} },
        });
        await cluster.kubectl("wait", "--for=condition=Ready", `${issuer.kind}/${issuer.name}`, "-n", namespace);
      }
    });

    it("passes a preview with the pack", async () => {
      const { violations, changes } = await deployment.stack.preview();
      assert.deepEqual(violations, []);
      assert.ok(changes.some(({ type, name }) => type.endsWith(":DaemonSet") && name.endsWith("compute-nova-default")));
    });
  });
}

const company = join(examples, "company");

for (const name of ["dev", "staging", "prod"]) {
  describe(`the example company's ${name}`, () => {
    const namespace = `company-${name}`;
    const grants = JSON.parse(readFileSync(join(company, "grants.json"), "utf8"));
    grants["privileged-scope"].namespace = namespace;
    const base = { ...configIn(join(company, `Pulumi.${name}.yaml`)), grants: undefined };
    const deployment = new Deployment(namespace, { base, grants });

    it("passes a preview with the pack, with the DaemonSets that `render` gives", async () => {
      const { directory, file } = deployment.stack;
      cpSync(join(company, "shared"), join(directory, "shared"), { recursive: true });

      const { violations, changes } = await deployment.stack.preview();

      assert.deepEqual(violations, []);
      const made = changes.filter(({ type }) => type.endsWith(":DaemonSet")).map((one) => basename(one.name));
      const { daemonSets } = planOf(parseStack(await readStack(file)));
      assert.deepEqual(made.sort(), daemonSets.map(({ metadata }) => metadata?.name).sort());
    });
  });
}
