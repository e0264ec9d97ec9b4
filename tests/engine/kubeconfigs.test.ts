import assert from "node:assert/strict";
import { copyFile, rm } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { kubernetesBinaries } from "../../tools/toolchain";
import { run } from "../../tools/toolchain/run";
import { cluster } from "../support/cluster";
import { devConfig, ensureNamespace } from "../support/deployment";
import { itTakesEveryKubeconfig } from "../support/kubeconfigs";
import { Stack } from "../support/stack";

describe("kubectl, which our client must agree with,", () => {
  let kubectl: string;
  before(async () => (kubectl = join(await kubernetesBinaries(), "kubectl")));

  itTakesEveryKubeconfig(() => run(kubectl, ["--context=prod", "get", "--raw=/version"]));
});

describe("$KUBECONFIG", () => {
  let stack: Stack;
  after(() => stack.remove());

  it("may be a list, and is not kept in the state, so the next operator's may differ", async () => {
    const config = { cluster: { context: cluster.context }, namespace: "listed", keepalived: devConfig.keepalived };
    await ensureNamespace(config.namespace);
    stack = await Stack.create({ config, pack: false });
    const temporary = join(stack.directory, "temporary");
    await copyFile(cluster.env.KUBECONFIG, temporary);
    stack.env.KUBECONFIG = [join(stack.directory, "missing"), temporary].join(delimiter);
    await stack.up("--skip-preview");
    assert.ok(await cluster.get(config.namespace, "daemonset/compute-keepalived"));

    await rm(temporary);
    Object.assign(stack.env, cluster.env);
    await stack.refresh("--skip-preview");
    assert.deepEqual((await stack.preview()).changes, []);
  });
});
