import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runtime } from "@pulumi/pulumi";
import { ComputeStack } from "../../../../components";
import { resourcesOf } from "../mocks";
import { rendered, stack } from "../stacks";

describe("ComputeStack under mocks", () => {
  it("registers its objects, and sends nothing to the cluster of its kubeconfig", async () => {
    const calls = [];
    const server = createServer(({ url }, response) => {
      calls.push(url);
      response.writeHead(403).end();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const directory = mkdtempSync(join(tmpdir(), "mocks-"));
    const kubeconfig = join(directory, "kubeconfig");
    const cluster = { server: `http://127.0.0.1:${server.address().port}`, "insecure-skip-tls-verify": true };
    const entries = { clusters: [{ name: "a", cluster }], contexts: [{ name: "a", context: { cluster: "a" } }] };
    writeFileSync(kubeconfig, JSON.stringify(entries));

    const args = stack({ cluster: { context: "a", kubeconfig } });
    const resources = await resourcesOf(() => new ComputeStack("c", args)).finally(() => {
      server.close();
      rmSync(directory, { recursive: true });
    });

    assert.deepEqual(calls, []);
    assert.match(resources.get("DaemonSet c-nova/compute-nova-default").provider, /kubernetes::c::/);
  });

  it("gives its provider a kubeconfig's text as a secret, and a path as it is", async () => {
    const given = async (kubeconfig: string) => {
      const args = stack({ cluster: { context: "a", kubeconfig } });
      return (await resourcesOf(() => new ComputeStack("c", args))).get("kubernetes c").kubeconfig;
    };
    assert.ok(runtime.isRpcSecret(await given(JSON.stringify({ users: [{ name: "a", user: { token: "hunter2" } }] }))));
    assert.equal(await given("~/.kube/prod"), "~/.kube/prod");
  });

  describe("and `render` agree on", () => {
    async function novaResources(limit: string) {
      const changes = { pools: { a: { nova: { resources: { limits: { memory: limit } } } } } };
      const resources = await resourcesOf(() => new ComputeStack("c", stack(changes)));
      const { template } = resources.get("DaemonSet c-nova/compute-nova-a").spec;
      assert.deepEqual(rendered(changes).get("DaemonSet", "compute-nova-a").spec.template, template);
      return template.spec.containers[0].resources;
    }

    it("a pool with only a limit, which keeps the default requests", async () => {
      const requests = { cpu: "200m", memory: "256Mi" };
      assert.deepEqual(await novaResources("2Gi"), { requests, limits: { memory: "2Gi" } });
    });

    it("a pool whose limit is below the default request, which goes without them", async () => {
      assert.deepEqual(await novaResources("200Mi"), { limits: { memory: "200Mi" } });
    });

    it("65 pools, each with a toleration of its own", async () => {
      const each = Array.from({ length: 65 }, (_, index) => [`p${index}`, { tolerations: [{ key: `k${index}` }] }]);
      const changes = { pools: Object.fromEntries(each) };
      const resources = await resourcesOf(() => new ComputeStack("c", stack(changes)));
      const { tolerations } = resources.get("DaemonSet c-monitoring/compute-exporter").spec.template.spec;
      assert.equal(tolerations.length, 65);
      assert.deepEqual(rendered(changes).pod("compute-exporter").tolerations, tolerations);
    });
  });
});
