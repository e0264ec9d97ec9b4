import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { unpackedPackages } from "../../tools/catalogue/packages";
import { run } from "../../tools/toolchain/run";
import { labelsOf } from "../support/metrics";
import { rendered, unattended, vip } from "../unit/components/stacks";

type Labels = Record<string, string>;
/** One value a minute, in promtool's notation: `1x5` is six ones, and `_` is no sample. */
interface Series {
  series: string;
  values: string;
}

// A word of PromQL's own.
const namespace = "on";
const { get, file } = rendered({
  ...unattended,
  namespace,
  monitoring: { prometheus: { enabled: true } },
  keepalived: { instances: { api: vip } },
  pools: { db: { rollout: { manual: true } }, "db-2": {}, d: {} },
});
const rules = get("PrometheusRule", "compute").spec;

function series(metric: string, labels: Labels, values: string): Series {
  for (const label of Object.keys(labels)) assert.ok(labelsOf[metric]?.includes(label), `${metric} has no ${label}`);
  const pairs = Object.entries({ namespace, ...labels }).map(([label, value]) => `${label}="${value}"`);
  return { series: `${metric}{${pairs.join()}}`, values };
}

const scraped = (metric: string, node: string, values: string, labels: Labels = {}) =>
  series(metric, { job: "openstack-compute", node, pod: `exporter-${node}`, ...labels }, values);

const held = (node: string, values: string, labels: Labels = {}) =>
  scraped("openstack_compute_vip_held", node, values, { vrrp_instance: "api", address: "192.0.2.10", ...labels });

const certificate = (starts: string, expiries: string) => [
  scraped("openstack_compute_certificate_start_timestamp_seconds", "a", starts, { purpose: "api" }),
  scraped("openstack_compute_certificate_expiry_timestamp_seconds", "a", expiries, { purpose: "api" }),
];

function pod(name: string, ready: string, labels: Labels = {}): Series[] {
  const owner = { created_by_kind: "DaemonSet", created_by_name: "compute-nova-default" };
  return [
    series("kube_pod_info", { pod: name, node: "a", ...owner, ...labels }, ready.replace(/\b0x/g, "1x")),
    series("kube_pod_status_ready", { pod: name, condition: "true" }, ready),
    series("kube_pod_status_ready", { pod: name, condition: "unknown" }, "0x60"),
  ];
}

const daemonSet = (pool: string, updated: string) => [
  series("kube_daemonset_status_desired_number_scheduled", { daemonset: `compute-libvirt-${pool}` }, "100x60"),
  series("kube_daemonset_status_updated_number_scheduled", { daemonset: `compute-libvirt-${pool}` }, updated),
];

const hold = (reason: string, values: string) => scraped("openstack_compute_host_held", "a", values, { reason });

/** A DaemonSet with a pod on each node, the oldest first. Kubernetes does not count that of a node called `dead`. */
function fleet(nodes: string[], updated: string, pool = "default"): Series[] {
  const daemonset = `compute-libvirt-${pool}`;
  const desired = nodes.filter((node) => node !== "dead").length;
  return [
    series("kube_daemonset_status_desired_number_scheduled", { daemonset }, `${desired}x60`),
    series("kube_daemonset_status_updated_number_scheduled", { daemonset }, updated),
    ...nodes.flatMap((node, index) => [
      ...pod(node, "1x60", { node, created_by_name: daemonset }),
      series("kube_pod_created", { pod: node }, `${index + 1}x60`),
      series("kube_node_status_condition", { node, condition: "Ready", status: "true" }, `${+(node !== "dead")}x60`),
    ]),
  ];
}

const watched = (metric: string, values: string, labels: Labels = {}) =>
  series(`computectl_watch_${metric}`, { job: "openstack-compute-watch", pod: "one", ...labels }, values);

const taint = (values: string, value = "computectl") =>
  series("kube_node_spec_taint", { node: "a", key: "node.kubernetes.io/out-of-service", value }, values);

/** `unknown` is 1 while Kubernetes has no word of it. */
const host = (node: string, libvirtUp: string, unknown: string) => [
  scraped("libvirt_up", node, libvirtUp),
  series("kube_node_status_condition", { node, condition: "Ready", status: "unknown" }, unknown),
  series(
    "kube_node_status_condition",
    { node, condition: "Ready", status: "true" },
    unknown.replace(/\b[01](?=x)/g, (bit) => String(1 - +bit)),
  ),
];

const guestOn = (node: string, id: string, values: string, domain = id) => [
  scraped("libvirt_domain_info_virtual_cpus", node, values, { domain }),
  scraped("libvirt_domain_openstack_info", node, values, { domain, instance_id: id }),
];

/** Its last scrape is at minute 4. */
const dying = host("a", "1x4 stale", "0x5 1x114");
const stranded = [...dying, ...guestOn("a", "x", "1x4 stale"), ...guestOn("a", "y", "1x4 stale")];
const alive = host("b", "1x120", "0x120");
const silentSummary = (guests: string) => `a is silent, and has ${guests}. Run \`computectl evacuate a --fence\`.`;

const heldSummary = "a has kept new servers off for longer than a restart takes; `computectl doctor` says why.";

/** A 1-minute certificate that is renewed every 40 s, as scrapes a minute apart see it. */
const renewals = Array.from({ length: 61 }, (_, minute) => 40 * Math.floor((60 * minute) / 40));
const days = (count: number) => `${count * 86_400}x60`;

interface Cases {
  /** The input, the minute by which it fires, and its labels and summary then. */
  fires: Record<string, [Series[], number, Labels, string]>;
  /** Inputs on which it does not fire for an hour, or two if it waits for one. */
  quiet: Record<string, Series[]>;
}

const cases: Record<string, Cases> = {
  ComputeHostSilent: {
    fires: {
      "a host with guests dies": [[...stranded, ...alive], 6, { node: "a" }, silentSummary("2 guests")],
      "one guest is left there, hours later": [
        [...stranded, ...alive, ...guestOn("b", "x", "_x10 1x5 stale")],
        120,
        { node: "a" },
        silentSummary("1 guest"),
      ],
      "another cell has a domain of the same name": [
        [...stranded, ...alive, ...guestOn("b", "other", "1x120", "x")],
        6,
        { node: "a" },
        silentSummary("2 guests"),
      ],
      "the exporter gives no server's id": [
        [...dying, guestOn("a", "x", "1x4 stale")[0]],
        6,
        { node: "a" },
        silentSummary("1 guest"),
      ],
      "a host is cut off from Kubernetes alone": [
        [...host("a", "1x60", "0x5 1x54"), ...guestOn("a", "x", "1x60")],
        6,
        { node: "a" },
        silentSummary("1 guest"),
      ],
      "watch has not emptied it in ten minutes": [
        [...stranded, taint("_x5 1x55")],
        15,
        { node: "a" },
        silentSummary("2 guests"),
      ],
    },
    quiet: {
      "an empty host": [...dying, ...alive, ...guestOn("b", "x", "1x60")],
      "a host that lost its last guest a minute before": [...dying, ...guestOn("a", "x", "1x3 stale")],
      "a restart of libvirt or the exporter": [
        ...host("a", "1x4 0x2 1x52", "0x60"),
        ...guestOn("a", "x", "1x4 stale _x2 1x52"),
      ],
      "a host that watch recovers": [
        ...stranded,
        ...alive,
        taint("_x5 1x55"),
        ...["x", "y"].flatMap((id) => guestOn("b", id, "_x8 1x52")),
      ],
    },
  },
  ComputeWatchLeaderless: {
    fires: Object.fromEntries(
      Object.entries({ "both stand by": "1x4 0x55", "the pods are gone": "1x4 stale" }).map(([when, values]) => [
        when,
        [[watched("leader", values)], 10, {}, "No pod of compute-watch leads, so no host is drained or recovered."],
      ]),
    ),
    quiet: { "a change of leader": [watched("leader", "1x4 stale"), watched("leader", "0x6 1x53", { pod: "two" })] },
  },
  ComputeWatchCutOff: {
    fires: {
      "a pod stays cut off": [
        [watched("cut_off", "0x4 1x55"), watched("cut_off", "0x60", { pod: "two" })],
        10,
        { pod: "one" },
        "one is cut off, and acts on no host; read its log.",
      ],
    },
    quiet: { "a restart of the API server": [watched("cut_off", "0x4 1x2 0x52")] },
  },
  ComputeRecoveryBlocked: {
    fires: Object.fromEntries(
      ["several-silent", "hourly-limit", "not-fenced", "evacuation"].map((reason) => [
        `the reason is ${reason}`,
        [
          [watched("blocked", "1x60", { node: "a", reason })],
          2,
          { node: "a", reason },
          `watch does not recover the guests of a (${reason}); \`kubectl describe node a\` says why.`,
        ],
      ]),
    ),
    quiet: {
      "a wait for nova's timeout": [watched("blocked", "1x1 stale", { node: "a", reason: "not-fenced" })],
      "a drain": [watched("blocked", "1x60", { node: "a", reason: "drain" })],
    },
  },
  ComputeMaintenanceBlocked: {
    fires: {
      "a drain keeps failing": [
        [watched("blocked", "1x60", { node: "a", reason: "drain" })],
        10,
        { node: "a", reason: "drain" },
        "The drain of a has failed; `kubectl describe node a` says why.",
      ],
    },
    quiet: {
      "a second try that works": [watched("blocked", "1x5 stale", { node: "a", reason: "resume" })],
      "an evacuation": [watched("blocked", "1x60", { node: "a", reason: "evacuation" })],
    },
  },
  ComputeBmcFault: {
    fires: {
      "a fault outlasts a leader": [
        [watched("bmc_fault", "1x4 stale", { node: "a" }), watched("bmc_fault", "_x5 1x55", { node: "a", pod: "two" })],
        15,
        { node: "a" },
        "a could not be fenced if it died; `computectl doctor` says what is wrong with its BMC.",
      ],
    },
    quiet: { "a BMC that restarts": [watched("bmc_fault", "1x10 stale", { node: "a" })] },
  },
  ComputeHostFenced: {
    fires: {
      "computectl has set its taint": [
        [taint("_x5 1x55")],
        5,
        { node: "a" },
        "a was fenced. Repair it, switch it on and run `computectl resume a`.",
      ],
    },
    quiet: { "an operator's taint": [taint("1x60", "nodeshutdown")] },
  },
  ComputeLibvirtDown: {
    fires: {
      "libvirtd stops answering": [
        [scraped("libvirt_up", "a", "1x4 0x55"), scraped("libvirt_up", "b", "1x60")],
        10,
        { node: "a" },
        "libvirtd on a does not answer.",
      ],
    },
    quiet: {
      "a restart": [scraped("libvirt_up", "a", "1x4 0x2 1x52")],
      "another stack's or a chart's libvirt": [
        scraped("libvirt_up", "a", "0x60", { namespace: "other" }),
        scraped("libvirt_up", "a", "0x60", { job: "libvirt" }),
      ],
    },
  },
  ComputeNetworkDown: {
    fires: {
      "the agent is dead": [
        [hold("network-agent", "_x5 1x55"), hold("starting", "1x60")],
        7,
        { node: "a", reason: "network-agent" },
        "a takes no new servers: its network agent is not ready; look at the agent's pod there.",
      ],
      "the switch is dead": [
        [hold("switch", "1x60")],
        2,
        { node: "a", reason: "switch" },
        "a takes no new servers: Open vSwitch does not answer; look at ovsdb-server and ovs-vswitchd there.",
      ],
    },
    quiet: {
      "an agent's slow restart": [hold("network-agent", "1x1 stale")],
      "another reason": [hold("fault", "1x60")],
    },
  },
  ComputeHostHeld: {
    fires: {
      "a fault lasts beside a ready pod": [
        [hold("fault", "1x90"), ...pod("one", "1x90")],
        60,
        { node: "a" },
        heldSummary,
      ],
      "one reason follows another": [
        [hold("restart", "1x29 stale"), hold("starting", "_x30 1x60")],
        60,
        { node: "a" },
        heldSummary,
      ],
    },
    quiet: {
      "a rollout that takes all its time": [hold("restart", "1x30 stale")],
      "a cordon": [hold("cordon", "1x120")],
      "a dead switch": [hold("starting", "1x120"), hold("switch", "1x120")],
      "a libvirt that is down": [hold("libvirt", "1x120"), scraped("libvirt_up", "a", "0x120")],
      "a nova that is not ready": [hold("restart", "1x120"), ...pod("one", "0x120")],
    },
  },
  ComputeNovaUnready: {
    fires: {
      "a pod stays unready": [pod("one", "1x4 0x55"), 15, { node: "a" }, "nova-compute on a is not ready."],
      "one unready pod follows another": [
        [...pod("one", "0x5 stale"), ...pod("two", "_x6 0x54")],
        10,
        { node: "a" },
        "nova-compute on a is not ready.",
      ],
    },
    quiet: {
      "a restart": [...pod("one", "1x4 0x3 stale"), ...pod("two", "_x9 0x2 1x48")],
      "a chart's pod": pod("one", "0x60", { created_by_name: "nova-compute-default" }),
    },
  },
  ComputeCertificateExpiring: {
    fires: {
      "7 of 30 days are left": [
        certificate(days(-23), days(7)),
        2,
        { node: "a", purpose: "api" },
        "The api certificate of a is overdue for renewal.",
      ],
      "a 1-minute certificate is not renewed": [
        certificate("0x60", "60x60"),
        3,
        { node: "a", purpose: "api" },
        "The api certificate of a is overdue for renewal.",
      ],
    },
    quiet: {
      "9 of 30 days": certificate(days(-21), days(9)),
      "1-minute certificates that expire between scrapes": certificate(
        renewals.join(" "),
        renewals.map((start) => start + 60).join(" "),
      ),
    },
  },
  ComputeVipAbsent: {
    fires: {
      "the holder dies and its standby does not take over": [
        [held("a", "1x4 stale"), held("b", "0x60"), held("b", "1x60", { address: "192.0.2.11" })],
        7,
        { vrrp_instance: "api", address: "192.0.2.10" },
        "No node is seen to hold 192.0.2.10.",
      ],
      "every node dies": [
        [held("a", "1x4 stale"), held("b", "0x4 stale")],
        7,
        { job: "openstack-compute" },
        "No node is seen to hold any virtual address.",
      ],
    },
    quiet: { "a failover": [held("a", "1x4 0x55"), held("b", "0x5 1x54")] },
  },
  ComputeVipDoubled: {
    fires: {
      "two nodes hold it": [
        [held("a", "1x60"), held("b", "0x4 1x55"), held("c", "0x60")],
        6,
        { vrrp_instance: "api", address: "192.0.2.10" },
        "2 nodes hold 192.0.2.10.",
      ],
    },
    quiet: {
      "a failover": [held("a", "1x4 0x55"), held("b", "0x4 1x55")],
      "two exporters on the holder": [held("a", "1x60"), held("a", "1x60", { pod: "next" })],
      "two addresses": [held("a", "1x60"), held("b", "1x60", { address: "192.0.2.11" })],
    },
  },
  ComputeRolloutStalled: {
    fires: {
      "it stops after three nodes": [
        [...daemonSet("db-2", "100 0 1 2 3x56"), ...daemonSet("db", "0+1x60")],
        40,
        {},
        "97 pods are outdated, and none is being replaced.",
      ],
    },
    quiet: {
      "a current fleet": daemonSet("default", "100x60"),
      "a pool that is rolled by hand": [...daemonSet("default", "100x60"), ...daemonSet("db", "0x60")],
      "a pool that waits while another moves": [...daemonSet("default", "0+1x60"), ...daemonSet("d", "0x60")],
      "waits within the rollout's timeouts": daemonSet("default", "100 0x27 1x27 2x3"),
    },
  },
  ComputeNodeOutdated: {
    fires: {
      "a skipped node is back, and another is still dead": [
        fleet(["dead", "back", "b", "c"], "2x60"),
        30,
        { node: "back" },
        "back is left with an outdated pod; uncordon it if need be, and run `computectl resume` or `pulumi up`.",
      ],
    },
    quiet: {
      "a current fleet with a dead node": fleet(["dead", "a", "b"], "2x60"),
      "a pool that is rolled by hand": fleet(["a", "b"], "0x60", "db"),
      "a pool that waits while another moves": [...fleet(["a", "b"], "0x60"), ...daemonSet("d", "0+1x60")],
    },
  },
  ComputeExporterDown: {
    fires: {
      "scrapes keep failing": [
        [
          scraped("up", "a", "0x60", { container: "cert-metrics" }),
          scraped("up", "a", "1x60", { container: "vip-metrics" }),
        ],
        10,
        { node: "a", container: "cert-metrics" },
        "The container cert-metrics on a gives no metrics.",
      ],
    },
    quiet: { "a restart": [scraped("up", "a", "1x4 0x2 1x52", { container: "vip-metrics" })] },
  },
};

describe("under promtool", () => {
  let program: string;
  let directory: string;

  before(async () => {
    program = join(await unpackedPackages(["prometheus"]), "usr/bin/promtool");
    directory = await mkdtemp(join(tmpdir(), "alerts-"));
    await writeFile(join(directory, "rules.json"), JSON.stringify(rules));
  });

  after(() => rm(directory, { recursive: true }));

  async function promtool(command: string, input: object): Promise<void> {
    await writeFile(join(directory, "input.json"), JSON.stringify(input));
    await run(program, [command, "rules", "input.json"], { cwd: directory }).catch(({ stdout, stderr }) =>
      assert.fail(stdout + stderr),
    );
  }

  const expect = (input_series: Series[], expectations: object) =>
    promtool("test", {
      rule_files: ["rules.json"],
      evaluation_interval: "30s",
      tests: [{ interval: "1m", input_series, ...expectations }],
    });

  it("the dashboard's queries parse", async () => {
    const { panels } = JSON.parse(file("compute-dashboard", `openstack-compute-${namespace}.json`));
    const queries = panels.map(({ id, targets }) => ({ record: `panel${id}`, expr: targets[0].expr }));
    await promtool("check", { groups: [{ name: "dashboard", rules: queries }] });
  });

  it("the dashboard counts no stopped guest", () => {
    const { panels } = JSON.parse(file("compute-dashboard", `openstack-compute-${namespace}.json`));
    const { expr } = panels.find(({ title }) => title === "Running guests").targets[0];
    const guest = (domain: string, cpuTime: string) => [
      scraped("libvirt_domain_info_virtual_cpus", "a", "2", { domain }),
      scraped("libvirt_domain_info_cpu_time_seconds_total", "a", cpuTime, { domain }),
    ];
    return expect([...guest("running", "7"), ...guest("stopped", "0")], {
      promql_expr_test: [{ expr, eval_time: "0m", exp_samples: [{ labels: '{node="a"}', value: 1 }] }],
    });
  });

  for (const { alert, labels, annotations } of rules.groups[0].rules.filter(({ alert }) => alert)) {
    describe(alert, () => {
      const { fires, quiet } = cases[alert] ?? assert.fail(`${alert} has no test`);

      for (const [when, [input, minute, own, summary]] of Object.entries(fires)) {
        it(`fires when ${when}`, () => {
          const exp_alerts = [
            { exp_labels: { namespace, ...labels, ...own }, exp_annotations: { ...annotations, summary } },
          ];
          return expect(input, { alert_rule_test: [{ alertname: alert, eval_time: `${minute}m`, exp_alerts }] });
        });
      }

      for (const [what, input] of Object.entries(quiet)) {
        it(`is quiet for ${what}`, () => {
          const span = alert === "ComputeHostHeld" ? "2h" : "1h";
          const expr = `count_over_time(ALERTS{alertname="${alert}", alertstate="firing"}[${span}])`;
          return expect(input, { promql_expr_test: [{ expr, eval_time: span, exp_samples: [] }] });
        });
      }
    });
  }

  it("a silent host is named within two minutes, however the default intervals fall", async () => {
    // Kubernetes waits 50 s and looks every 5 s. The Prometheus operator scrapes and evaluates every 30 s.
    const [noticed, period, limit] = [55, 30, 120];
    const exp_samples = [{ labels: '{node="a"}', value: 1 }];
    const expr = 'count by (node) (ALERTS{alertname="ComputeHostSilent", alertstate="firing"})';
    const tests = [];
    for (let cut = 60; cut < 60 + period; cut++) {
      for (const phase of [0, 1, 15, 29]) {
        const sampled = (valueAt: (second: number) => string) =>
          Array.from({ length: cut + limit }, (_, second) => (second % period === phase ? valueAt(second) : "_")).join(
            " ",
          );
        const untilCut = sampled((second) => (second <= cut ? "1" : "stale"));
        const [, unknown, ready] = host("a", "", "");
        const input_series = [
          scraped("libvirt_up", "a", untilCut),
          ...guestOn("a", "x", untilCut),
          { ...unknown, values: sampled((second) => String(+(second > cut + noticed))) },
          { ...ready, values: sampled((second) => String(+(second <= cut + noticed))) },
        ];
        const promql_expr_test = [{ expr, eval_time: `${cut + limit}s`, exp_samples }];
        tests.push({ interval: "1s", input_series, promql_expr_test });
      }
    }
    await promtool("test", { rule_files: ["rules.json"], evaluation_interval: `${period}s`, tests });
  });

  it("a silent host's alert ends with its evacuation, or with its Node", async () => {
    const at = (eval_time: string, exp_samples: object[]) => ({
      expr: 'count(ALERTS{alertname="ComputeHostSilent"})',
      eval_time,
      exp_samples,
    });
    const promql_expr_test = [at("9m", [{ value: 1 }]), at("10m", []), at("30m", [])];
    const moved = ["x", "y"].flatMap((id) => guestOn("b", id, "_x10 1x5 stale"));
    await expect([...stranded, ...alive, ...moved], { promql_expr_test });
    await expect([...host("a", "1x4 stale", "0x5 1x3 stale _x9 1x40"), ...guestOn("a", "x", "1x4 stale")], {
      promql_expr_test,
    });
  });

  it("the nodes with a DaemonSet's three oldest pods are named, as far as those are outdated", async () => {
    const expr = 'count by (node) (ALERTS{alertname="ComputeNodeOutdated", alertstate="firing"})';
    for (const [updated, nodes] of Object.entries({ "3x60": ["e", "d"], "0x60": ["e", "d", "c"] })) {
      const exp_samples = nodes.map((node) => ({ labels: `{node="${node}"}`, value: 1 }));
      await expect(fleet(["e", "d", "c", "b", "a"], updated), {
        promql_expr_test: [{ expr, eval_time: "40m", exp_samples }],
      });
    }
  });

  it("the dashboard shows each guest that is held up by its server's id, and no other", async () => {
    const of = (domain: string, metric: string, values: string, labels: Labels = {}) =>
      scraped(`libvirt_domain_${metric}`, "a", values, { domain, ...labels });
    const guest = (domain: string, busy: number) => [
      of(domain, "openstack_info", "1x10", { instance_id: `id-${domain}` }),
      of(domain, "vcpu_delay_seconds_total", `0+${30 * busy}x10`, { vcpu: "0" }),
      of(domain, "vcpu_delay_seconds_total", "0x10", { vcpu: "1" }),
      ...["read", "write"].flatMap((way, index) => [
        of(domain, `block_stats_${way}_requests_total`, `0+${240 * busy}x10`),
        of(domain, `block_stats_${way}_time_seconds_total`, `0+${30 * (index + 1) * busy}x10`),
      ]),
      of(domain, "interface_stats_receive_drops_total", `0+${60 * busy}x10`),
      of(domain, "interface_stats_transmit_drops_total", `0+${120 * busy}x10`),
      of(domain, "job_info_memory_remaining_bytes", `${4096 * busy}x10`),
    ];
    const { panels } = JSON.parse(file("compute-dashboard", `openstack-compute-${namespace}.json`));
    const promql_expr_test = [0.25, 3, 0.125, 0.25, 4096].map((value, index) => ({
      expr: panels.at(index - 5).targets[0].expr,
      eval_time: "10m",
      exp_samples: [{ labels: '{node="a", domain="slow", instance_id="id-slow"}', value }],
    }));
    await expect([...guest("slow", 1), ...guest("idle", 0)], { promql_expr_test });
  });

  it("a short certificate that is renewed in time never even looks overdue", async () => {
    const input = cases.ComputeCertificateExpiring.quiet["1-minute certificates that expire between scrapes"];
    const expr = 'count_over_time(ALERTS{alertname="ComputeCertificateExpiring"}[1h])';
    await expect(input, { promql_expr_test: [{ expr, eval_time: "1h", exp_samples: [] }] });
  });
});
