// The PromQL that the alerts and the dashboard share.
import { product } from "../../lib/labels";

/** The PodMonitor gives our metrics this job, which tells them from those of a chart's exporter. */
export const job = product;

/** A recorded series for each guest, with the node on which it was last seen. */
export const guestLastSeen = "openstack_compute:guest_last_seen";

/** Those of NovaCompute, which may be deployed apart from this. */
const novaDaemonSets = "compute-nova-.+";

type Matcher = [label: string, operator: "=" | "!=" | "=~" | "!~", value: string];

export class Queries {
  constructor(private readonly namespace: string) {}

  /** A metric of the stack's own pods. */
  scraped(metric: string, ...matchers: Matcher[]): string {
    return this.select(metric, ["job", "=", job], ...matchers);
  }

  ofWatch(metric: string, ...matchers: Matcher[]): string {
    return this.select(metric, ["job", "=", `${product}-watch`], ...matchers);
  }

  recorded(metric: string): string {
    return this.select(metric);
  }

  /** For a result that has no namespace of its own. Alertmanager routes by it. */
  inNamespace(query: string): string {
    return `label_replace(${query}, "namespace", ${JSON.stringify(this.namespace)}, "", "")`;
  }

  /**
   * A dead node's metrics end, so this carries its guests forward from its own last result: until they show up elsewhere,
   * its libvirtd answers again or the Node is deleted. A domain's name is unique only in its cell, hence the server's id.
   */
  get guestsLastSeen(): string {
    const [named, all] = ["openstack_info", "info_virtual_cpus"].map((name) => this.scraped(`libvirt_domain_${name}`));
    const seen = `group by (namespace, node, domain, instance_id) (${named} or on (node, domain) ${all})`;
    const unanswered = `${this.recorded(guestLastSeen)} unless on (node) ${this.scraped("libvirt_up")} == 1`;
    const existing = 'kube_node_status_condition{condition="Ready", status="true"}';
    return `${seen} or on (domain, instance_id) (${unanswered} and on (node) ${existing})`;
  }

  /** For each node, 1 if a nova-compute is ready there. By node, so that replacing a bad pod does not start the clock anew. */
  get novaReady(): string {
    const pods = this.podsOf(novaDaemonSets);
    const ready = this.select("kube_pod_status_ready", ["condition", "=", "true"]);
    return `max by (namespace, node) (max by (namespace, node, pod) (${pods}) * on (pod) group_left () max by (pod) (${ready}))`;
  }

  /**
   * The share of each certificate's life that was left when it was scraped. The present time would not do: a short
   * certificate may be renewed and expire between two scrapes.
   */
  get certificateLifeLeft(): string {
    const start = this.scraped("openstack_compute_certificate_start_timestamp_seconds");
    const expiry = this.scraped("openstack_compute_certificate_expiry_timestamp_seconds");
    return `min by (namespace, node, purpose) ((${expiry} - timestamp(${expiry})) / (${expiry} - ${start}))`;
  }

  /** How many nodes hold each address. While its pod is replaced, a node may report twice. */
  get vipHolders(): string {
    const held = this.scraped("openstack_compute_vip_held");
    return `sum by (namespace, vrrp_instance, address) (max by (namespace, vrrp_instance, address, node) (${held}))`;
  }

  /** For each DaemonSet whose name matches, the pods that lack its latest template. */
  outdatedPods(pattern: string): string {
    const desired = this.select("kube_daemonset_status_desired_number_scheduled", ["daemonset", "=~", pattern]);
    return `max by (namespace, daemonset) (${desired} - ${this.updatedPods(pattern)})`;
  }

  /**
   * A few of the ready nodes that have such a pod. kube-state-metrics gives no pod's revision by default, but a
   * DaemonSet's outdated pods are its oldest. PromQL takes only a constant number of those, hence a term for each.
   */
  outdatedNodes(pattern: string): string {
    const named = `label_replace(${this.podsOf(pattern)}, "daemonset", "$1", "created_by_name", "(.+)")`;
    // Kubernetes leaves a dead node's pod out of a DaemonSet's numbers.
    const alive = 'kube_node_status_condition{condition="Ready", status="true"} == 1';
    const pods = `max by (namespace, daemonset, node, pod) (${named} and on (node) ${alive})`;
    const births = `${pods} * on (pod) group_left () max by (pod) (${this.select("kube_pod_created")})`;
    const outdated = `count by (daemonset) (${pods}) - max by (daemonset) (${this.updatedPods(pattern)})`;
    const oldest = [1, 2, 3].map(
      (n) => `bottomk by (daemonset) (${n}, ${births}) and on (daemonset) ${outdated} >= ${n}`,
    );
    return `count by (namespace, node) ((${oldest.join(" or ")}) and on (daemonset) ${this.outdatedPods(pattern)} > 0)`;
  }

  updatedPods(pattern: string): string {
    return this.select("kube_daemonset_status_updated_number_scheduled", ["daemonset", "=~", pattern]);
  }

  private podsOf(daemonSets: string): string {
    return this.select(
      "kube_pod_info",
      ["created_by_kind", "=", "DaemonSet"],
      ["created_by_name", "=~", daemonSets],
      ["node", "!=", ""],
    );
  }

  /** PromQL reads JSON's strings, so a value stays text. */
  private select(metric: string, ...matchers: Matcher[]): string {
    const all: Matcher[] = [["namespace", "=", this.namespace], ...matchers];
    return `${metric}{${all.map(([label, operator, value]) => label + operator + JSON.stringify(value)).join(", ")}}`;
  }
}

/** A pattern for these names and no others. */
export function anyOf(texts: string[]): string {
  return texts.map((text) => text.replace(/[^\w-]/g, "\\$&")).join("|");
}
