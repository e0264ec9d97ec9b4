import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { planOf } from "../../../../components/compute-stack/plan";
import { preflight } from "../../../../components/compute-stack/preflight";
import { parseStack } from "../../../../components/compute-stack/schema";
import type { Collection } from "../../../../lib/kube/paths";
import { CollectionRefusal, openReader, type Reader } from "../../../../lib/kube/reader";
import { Refusal } from "../../../../lib/http/refusal";

const base = { cluster: { context: "test" }, controlPlane: { consoleUrl: "https://example.com/" } };
const named = (name: string, metadata: object = {}) => ({ metadata: { name, ...metadata } });
const hypervisor = (name: string, labels = {}) =>
  named(name, { labels: { "openstack-compute-node": "enabled", ...labels } });
const plan = (config: object) => planOf(parseStack({ ...base, ...config }));

/** The findings that match `topic`, in a cluster that holds these objects of each kind, or refuses with that status. */
async function findings(
  topic: RegExp,
  config: object,
  kinds: Record<string, object[] | number>,
  minor = "30",
): Promise<string[]> {
  const list = (collection: Collection) => {
    const answer = kinds[collection.kind] ?? [];
    return typeof answer === "number"
      ? Promise.reject(new CollectionRefusal(new Refusal(answer, `status ${answer}`), collection))
      : Promise.resolve(answer);
  };
  const reader = {
    version: () => Promise.resolve({ minor }),
    metadata: list,
    whole: list,
    mayPatch: () => Promise.resolve(true),
  } as unknown as Reader;
  const report = await preflight(plan(config), () => Promise.resolve(reader));
  return report.findings.map(({ severity, message }) => `${severity}: ${message}`).filter((line) => topic.test(line));
}

function assertOne(found: string[], pattern: RegExp): void {
  assert.equal(found.length, 1, found.join("\n"));
  assert.match(found[0] ?? "", pattern);
}

describe("the preflight", () => {
  it("never opens a cluster for a rendered stack", async () => {
    const report = await preflight(plan({ cluster: { renderTo: "out" } }), () => assert.fail("opened"));
    assert.deepEqual(report.findings, []);
  });

  it("says once that the Prometheus operator is missing, if monitoring needs it", async () => {
    const missing = { PodMonitor: 404, PrometheusRule: 404 };
    const found = await findings(/coreos/, { monitoring: { prometheus: { enabled: true } } }, missing);
    assertOne(found, /^error: .*Prometheus operator is missing.*turn monitoring\.prometheus\.enabled off/);
    assert.deepEqual(await findings(/coreos/, {}, missing), []);
  });

  describe("on Kubernetes 1.28", () => {
    const unserved = { ValidatingAdmissionPolicy: 404, ValidatingAdmissionPolicyBinding: 404 };
    const about = (config: object, minor = "28+") => findings(/admission|1\.30/i, config, unserved, minor);
    const off = { issuers: { admissionPolicy: false } };

    it("refuses the admission policy once, with the switch", async () => {
      assertOne(await about({}), /^error: .*set issuers.admissionPolicy to false: a webhook/);
    });

    it("has nothing against the drain guard", async () => {
      assert.deepEqual(await findings(/guard/i, off, unserved, "28+"), []);
    });

    it("takes the webhooks in its place, but not on a cluster that would ignore their conditions", async () => {
      assert.deepEqual([await about(off), await about(off, "30")], [[], []]);
      assertOne(await findings(/1\.28/, off, {}, "27"), /^error: .*older than Kubernetes 1\.28/);
    });

    it("has nothing against a stack without hypervisors", async () => {
      const instances = { api: { interface: "br-ex", routerId: 51, addresses: ["192.0.2.10/24"] } };
      assert.deepEqual(await about({ controlPlane: undefined, keepalived: { instances } }), []);
    });
  });

  it("warns of an edit by kubectl, but not of a label or of another writer", async () => {
    const writtenBy = (manager: string, field: string) => {
      const managedFields = [{ manager, fieldsV1: { [field]: {} } }];
      const labels = { "app.kubernetes.io/part-of": "openstack-compute" };
      return findings(/by hand/, {}, { ConfigMap: [named("compute-nova-default", { labels, managedFields })] });
    };
    assertOne(await writtenBy("kubectl-edit", "f:data"), /^warning: .*ConfigMap compute-nova-default was edited/);
    assert.deepEqual(await writtenBy("kubectl-label", "f:metadata"), []);
    assert.deepEqual(await writtenBy("pulumi-kubernetes", "f:data"), []);
  });

  it("follows every kind of reference in a pod, and none to what the stack or cert-manager makes", async () => {
    const config = {
      controlPlane: { ...base.controlPlane, transportUrl: "rabbit://a:b@c:5672/d" },
      images: { pullSecrets: ["registry"] },
      nova: { extraMounts: { a: { mountPath: "/a", secret: "extra" }, b: { mountPath: "/b", configMap: "hooks" } } },
    };
    const found = await findings(/(Secret|ConfigMap) \S+ does not exist/, config, {});
    assert.deepEqual(found.map((line) => line.split(" ")[3]).sort(), [
      "extra",
      "hooks",
      "nova-keystone-user",
      "registry",
    ]);
  });

  it("looks after the copier of nova-etc: its source, a node for it, and whether it works", async () => {
    const helm = { controlPlane: { ...base.controlPlane, profile: "openstack-helm" } };
    const about = (kinds: Record<string, object[]>, config: object = helm) =>
      findings(/nova-etc/, config, { Secret: [named("nova-etc", { managedFields })], ...kinds });
    const managedFields = [{ fieldsV1: { "f:data": { "f:nova-compute.conf": {} } } }];
    const copier = (readyReplicas?: number) => [{ ...named("compute-transport"), status: { readyReplicas } }];
    const Node = [hypervisor("a", { "openstack-control-plane": "enabled" })];

    assert.deepEqual(await about({ Node, Deployment: copier(1) }), []);
    assertOne(await about({ Secret: [] }), /^warning: .*Secret nova-etc does not exist.*controlPlane.transportUrl/);
    assertOne(await about({ Node: [hypervisor("a")] }), /^error: .*No node has the label openstack-control-plane/);
    assertOne(await about({ Deployment: copier() }), /^warning: .*compute-transport is not ready/);
    assert.deepEqual(await about({ Node: [hypervisor("a")] }, {}), []);
  });

  describe("with watch", () => {
    const config = {
      images: { watch: "example.com/watch:1" },
      watch: { enabled: true, credentials: { secret: "admin" } },
      bmc: { protocol: "ipmi", secret: "bmcs" },
    };

    it("refuses what its pods would wait for, and warns of the BMCs' Secret", async () => {
      const about = (...names: string[]) =>
        findings(/needed by .*(watch|bmc|agent)/, config, {
          Secret: names.map((name) => named(name)),
          PriorityClass: [named("system-cluster-critical"), named("system-node-critical")],
        });
      assert.deepEqual(await about("admin", "bmcs"), []);
      assertOne(await about("admins", "bmcs"), /^error: .*Secret admin does not exist.*did you mean admins/);
      assertOne(await about("admin"), /^warning: .*Secret bmcs does not exist.*bmc\.secret/);
    });

    it("wants two nodes for it", async () => {
      const controllers = ["a", "b"].map((name) => named(name, { labels: { "openstack-control-plane": "enabled" } }));
      const about = (count: number, settings: object = config) =>
        findings(/watch\.nodeSelector/, settings, { Node: [hypervisor("c"), ...controllers.slice(0, count)] });
      assertOne(await about(0), /^error: .*matches no node/);
      assertOne(await about(1), /^warning: .*matches one node/);
      assert.deepEqual([await about(2), await about(0, {})], [[], []]);
    });
  });

  it("warns of a Prometheus that cannot be where the exporter expects it", async () => {
    const about = (name: string, enabled = true) =>
      findings(/allowFrom/, { monitoring: { prometheus: { enabled } } }, { Namespace: [named(name)] });
    assertOne(await about("observability"), /^warning: .*nothing can scrape the exporter/);
    assert.deepEqual([await about("monitoring"), await about("observability", false)], [[], []]);
  });

  it("names Talos nodes whose pool would write to /etc, and that pool's setting", async () => {
    const talos = (name: string, labels = {}) => ({
      metadata: { ...hypervisor(name, labels).metadata, annotations: { "extensions.talos.dev/schematic": "a" } },
    });
    const Node = [hypervisor("plain"), talos("first"), talos("second", { "openstack-compute/pool": "a" })];
    const readOnly = { nodes: { readOnlyEtc: true } };

    assertOne(await findings(/Talos/, { pools: { a: readOnly } }, { Node }), /on first\. Set nodes\.readOnlyEtc/);
    const inPool = await findings(/Talos/, { ...readOnly, pools: { a: { nodes: { readOnlyEtc: false } } } }, { Node });
    assertOne(inPool, /on second\. Set pools\.a\.nodes\.readOnlyEtc/);
    assert.deepEqual(await findings(/Talos/, { ...readOnly, pools: { a: {} } }, { Node }), []);
  });

  it("reminds of each protection that is switched off", async () => {
    const security = { migrationTls: false, sshHostKeyChecks: false };
    assertOne(
      await findings(/security/, { security }, {}),
      /^warning: .* security.migrationTls, security.sshHostKeyChecks\./,
    );
    assert.deepEqual(await findings(/security/, {}, {}), []);
  });

  it("does not guess at the keys of a Secret without managedFields, or at an external issuer", async () => {
    assertOne(
      await findings(/rabbitmq/, {}, { Secret: [named("nova-rabbitmq-user")] }),
      /^warning: Not checked: the keys/,
    );
    const issuers = { api: { name: "vault", kind: "StepIssuer", group: "certmanager.step.sm" } };
    assertOne(await findings(/vault/, { issuers }, {}), /^warning: Not checked: .* external issuer/);
  });

  it("refuses a namespace that is someone else's, or that admits no privileged pod", async () => {
    const Namespace = [named("openstack", { labels: { "pod-security.kubernetes.io/enforce": "baseline" } })];
    assertOne(await findings(/Namespace/, {}, { Namespace }), /^error: .*enforce=baseline/);
    assertOne(
      await findings(/Namespace/, { createNamespace: true }, { Namespace }),
      /^error: .* Remove createNamespace/,
    );
  });

  it("refuses to apply a DaemonSet that a destroy is still removing", async () => {
    const labels = { "app.kubernetes.io/part-of": "openstack-compute" };
    const DaemonSet = [named("compute-nova-default", { labels, deletionTimestamp: "2026-01-01T00:00:00Z" })];
    assertOne(await findings(/deleted/, {}, { DaemonSet }), /^error: .*compute-nova-default is being deleted/);
  });

  it("passes nothing in silence for an identity that may list nothing", async () => {
    const found = await findings(/./, {}, new Proxy({}, { get: () => 403 }));
    assert.ok(found.every((line) => line.startsWith("warning: Not checked: ")));
    for (const topic of ["cluster of the last update", "selectors", "runs libvirt", "owns DaemonSet", "Secret"]) {
      assert.ok(found.join().includes(topic), topic);
    }
  });

  it("fails when the server does, and does not call that unchecked", async () => {
    assertOne(await findings(/./, {}, { Node: 503 }), /^error: .* cannot be read: status 503/);
  });

  it("stays short when every node names a pool of its own", async () => {
    const Node = Array.from({ length: 5000 }, (_, index) =>
      hypervisor(`n${index}`, { "openstack-compute/pool": `p${index}` }),
    );
    const found = await findings(/pool/, {}, { Node });
    assert.equal(found.length, 6);
    assert.match(found[5] ?? "", /and 4990 more also name pools/);
  });

  describe("looking for another libvirt", () => {
    const Node = [
      hypervisor("a", { chart: "yes", rack: "7" }),
      hypervisor("b"),
      named("c", { labels: { chart: "yes" } }),
    ];
    const privileged = (name: string, command: string[] = []) => ({
      name,
      command,
      securityContext: { privileged: true },
    });
    const rivals = (pod: object, metadata: object = {}) => {
      const spec = { template: { spec: { containers: [privileged("libvirt")], ...pod } } };
      return findings(
        /runs libvirt/,
        {},
        { Node, DaemonSet: [{ ...named("x", { namespace: "old", ...metadata }), spec }] },
      );
    };
    const requiring = (term: object) => ({
      affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [term] } } },
    });

    it("names only the nodes that both select", async () => {
      assertOne(await rivals({ nodeSelector: { chart: "yes" } }), /^error: .* old\/x already runs libvirt on a\./);
      assert.deepEqual(await rivals({ nodeSelector: { chart: "no" } }), []);
    });

    it("follows an affinity", async () => {
      const where = (key: string, operator: string, ...values: string[]) => [{ key, operator, values }];
      assertOne(await rivals(requiring({ matchExpressions: where("chart", "NotIn", "yes") })), /on b\./);
      assertOne(await rivals(requiring({ matchExpressions: where("rack", "Gt", "6") })), /on a\./);
      assertOne(await rivals(requiring({ matchFields: where("metadata.name", "In", "b") })), /on b\./);
      assert.deepEqual(await rivals(requiring({})), []);
    });

    it("knows it by its name or its command, and not an exporter", async () => {
      assertOne(await rivals({ containers: [privileged("nova-libvirt")] }), /on a, b\./);
      assertOne(await rivals({ containers: [privileged("main", ["/usr/sbin/libvirtd"])] }), /on a, b\./);
      assert.deepEqual(await rivals({ containers: [privileged("libvirt-exporter")] }), []);
    });

    it("counts a stack in another namespace, and not this one", async () => {
      const labels = { "app.kubernetes.io/part-of": "openstack-compute" };
      assertOne(await rivals({}, { labels }), /old\/x/);
      assert.deepEqual(await rivals({}, { labels, namespace: "openstack" }), []);
    });
  });

  describe("comparing peers with nodes", () => {
    const missed = (peers: string[], addresses: string[]) => {
      const keepalived = {
        instances: { api: { interface: "eth1", routerId: 1, addresses: ["2001:db8::99/64"], peers } },
      };
      const Node = addresses.map((address, index) => ({ ...named(`n${index}`), status: { addresses: [{ address }] } }));
      return findings(/peers/, { keepalived }, { Node });
    };

    it("takes an IPv6 address in any spelling", async () => {
      assert.deepEqual(await missed(["2001:db8::1", "2001:DB8::2"], ["2001:db8:0::1", "2001:db8::2"]), []);
    });

    it("only counts them when they are on another network", async () => {
      const peers = ["2001:db8::1", "2001:db8::2"];
      assert.deepEqual(await missed(peers, ["192.0.2.1", "192.0.2.2"]), []);
      assertOne(await missed(peers, ["192.0.2.1", "192.0.2.2", "192.0.2.3"]), /has 2 addresses for 3 nodes/);
    });
  });

  describe("with a kubeconfig", () => {
    async function errorFor(text: string): Promise<string> {
      const directory = await mkdtemp(join(tmpdir(), "kubeconfig-"));
      const kubeconfig = join(directory, "config");
      await writeFile(kubeconfig, text);
      const report = await preflight(plan({ cluster: { context: "prod", kubeconfig } }), openReader);
      await rm(directory, { recursive: true });
      return report.findings.map(({ message }) => message).join();
    }

    it("that lacks the context does not try the current one", async () => {
      assert.match(await errorFor("current-context: other"), /context prod cannot be read: the kubeconfig has no such/);
    });

    it("that is malformed quotes none of it", async () => {
      const message = await errorFor("users:\n- user: {token: M4rk3r\n  name: [");
      assert.match(message, /cannot be read/);
      assert.doesNotMatch(message, /M4rk3r/);
    });
  });
});
