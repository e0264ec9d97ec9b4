// Accounts for all that a chart's DaemonSet has besides its config files.
import type { Daemon } from "../daemon";
import type { Draft } from "../draft";
import { differs, harmless, type Notes, problem, type Verdict } from "../notes";
import { accountForFields } from "./fields";
import { podMetadata } from "./metadata";
import { extraMounts } from "./mounts";
import type { Pod } from "./pod";
import { variablesOf } from "./variables";

const helper = harmless("The stack's pod does this work itself. adopt sees no edit to a chart's scripts");

/** The containers that the charts put beside their daemons. */
const helpers: [names: RegExp, verdict: Verdict][] = [
  [/^(init|init-dynamic-options|cert-init-vnc|tls-sidecar|wait-for-ip)$/, helper],
  [/^ceph-(perms|admin-keyring-placement|keyring-placement(-[a-z\d-]+)?)$/, helper],
  [/^nova-compute-(init|(vnc|spice|serial|ssh)-init|ssh)$/, helper],
  [
    /^libvirt-exporter$/,
    differs(
      "The exporter gets a pod of its own, and listens at that pod's address; set monitoring.prometheus to scrape it",
    ),
  ],
  [
    /^libvirt-init-modules$/,
    differs("The stack loads no kernel module. Today's nodes keep their /etc/modprobe.d; give new nodes the same"),
  ],
];

/** The settings that every daemon takes. Whatever else the DaemonSet has is noted. */
export function daemonSettings(pod: Pod, notes: Notes): Draft {
  const { daemon, section } = pod;
  const { main } = daemon;
  const known = daemon.containers.slice(1).filter(({ name }) => {
    const [, verdict] = helpers.find(([names]) => names.test(name)) ?? [];
    const unknown = problem("The stack has no such container; run it in a DaemonSet of its own, or drop it");
    notes.tell(`${main.name}'s pod: container ${name}`, verdict ?? unknown);
    return verdict;
  });
  accountForFields(daemon, known, notes);
  for (const [key, value] of [
    ["resources", main.resources?.requests ?? main.resources?.limits],
    ["priorityClassName", daemon.pod.priorityClassName],
  ] as const) {
    if (!value) notes.tell(`${section}.${key}`, differs("The chart sets none, so the stack's default holds"));
  }
  return {
    resources: main.resources,
    priorityClassName: daemon.pod.priorityClassName,
    env: variablesOf(pod, known, notes),
    extraMounts: extraMounts(pod, known, notes),
    ...podMetadata(pod, notes),
  };
}

/** What any of the pods tolerates. */
export function tolerationsOf(daemons: Daemon[], notes: Notes): object[] | undefined {
  const each = daemons.map(({ main, pod }) => {
    const tolerations = (pod.tolerations ?? []).map(({ tolerationSeconds, ...lasting }) => {
      const reason = "The stack's pods tolerate a taint for as long as it is there";
      if (tolerationSeconds !== undefined) notes.tell(`${main.name}'s pod: field tolerationSeconds`, differs(reason));
      return [JSON.stringify(lasting), lasting] as const;
    });
    return new Map(tolerations);
  });
  const all = new Map(each.flatMap((own) => [...own]));
  if (each.some((own) => own.size < all.size)) {
    notes.tell(
      "nodes.tolerations",
      differs("The chart's libvirt and nova have different tolerations; the stack gives all of them to both"),
    );
  }
  return all.size > 0 ? [...all.values()] : undefined;
}
