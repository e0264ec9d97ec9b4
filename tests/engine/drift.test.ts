import assert from "node:assert/strict";
import { cluster } from "../support/cluster";
import { Deployment, keepalivedAt } from "../support/deployment";

describe("fields edited with kubectl", () => {
  const deployment = new Deployment("drift", { pack: false });
  const kubectl = (...args: string[]) => cluster.kubectl("--namespace", deployment.namespace, ...args);
  const detect = () => deployment.stack.pulumi(["refresh", "--preview-only", "--expect-no-changes"]);
  let deployed: Map<string, string>;

  before(async () => {
    await deployment.up();
    deployed = await deployment.objects();
    await kubectl("set", "image", "daemonset/compute-keepalived", "keepalived=example.com/by-hand");
    await kubectl("patch", "configmap/compute-libvirt-default", '--patch={"data":{"qemu.conf":"by hand"}}');
  });

  it("show as drift, and looking changes neither the cluster nor the state", async () => {
    const state = await deployment.stack.export();
    const effect = await deployment.effectOf(async () => {
      const { code, output } = await detect();
      assert.notEqual(code, 0);
      assert.match(output, /~ .*:DaemonSet \S+\/compute-keepalived update/);
      assert.match(output, /~ .*:ConfigMap \S+\/compute-libvirt-default update/);
      assert.match(output, /~ 2 to update/);
    });
    assert.deepEqual(effect, []);
    assert.equal(await deployment.stack.export(), state);
  });

  it("are taken back by the next update of their object, after the preflight's warning", async () => {
    const { output } = await deployment.up(keepalivedAt("192.0.2.11/24"));
    assert.match(output, /DaemonSet compute-keepalived was edited by hand \(kubectl-set\)/);
    assert.match(output, /ConfigMap compute-libvirt-default was edited by hand \(kubectl-patch\)/);
    assert.doesNotMatch(await kubectl("get", "daemonset/compute-keepalived", "-o=json"), /by-hand/);
    await deployment.configure(keepalivedAt("192.0.2.10/24"));
  });

  it("are put back, in place, by the documented command", async () => {
    deployment.stack.env.PULUMI_K8S_ENABLE_PATCH_FORCE = "true";
    await deployment.stack.up("--skip-preview", "--refresh");
    delete deployment.stack.env.PULUMI_K8S_ENABLE_PATCH_FORCE;
    assert.deepEqual(await deployment.objects(), deployed);
    assert.equal((await detect()).code, 0);
  });
});
