import assert from "node:assert/strict";
import { Provider } from "@pulumi/kubernetes/provider";
import { runtime } from "@pulumi/pulumi";
import { ComputeStack } from "../../../../components";
import { addressIn, assertAgree } from "../../../../components/compute-stack/given-provider";
import { resourcesOf } from "../mocks";
import { stack } from "../stacks";

const servers = {
  prod: { server: "https://prod.example.com" },
  alias: { server: "prod.example.com:443/" },
  tunnelled: { server: "https://prod.example.com", "proxy-url": "socks5://bastion.example.com" },
  staging: { server: "https://staging.example.com" },
};
const entries = {
  clusters: Object.entries(servers).map(([name, cluster]) => ({ name, cluster })),
  contexts: Object.keys(servers).map((name) => ({ name, context: { cluster: name } })),
};
const kubeconfig = JSON.stringify({ ...entries, "current-context": "prod" });

describe("the address of a provider", () => {
  it("is its context, or that of its kubeconfig's text", async () => {
    assert.deepEqual(await addressIn({ context: "a" }), { context: "a", kubeconfig: undefined });
    assert.deepEqual(await addressIn({ kubeconfig, context: "staging" }), { context: "staging", kubeconfig });
    assert.deepEqual(await addressIn({ kubeconfig }), { context: "prod", kubeconfig });
  });

  const refusals = [
    [{}, /names no cluster/],
    [{ kubeconfig: "~/.kube/prod" }, /names no cluster/],
    [{ kubeconfig: JSON.stringify(entries) }, /has no current context/],
    [{ context: "prod", cluster: "staging" }, /sets `cluster`/],
    [{ context: "prod", renderYamlToDirectory: "out" }, /cluster\.renderTo/],
  ] as const;
  it("is refused if it could lead anywhere else", async () => {
    for (const [given, text] of refusals) await assert.rejects(addressIn(given), text);
  });
});

describe("a provider and `cluster`", () => {
  const prod = { context: "prod", kubeconfig };

  it("agree on one server under any name, and on one directory", async () => {
    for (const context of ["prod", "alias", undefined]) await assertAgree(prod, { context, kubeconfig });
    await assertAgree({ renderTo: "out" }, { renderYamlToDirectory: "./out/" });
  });

  it("disagree on all else", async () => {
    const pairs = [
      [prod, { context: "staging", kubeconfig }],
      [prod, { context: "tunnelled", kubeconfig }],
      [{ context: "staging", kubeconfig }, { kubeconfig }],
      [prod, { ...prod, renderYamlToDirectory: "out" }],
      [{ renderTo: "out" }, prod],
      [{ renderTo: "out" }, { renderYamlToDirectory: "other" }],
    ] as const;
    for (const [cluster, given] of pairs) await assert.rejects(assertAgree(cluster, given), /different places/);
    await assert.rejects(assertAgree(prod, { context: "gone", kubeconfig }), /Cannot tell .* no such context/);
  });
});

describe("ComputeStack without `cluster`", () => {
  const args = { ...stack(), cluster: undefined };
  const ownProvider = async (given) =>
    (await resourcesOf(() => new ComputeStack("c", args, { provider: new Provider("mine", given) }))).get(
      "kubernetes c",
    );

  it("makes a provider of its own, with a kubeconfig's text as a secret", async () => {
    for (const given of [kubeconfig, JSON.parse(kubeconfig)]) {
      const made = await ownProvider({ kubeconfig: given });
      assert.deepEqual([made.context, made.enableConfigMapMutable], ["prod", "true"]);
      assert.ok(runtime.isRpcSecret(made.kubeconfig));
    }
    assert.equal((await ownProvider({ kubeconfig: "~/.kube/prod", context: "a" })).kubeconfig, "~/.kube/prod");
  });

  it("is refused without a provider", async () => {
    await resourcesOf(() => assert.throws(() => new ComputeStack("c", args), /cluster: is missing; give .* provider/));
  });
});
