import assert from "node:assert/strict";
import { once } from "node:events";
import { Agent, request, type RequestOptions } from "node:https";
import { json } from "node:stream/consumers";
import { KubeConfig } from "@kubernetes/client-node";
import fc from "fast-check";
import { cluster } from "../support/cluster";
import { waitFor } from "../support/wait";
import { type RandomPod, randomPods } from "../unit/policies/random-pods";
import { findings } from "../unit/policies/support";

/** How the API server words the refusal of each check. */
const REASONS = {
  appArmorProfile: /forbidden AppArmor profiles? \(/,
  capabilities_baseline: /non-default capabilities \(/,
  hostNamespaces: /host namespaces \(/,
  hostPathVolumes: /hostPath volumes \(/,
  hostPorts: /hostPort \(/,
  hostProbesAndHostLifecycle: /probe or lifecycle host \(/,
  privileged: /privileged \(/,
  procMount: /procMount \(/,
  seLinuxOptions: /seLinuxOptions \(/,
  seccompProfile_baseline: /seccompProfile \(/,
  sysctls: /forbidden sysctls \(/,
  windowsHostProcess: /hostProcess \(/,
};

describe("privileged-scope with no grants, against the API server's own baseline admission", () => {
  let url: string;
  let options: RequestOptions;

  before(async () => {
    const labels = { "pod-security.kubernetes.io/enforce": "baseline" };
    await cluster.apply([{ apiVersion: "v1", kind: "Namespace", metadata: { name: "baseline", labels } }]);
    await waitFor("the namespace's account", () => cluster.get("baseline", "serviceaccount/default"));
    const config = new KubeConfig();
    config.loadFromFile(cluster.env.KUBECONFIG);
    url = `${config.getCurrentCluster()?.server}/api/v1/namespaces/baseline/pods?dryRun=All&fieldValidation=Strict`;
    options = { method: "POST", headers: { "content-type": "application/json" } };
    await config.applyToHTTPSOptions(options);
    options.agent = new Agent({ keepAlive: true, maxSockets: 8, ca: options.ca });
  });
  after(() => (options.agent as Agent).destroy());

  async function refusedByServer(pod: RandomPod): Promise<string[]> {
    const [response] = await once(request(url, options).end(JSON.stringify(pod)), "response");
    const { message = "" } = (await json(response)) as { message?: string };
    if (response.statusCode === 201) return [];
    assert.match(message, /violates PodSecurity "baseline/, `${message}\n${JSON.stringify(pod)}`);
    return Object.entries(REASONS).flatMap(([check, reason]) => (reason.test(message) ? check : []));
  }

  it("agrees on 3,000 random pods, check by check", async () => {
    const pods = fc.sample(randomPods, { seed: 34, numRuns: 3000 });
    const verdicts = await Promise.all(pods.map(refusedByServer));
    for (const [index, pod] of pods.entries()) {
      const ours = new Set(findings("privileged-scope", pod).map(({ check }) => check));
      const theirs = new Set(verdicts[index]);
      if (pod.spec.hostNetwork) theirs.delete("hostPorts"); // For us, hostNetwork includes its ports.
      assert.deepEqual(ours, theirs, JSON.stringify(pod));
    }

    const count = (wanted: (checks: string[]) => boolean) => verdicts.filter(wanted).length;
    assert.ok(count((checks) => checks.length === 0) > 750, "too few pods were admitted to prove much");
    for (const check of Object.keys(REASONS)) {
      assert.ok(count((checks) => checks.includes(check)) > 25, `too few pods broke ${check} to prove much`);
    }
  });
});
