import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { labelsOf, namesIn } from "../../../support/metrics";
import { outdatedBy, problemsOf, rendered, stack, unattended, vip } from "../stacks";

const keepalived = { instances: { api: vip } };
const monitoring = { prometheus: { enabled: true } };

const allRulesOf = (changes = {}) =>
  rendered({ keepalived, monitoring, ...unattended, ...changes }).get("PrometheusRule", "compute").spec.groups[0].rules;
const rulesOf = (changes = {}) => allRulesOf(changes).filter(({ alert }) => alert);
const alertsOf = (changes) => rulesOf(changes).map(({ alert }) => alert);

/** What a query, or the text beside it, uses that nothing emits. */
function unknownIn(query: string, text = ""): string[] {
  const { metrics, labels } = namesIn(query);
  const known = metrics.flatMap((metric) => labelsOf[metric] ?? []);
  const quoted = [...text.matchAll(/(?:\$labels\.|\{\{)(\w+)/g)].map(([, label]) => label);
  return [
    ...metrics.filter((name) => !labelsOf[name]),
    ...[...labels, ...quoted].filter((name) => !known.includes(name)),
  ];
}

describe("monitoring", () => {
  it("uses only metrics and labels that are emitted, and the list of those has none to spare", () => {
    const { panels } = JSON.parse(
      rendered({ monitoring }).file("compute-dashboard", "openstack-compute-openstack.json"),
    );
    const uses = [
      ...allRulesOf().map(({ expr, annotations }) => [expr, annotations?.summary]),
      ...panels.flatMap(({ targets }) => targets.map(({ expr, legendFormat }) => [expr, legendFormat])),
    ];
    for (const [query, text] of uses) assert.deepEqual(unknownIn(query, text), [], query);
    assert.deepEqual(new Set(uses.flatMap(([query]) => namesIn(query).metrics)), new Set(Object.keys(labelsOf)));
  });

  it("would notice a metric or a label that is not", () => {
    const query = 'sum by (host) (rate(made_up[5m])) or libvirt_up{zone="a b"} unless bare';
    assert.deepEqual(unknownIn(query, "{{ $labels.rack }} {{row}}"), [
      "made_up",
      "bare",
      "host",
      "zone",
      "rack",
      "row",
    ]);
  });

  it("has a runbook entry for each alert, and no other", () => {
    const entries = readFileSync("docs/monitoring.md", "utf8").match(/(?<=^### )Compute\w+$/gm);
    assert.deepEqual(entries?.toSorted(), alertsOf({}).toSorted());
    for (const { alert, annotations } of rulesOf()) {
      assert.equal(annotations.runbook, `docs/monitoring.md#${alert.toLowerCase()}`);
    }
  });

  it("adds nothing while it is off", () => {
    const { objects, daemonSets } = rendered({ keepalived });
    const ports = daemonSets.flatMap(({ spec }) => spec.template.spec.containers.flatMap(({ ports = [] }) => ports));
    assert.ok(ports.every(({ containerPort }) => containerPort !== 9178));
    assert.doesNotMatch(JSON.stringify(objects), /monitoring\.coreos\.com|grafana|serve\.pl/);
  });

  it("restarts only the exporter when it is turned on, and gives no pod a token or a right", () => {
    assert.deepEqual(outdatedBy({ keepalived }, { keepalived, monitoring }), ["compute-exporter"]);
    const [off, on] = [rendered({ keepalived }), rendered({ keepalived, monitoring })];
    const roles = ({ objects }) => objects.filter(({ kind }) => kind.includes("Role"));
    assert.deepEqual(roles(on), roles(off));
    for (const name of ["compute-exporter", "compute-vip-exporter"]) {
      assert.doesNotMatch(JSON.stringify(on.pod(name)), /serviceAccountToken/);
    }
  });

  it("scrapes every port of the exporters", () => {
    const { get, pod } = rendered({ keepalived, monitoring });
    const ports = ["compute-exporter", "compute-vip-exporter"].flatMap((name) =>
      pod(name).containers.flatMap(({ ports }) => ports.map(({ name }) => name)),
    );
    assert.deepEqual(
      get("PodMonitor", "compute").spec.podMetricsEndpoints.map(({ port }) => port),
      ports,
    );
  });

  it("puts the user's labels on what Prometheus selects, and keeps its own", () => {
    const labels = { release: "kube-prometheus-stack", "app.kubernetes.io/part-of": "other" };
    const { get } = rendered({ monitoring: { prometheus: { enabled: true, labels } } });
    for (const kind of ["PodMonitor", "PrometheusRule"]) {
      assert.deepEqual(get(kind, "compute").metadata.labels, {
        ...labels,
        "app.kubernetes.io/part-of": "openstack-compute",
      });
    }
  });

  it("leaves out the alerts that a stack has no metrics or no rollout for", () => {
    const lost = (changes) => alertsOf({}).filter((name) => !alertsOf(changes).includes(name));
    assert.deepEqual(lost({ keepalived: undefined }), ["ComputeVipAbsent", "ComputeVipDoubled"]);
    const ofWatch = [
      "WatchLeaderless",
      "WatchCutOff",
      "RecoveryBlocked",
      "MaintenanceBlocked",
      "BmcFault",
      "HostFenced",
    ];
    const named = (names: string[]) => names.map((name) => `Compute${name}`);
    assert.deepEqual(lost({ bmc: undefined }), named(ofWatch.slice(-2)));
    assert.deepEqual(lost({ watch: undefined, images: undefined }), named(ofWatch));
    assert.deepEqual(lost({ monitoring: { ...monitoring, exporter: { enabled: false } } }), [
      "ComputeHostSilent",
      "ComputeLibvirtDown",
      "ComputeNetworkDown",
      "ComputeHostHeld",
      "ComputeCertificateExpiring",
    ]);
    assert.deepEqual(lost({ rollout: { manual: true } }), ["ComputeRolloutStalled", "ComputeNodeOutdated"]);
    assert.deepEqual(lost({ cluster: { renderTo: "out" } }), ["ComputeRolloutStalled", "ComputeNodeOutdated"]);
    assert.deepEqual(lost({ rollout: { manual: true }, pools: { a: { rollout: { manual: false } } } }), []);
  });

  it("names the taint, and no fencing, for a silent host without a BMC", () => {
    const { annotations } = rulesOf({ bmc: undefined }).find(({ alert }) => alert === "ComputeHostSilent");
    assert.match(annotations.summary, /Switch it off.*kubectl taint node .*out-of-service.*evacuate .* --wait`\.$/);
  });

  it("looks for watch's metrics under the job that its PodMonitor gives them", () => {
    const { spec } = rendered({ monitoring, ...unattended }).get("PodMonitor", "compute-watch");
    const { replacement } = spec.podMetricsEndpoints[0].relabelings.find(({ targetLabel }) => targetLabel === "job");
    const jobs = rulesOf().flatMap(({ expr }) => expr.match(/(?<=computectl_watch_\w+\{[^}]*job=")[^"]+/g) ?? []);
    assert.deepEqual(new Set(jobs), new Set([replacement]));
  });

  it("lets a node be held for longer where a rollout may take longer", () => {
    const wait = (changes) => rulesOf(changes).find(({ alert }) => alert === "ComputeHostHeld").for;
    assert.deepEqual(
      [wait({ rollout: { manual: true } }), wait({ rollout: { timeoutSeconds: 1800 } })],
      ["3600s", "7200s"],
    );
  });

  it("serves keepalived alone, where settings of libvirt's exporter would do nothing", () => {
    const alone = { controlPlane: undefined, keepalived };
    assert.deepEqual(
      rendered({ ...alone, monitoring }).daemonSets.map(({ metadata }) => metadata.name),
      ["compute-vip-exporter", "compute-keepalived"],
    );
    const problems = problemsOf(stack({ ...alone, monitoring: { exporter: { enabled: true } } }));
    assert.match(problems.controlPlane, /monitoring\.exporter would do nothing/);
  });
});

describe("the exporter's NetworkPolicy", () => {
  const policyOf = (allowFrom?: object[]) =>
    rendered({ monitoring: { exporter: { allowFrom } } }).get("NetworkPolicy", "compute-exporter").spec;
  const inNamespace = (name: string) => ({
    namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": name } },
  });

  it("admits by default only Prometheus' pods in the namespace monitoring", () => {
    const podSelector = { matchLabels: { "app.kubernetes.io/name": "prometheus" } };
    assert.deepEqual(policyOf().ingress, [{ from: [{ ...inNamespace("monitoring"), podSelector }] }]);
  });

  it("covers the exporter of each pool, and no other pod", () => {
    const { daemonSets, get } = rendered({ keepalived, monitoring, pools: { far: { images: { mirror: "a.test" } } } });
    const wanted = Object.entries(get("NetworkPolicy", "compute-exporter").spec.podSelector.matchLabels);
    const covered = daemonSets.filter(({ spec }) =>
      wanted.every(([key, value]) => spec.template.metadata.labels[key] === value),
    );
    assert.deepEqual(
      covered.map(({ metadata }) => metadata.name),
      ["compute-exporter", "compute-exporter-far"],
    );
  });

  it("admits a whole namespace, a network, or nobody", () => {
    assert.deepEqual(policyOf([{ namespace: "a" }, { cidr: "192.0.2.0/24" }]).ingress, [
      { from: [inNamespace("a"), { ipBlock: { cidr: "192.0.2.0/24" } }] },
    ]);
    assert.deepEqual([policyOf([]).policyTypes, policyOf([]).ingress], [["Ingress"], undefined]);
  });

  it("restarts no pod when it changes", () => {
    assert.deepEqual(
      outdatedBy(
        { keepalived, monitoring },
        { keepalived, monitoring: { ...monitoring, exporter: { allowFrom: [] } } },
      ),
      [],
    );
  });

  it("takes no entry that would admit more than it says", () => {
    for (const entry of [{}, { podLabels: { a: "b" } }, { cidr: "192.0.2.0/24", namespace: "a" }]) {
      const problems = problemsOf(stack({ monitoring: { exporter: { allowFrom: [entry] } } }));
      assert.match(problems["monitoring.exporter.allowFrom[0]"], /either a namespace/);
    }
  });
});
