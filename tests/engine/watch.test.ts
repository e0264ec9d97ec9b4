// The Deployment of `computectl watch`, under the real engine, API server, scheduler and kubectl. Its pods run nothing.
import assert from "node:assert/strict";
import { join } from "node:path";
import { checkout } from "../../tools/scratch-project";
import { impactOn } from "../support/impact";
import { operatorDefinitions } from "../support/metrics";
import { SpareCluster } from "../support/spare-cluster";
import { type Config, Stack } from "../support/stack";
import { StandInNodes } from "../support/stand-in-nodes";
import { waitFor } from "../support/wait";

const watch = { enabled: true, credentials: { secret: "admin" } };
const hypervisors = ["hypervisor1", "hypervisor2"];
const controllers = ["control1", "control2"];

describe("watch in a stack", () => {
  const spare = new SpareCluster({ scheduler: true });
  const kubelets = new StandInNodes(spare, [...hypervisors, ...controllers], { "openstack-control-plane": "enabled" });
  const kubectl = (line: string) => spare.kubectl("--namespace=openstack", ...line.split(" "));
  const read = async (what: string) => JSON.parse(await kubectl(`get ${what} --output=json`));
  let stack: Stack;

  const configure = (config: Config = {}) =>
    stack.configure({
      cluster: { context: spare.context },
      controlPlane: { profile: "atmosphere", consoleUrl: "https://console.example.com/" },
      monitoring: { prometheus: { enabled: true } },
      rollout: { settleSeconds: 0 },
      images: { watch: `registry.example.com/watch@sha256:${"1".repeat(64)}` },
      bmc: { protocol: "redfish", secret: "bmcs" },
      watch,
      ...config,
    });

  /** The nodes of its pods, once two are ready and no other is meant to run. */
  const placement = () =>
    waitFor("two ready pods", async () => {
      const { items } = await read("pods --selector=app.kubernetes.io/name=watch");
      const live = items.filter(({ metadata }) => !metadata.deletionTimestamp);
      const isSettled = live.length === 2 && live.every(({ status }) => status.phase === "Running");
      return isSettled && live.map(({ spec }) => spec.nodeName).sort();
    });

  /** `right` is as `kubectl auth can-i` takes it, which ends with 1 for a no. */
  const may = (account: string, right: string) =>
    kubectl(`auth can-i ${right} --as=system:serviceaccount:openstack:${account}`).then(
      () => true,
      (error) => (error.stdout.startsWith("no") ? false : Promise.reject(error)),
    );

  async function allowedOf(account: string, rights: string[]): Promise<string[]> {
    const allowed = [];
    for (const right of rights) if (await may(account, right)) allowed.push(right);
    return allowed;
  }

  before(async () => {
    await kubectl("create namespace openstack");
    await spare.create(...operatorDefinitions);
    await kubectl("wait --for=condition=Established --all customresourcedefinitions");
    for (const node of [...hypervisors, ...controllers])
      await kubectl(`label node ${node} kubernetes.io/hostname=${node}`);
    await kubectl(`label node ${hypervisors.join(" ")} openstack-compute-node=enabled`);
    await kubectl(`taint node ${controllers.join(" ")} node-role.kubernetes.io/control-plane:NoSchedule`);
    await kubectl("create secret generic bmcs --from-literal=password=x");
    stack = await Stack.create({
      grants: { "privileged-scope": { builtIn: { prometheus: true } } },
      env: { KUBECONFIG: spare.kubeconfig },
    });
    await configure();
  });
  after(() => stack.remove());

  it("changes nothing while its Secret is missing", async () => {
    const { code, output } = await stack.attempt("up", "--skip-preview");
    assert.notEqual(code, 0);
    assert.match(output, /error: Preflight: Secret admin does not exist.* needed by compute-watch/);
    assert.deepEqual((await read("deployments,daemonsets")).items, []);
  });

  it("is deployed under the pack after the record, on two nodes that are no hypervisors", async () => {
    await kubectl("create secret generic admin --from-literal=OS_PASSWORD=x");
    const { violations, events } = await stack.up("--skip-preview");

    assert.deepEqual(violations, []);
    const at = (step: string, type: string, name: string) =>
      events.findIndex((event) => event[step]?.metadata.type.endsWith(type) && event[step].metadata.urn.endsWith(name));
    const recorded = at("resOutputsEvent", ":ConfigMap", "/compute-deployed");
    assert.ok(recorded > 0 && recorded < at("resourcePreEvent", ":Deployment", "/compute-watch"));
    assert.equal(JSON.parse((await read("configmap/compute-deployed")).data["stack.json"]).watch, true);
    assert.deepEqual(await placement(), controllers);
  });

  it("leaves nothing for the next preview, also under the identity for pull requests", async () => {
    await stack.preview("--expect-no-changes");
    await spare.kubectl("apply", "--filename", join(checkout, "deploy/preview-rbac.yaml"));
    const KUBECONFIG = await spare.kubeconfigFor((await kubectl("create token compute-preview")).trim());
    await configure({ watch: { ...watch, hostsPerHour: 4 } });

    const { passed, daemons, others, warnings } = JSON.parse(
      (await impactOn(stack, { flags: ["--json"], env: { KUBECONFIG } })).stdout,
    );

    assert.deepEqual([passed, daemons], [true, []]);
    assert.deepEqual(others, [{ action: "update", kind: "Deployment", name: "compute-watch" }]);
    assert.deepEqual(
      warnings.filter((line) => /may not list (?!secrets)/.test(line)),
      [],
    );
  });

  it("has a pod that Pod Security admits as restricted", async () => {
    await kubectl("create namespace strict");
    await kubectl("label namespace strict pod-security.kubernetes.io/enforce=restricted");
    await kubectl("create serviceaccount compute-watch --namespace=strict");
    const { spec } = (await read("deployment/compute-watch")).spec.template;
    const pod = (name: string, more = {}) => ({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name, namespace: "strict" },
      spec: { ...spec, ...more },
    });
    await spare.create(pod("as-it-is"));
    await assert.rejects(spare.create(pod("for-contrast", { hostPID: true })), /violates PodSecurity/);
    await kubectl("delete pods --all --namespace=strict");
  });

  it("may do what it needs, and no more", async () => {
    const needed = [
      ...["get", "list", "watch", "patch"].map((verb) => `${verb} nodes`),
      ...["get", "list", "watch"].map((verb) => `${verb} leases --namespace=kube-node-lease`),
      ...["get", "create", "update"].map((verb) => `${verb} leases`),
      ...["get", "create"].map((verb) => `${verb} pods --subresource=exec`),
      ...["pods", "daemonsets", "controllerrevisions"].map((kind) => `list ${kind}`),
      ...["watch pods", "create events --namespace=default", "get configmaps/compute-deployed", "get secrets/bmcs"],
    ];
    const others = [
      ...["get secrets/admin", "get secrets/nova-keystone-user", "list secrets", "update secrets/bmcs"],
      ...["create pods", "delete pods", "create pods --subresource=eviction", "patch daemonsets", "delete nodes"],
      ...["update configmaps/compute-deployed", "get configmaps/compute-nova-default", "delete leases"],
      ...[
        "update leases --namespace=kube-node-lease",
        "patch nodes --subresource=status",
        "get nodes --subresource=proxy",
      ],
      ...["list pods --namespace=default", "create pods --subresource=exec --namespace=kube-system"],
    ];
    assert.deepEqual(await allowedOf("compute-watch", [...needed, ...others]), needed);
  });

  it("gives no account of a node's pod a way to either Secret", async () => {
    const accounts = (await read("daemonsets")).items.map(({ spec }) => spec.template.spec.serviceAccountName);
    assert.ok(["compute-libvirt", "compute-nova", "compute-drain-agent"].every((name) => accounts.includes(name)));
    const ways = [
      ...["get secrets/bmcs", "get secrets/admin", "list secrets", "create secrets", "create pods", "patch nodes"],
      ...["create pods --subresource=exec", "create serviceaccounts/compute-watch --subresource=token"],
    ];
    for (const account of accounts) assert.deepEqual(await allowedOf(account, ways), [], account);
  });

  it("lets a plain kubectl drain end, and keeps its pods apart for as long as it can", async () => {
    const drain = (node: string) => kubectl(`drain ${node} --ignore-daemonsets --timeout=60s`);
    await drain("control1");
    const [kept, moved] = await placement();
    assert.deepEqual([kept, hypervisors.includes(moved)], ["control2", true]);

    const cordoned = `control1 ${hypervisors.join(" ")}`;
    await kubectl(`cordon ${cordoned}`);
    // As the node lifecycle controller would, which does not run here.
    await kubectl(`taint node ${cordoned} node.kubernetes.io/unschedulable:NoSchedule`);
    await drain(moved);
    assert.deepEqual(await placement(), ["control2", "control2"]);

    await kubectl(`uncordon ${cordoned}`);
    await kubectl(`taint node ${cordoned} node.kubernetes.io/unschedulable-`);
  });

  it("is updated past the pods of a dead node", async () => {
    kubelets.dead.add("control2");
    await kubectl("taint node control2 node.kubernetes.io/unreachable:NoSchedule");
    const { changes } = await stack.up("--skip-preview");

    assert.deepEqual(
      changes.map(({ op, name }) => `${op} ${name}`),
      ["update compute-watch/compute-watch"],
    );
    const [first, second] = await placement();
    assert.deepEqual([first, hypervisors.includes(second)], ["control1", true]);
  });

  it("is removed when it is turned off, with no hard stop and no restart, while that node is still dead", async () => {
    const daemonPods = async () =>
      (await read("pods --selector=app.kubernetes.io/part-of")).items.map(({ metadata }) => metadata.uid);
    const before = await daemonPods();
    await configure({ watch: { ...watch, enabled: false } });
    const { output } = await stack.up("--skip-preview");

    assert.doesNotMatch(output, /Caution|Hard stop/);
    const kinds =
      "deployments,configmaps,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings,podmonitors";
    const left = await read(`${kinds} --all-namespaces --selector=app.kubernetes.io/part-of`);
    assert.deepEqual(
      left.items.filter(({ metadata }) => metadata.name.startsWith("compute-watch")),
      [],
    );
    assert.equal(JSON.parse((await read("configmap/compute-deployed")).data["stack.json"]).watch, undefined);
    assert.deepEqual(await daemonPods(), before);
  });
});
