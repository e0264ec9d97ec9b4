import type { V1DaemonSet } from "@kubernetes/client-node";
import { labels } from "../../../lib/labels";
import type { Tolerations } from "../../../lib/settings/daemon-settings";
import type { Late } from "../../../lib/settings/late";
import { defaultPool, type Pools } from "../../../lib/settings/pools";
import type { Signers } from "../../../lib/settings/signers";
import { spell } from "../finding";
import type { Plan } from "../plan";
import type { Hypervisors } from "../resolve";

/** What guests depend on for life, mostly under the path of its setting. Names and values are frozen: states hold them. */
export type Facts<Value = string> = Record<string, Value>;

/** Disks, definitions, NVRAM and TPM state, and the sockets by which a new libvirtd finds running guests. */
const stateRoots = ["/etc/libvirt/qemu", "/run/libvirt", "/var/lib/libvirt", "/var/lib/nova"];

export function factsOf({ settings, hypervisors, daemonSets }: Plan): Facts<Late> {
  const { cluster, namespace, release, nodes, issuers } = settings;
  const place = { mode: "context" in cluster ? "deployed" : "rendered", namespace };
  if (!hypervisors) return place;
  return {
    ...place,
    release,
    "nodes.selector": spell(nodes.selector),
    "nodes.poolLabel": nodes.poolLabel,
    "nodes.hostName": nodes.hostName,
    "nodes.uid": String(nodes.uid),
    "nodes.gid": String(nodes.gid),
    "issuers.api": spellIssuer(issuers.api),
    "issuers.vnc": spellIssuer(issuers.vnc),
    ...Object.fromEntries(Object.entries(hypervisors[0].ceph).map(([entry, { uuid }]) => [`ceph.${entry}.uuid`, uuid])),
    ...poolFacts(hypervisors, daemonSets),
  };
}

/** A pool has facts of its own only where it differs from the fleet, so one change to the fleet is one hard stop. */
function poolFacts([first, ...pools]: Pools<Hypervisors>, daemonSets: V1DaemonSet[]): Facts {
  const factsOfPool = ({ pool: { name }, nodes, nova: { disks } }: Hypervisors): Facts => ({
    "nova.disks": disks.type === "ceph" ? `ceph:${disks.ceph ?? ""}/${disks.pool}` : disks.type,
    tolerations: spellTolerations(nodes.tolerations),
    stateDirectories: stateDirectories(daemonSets.filter(({ metadata }) => metadata?.labels?.[labels.pool] === name)),
  });
  const fleet = factsOfPool(first);
  const own = pools.flatMap((one): [string, string][] => [
    [`pools.${one.pool.name}`, "deployed"],
    ...Object.entries(factsOfPool(one))
      .filter(([fact, value]) => value !== fleet[fact])
      .map(([fact, value]): [string, string] => [`pools.${one.pool.name}.${fact}`, value]),
  ]);
  return { ...fleet, [`pools.${defaultPool}`]: "deployed", ...Object.fromEntries(own) };
}

/** A fact, which a pool that exists inherits from the fleet. */
export function valueOf(facts: Facts, name: string): string | undefined {
  const [, pool = "", inherited = ""] = /^(pools\.[^.]+)\.(.+)$/.exec(name) ?? [];
  return facts[name] ?? (pool in facts ? facts[inherited] : undefined);
}

function spellIssuer(issuer: Signers["api"] | undefined): string {
  return issuer ? `${issuer.kind}.${issuer.group}/${issuer.name}` : "own";
}

function spellTolerations(tolerations: Tolerations): string {
  const each = tolerations.map(
    ({ key = "*", operator, value = "", effect = "*" }) => `${key}=${operator === "Exists" ? "*" : value}:${effect}`,
  );
  return each.sort().join(",") || "none";
}

/** Whether one spelling of tolerations takes every taint that another took. */
export function toleratesAll(current: string, old: string): boolean {
  const fieldsIn = (list: string): string[][] =>
    list === "none" ? [] : list.split(",").map((one) => one.split(/[=:]/));
  const taken = fieldsIn(old).flatMap(([key, value, effect]) =>
    (effect === "*" ? ["NoSchedule", "PreferNoSchedule", "NoExecute"] : [effect]).map((one) => [key, value, one]),
  );
  const covers = (wide: string[], taint: unknown[]): boolean =>
    wide.every((field, index) => field === "*" || field === taint[index]);
  return taken.every((taint) => fieldsIn(current).some((wide) => covers(wide, taint)));
}

/** The state roots that the pods mount, and whatever of the node they mount there from another path. */
function stateDirectories(daemonSets: V1DaemonSet[]): string {
  const directories = daemonSets.flatMap(({ spec }) => {
    const { containers = [], volumes = [] } = spec?.template.spec ?? {};
    return containers
      .flatMap(({ volumeMounts = [] }) => volumeMounts)
      .filter(({ mountPath }) => stateRoots.some((root) => `${mountPath}/`.startsWith(`${root}/`)))
      .flatMap(({ name, mountPath }) => {
        const source = volumes.find((volume) => volume.name === name)?.hostPath?.path;
        if (source && source !== mountPath) return `${mountPath}=${source}`;
        return source && stateRoots.includes(source) ? source : [];
      });
  });
  return [...new Set(directories)].sort().join(",");
}
