import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseDocument } from "yaml";
import { checkout } from "../../tools/scratch-project";
import { cluster } from "../support/cluster";
import { Deployment, devConfig } from "../support/deployment";
import { followAdvice } from "../support/findings";
import { type Operation, Stack } from "../support/stack";

function assertRefused({ code, output, changes }: Operation, message: RegExp): void {
  assert.notEqual(code, 0);
  assert.match(output, message);
  assert.doesNotMatch(output, /^\s+at /m);
  assert.deepEqual(
    changes.filter(({ type }) => type !== "pulumi:pulumi:Stack"),
    [],
  );
}

describe("a plain `pulumi up` of a stack with a writable /etc in a pod", () => {
  const etc = { hostPath: "/etc", mountPath: "/host/etc", readOnly: false, containers: ["sshd"] };
  const config = { nova: { extraMounts: { etc } } };
  const deployment = new Deployment("safeguards", { config, pack: false, grants: false });
  let refusal: Operation;

  it("is refused before anything is registered, also with the variable that `impact` sets", async () => {
    deployment.stack.env.OPENSTACK_COMPUTE_IMPACT = "true";
    refusal = await deployment.stack.attempt("up", "--skip-preview", "--continue-on-error");
    delete deployment.stack.env.OPENSTACK_COMPUTE_IMPACT;
    assertRefused(refusal, /"allow":\["hostPath:\/etc:rw"\]/);
    assert.deepEqual(await deployment.daemonSets(), []);
  });

  it("passes with the grants file that it printed, as does the pack", async () => {
    const { stack } = deployment;
    const [, grants] = /save this as \S*grants.safeguards.json:\n(( *)\{[^]*?\n\2\})/.exec(refusal.output);
    await writeFile(stack.grantsFile, grants);
    await stack.up("--skip-preview");
    assert.ok((await deployment.daemonSets()).includes("compute-nova-default"));
    await stack.preview("--policy-pack", join(checkout, "policies"), "--policy-pack-config", stack.grantsFile);
  });

  it("finds a grants file of another name by the setting", async () => {
    await rename(deployment.stack.grantsFile, join(deployment.stack.directory, "shared.json"));
    await deployment.configure({ grants: "shared.json" });
    await deployment.stack.preview();
  });
});

describe("a stack file with credentials", () => {
  const key = "QVFtYXJrZXJBUW1hcmtlcg==";
  const ceph = { volumes: { user: "cinder", conf: { monitors: ["192.0.2.1"] } } };
  let stack: Stack;

  before(async () => {
    const config = { ...devConfig, ceph, cluster: { renderTo: "rendered" } };
    stack = await Stack.create({
      config,
      pack: false,
      grants: false,
      env: { ...cluster.env, KUBECONFIG: "/dev/null" },
    });
  });
  after(() => stack.remove());

  it("is refused for one in plain text, and passes with no grants file after the printed command", async () => {
    const file = parseDocument(await readFile(stack.file, "utf8"));
    file.setIn(["config", "openstack-compute:ceph", "volumes", "key"], key);
    await writeFile(stack.file, file.toString());

    const preview = await stack.attempt("preview");
    assertRefused(preview, /ceph.volumes.key: is a credential in plain text.*Pulumi.test.yaml:\d+/);
    assert.ok(!preview.output.includes(key));

    await followAdvice(stack, preview);
    assert.ok(!(await readFile(stack.file, "utf8")).includes(key));
    assert.equal((await stack.pulumi(["config", "get", "--path", "ceph.volumes.key"])).stdout.trim(), key);
    await stack.preview();
    assert.ok(!existsSync(stack.grantsFile));
  });

  describe("under another name", () => {
    const flag = ["--config-file", "other.yaml"];
    before(async () => {
      const settings = (await readFile(stack.file, "utf8")).replace("user: cinder", "user: other");
      await writeFile(join(stack.directory, "other.yaml"), settings);
    });

    it("is refused where the program cannot tell what is secret, and passes by the variable", async () => {
      assertRefused(await stack.attempt("preview", ...flag), /ceph.volumes.user: may be a secret/);
      stack.env.PULUMI_OPTION_CONFIG_FILE = "other.yaml";
      await stack.preview();
    });

    it("is refused for a secret that would reach a ConfigMap", async () => {
      await stack.pulumi(["config", "set", "--secret", "--path", "nova.conf.DEFAULT.console_host"], "marker");
      assertRefused(await stack.attempt("preview"), /nova.conf.DEFAULT.console_host: is a secret/);
    });
  });
});
