import { groups } from "../../lib/groups";
import { hasLabels } from "../../lib/kube/placement";
import { labels } from "../../lib/labels";
import { defaultPool } from "../../lib/settings/pools";
import { formatPath } from "../../lib/settings/problems";
import { type Release, releases } from "../../lib/settings/releases";
import type { Cloud } from "./cloud";
import type { Daemon, Pair } from "./daemon";
import { compact, difference, type Draft, leavesOf } from "./draft";
import { type Hypervisor, readHypervisor } from "./hypervisor";
import { differs, type Notes } from "./notes";

interface Variant extends Pair {
  nodes: string[];
}

export interface Fleet {
  settings: Draft;
  /** Each pair of the chart's DaemonSets, with the pool that takes its place. */
  successions: [hypervisor: Hypervisor, pool: string][];
}

/** The settings of all hypervisors. The charts' overrides for hosts and labels become pools. */
export function readFleet(cloud: Cloud, notes: Notes): Fleet {
  const [base, ...others] = variantsOf(cloud, notes).map((variant) => ({
    ...variant,
    ...readHypervisor(cloud, variant, releaseOf(variant.nova, notes), notes),
  }));
  if (!base) return { settings: {}, successions: [] };
  noteOutsiders(cloud, base, notes);
  const successions: Fleet["successions"] = [[base, defaultPool]];
  const pools = new Map<string, Draft>();
  for (const alike of groups(others, ({ settings }) => JSON.stringify(settings))) {
    const plain = poolName(alike[0], base);
    const name = pools.has(plain) ? `${plain}-${pools.size}` : plain;
    const pool = poolOf(name, difference(base.settings, alike[0].settings), notes);
    const isOwn = Object.keys(pool).length > 0;
    for (const variant of alike) successions.push([variant, isOwn ? name : defaultPool]);
    if (!isOwn) continue;
    pools.set(name, pool);
    const nodes = alike.flatMap((variant) => variant.nodes);
    notes.commands.add(`kubectl label nodes ${nodes.join(" ")} --overwrite ${labels.pool}=${name}`);
  }
  return { settings: { ...base.settings, pools: Object.fromEntries(pools) }, successions };
}

/** The nodes that an affinity keeps the chart off, and whose labels would let the stack on. */
function noteOutsiders({ nodes, libvirt, nova }: Cloud, base: Pair, notes: Notes): void {
  const selector = { ...base.libvirt.pod.nodeSelector, ...base.nova.pod.nodeSelector };
  for (const node of nodes.filter((one) => hasLabels(one, selector))) {
    if ([...libvirt, ...nova].some((daemon) => daemon.selects(node))) continue;
    notes.problem(
      `Node ${node.metadata?.name ?? ""}`,
      "The node has a hypervisor's labels and none of the chart's pods; remove the labels, or never hand it over",
    );
  }
}

/** Each pair of DaemonSets that some node runs: the charts' defaults first, or else the most common. */
function variantsOf(cloud: Cloud, notes: Notes): Variant[] {
  const placed = cloud.nodes.flatMap((node) => {
    const name = node.metadata?.name ?? "";
    const [libvirt, nova] = [cloud.libvirt, cloud.nova].map((daemons) => {
      const [first, second] = daemons.filter((one) => one.selects(node));
      if (first && second)
        notes.problem(
          `Node ${name}`,
          `Both ${first.name} and ${second.name} select this node; change its labels so that only one does`,
        );
      return first;
    });
    if (libvirt && nova) return { libvirt, nova, name };
    if (libvirt ?? nova)
      notes.problem(
        `Node ${name}`,
        "The node runs only one of libvirt and nova; run both there with the chart, or never hand it over",
      );
    return [];
  });
  const variants = groups(placed, ({ libvirt, nova }) => `${libvirt.name} ${nova.name}`).map((same) => ({
    libvirt: same[0].libvirt,
    nova: same[0].nova,
    nodes: same.map(({ name }) => name),
  }));
  // A cloud that has no hypervisor yet still shows what its first would get.
  const [libvirt, nova] = [cloud.libvirt, cloud.nova].map((daemons) => daemons.find(isDefault) ?? daemons[0]);
  if (variants.length === 0 && libvirt && nova) variants.push({ libvirt, nova, nodes: [] });
  for (const daemon of [...cloud.libvirt, ...cloud.nova]) {
    const isUsed = variants.some((pair) => daemon === pair.libvirt || daemon === pair.nova);
    if (!isUsed)
      notes.tell(`DaemonSet ${daemon.name}`, differs("It runs on no hypervisor, so no pool has its settings"));
  }
  const overrides = ({ libvirt, nova }: Pair): number => [libvirt, nova].filter((one) => !isDefault(one)).length;
  return variants.sort((a, b) => overrides(a) - overrides(b) || b.nodes.length - a.nodes.length);
}

function suffixOf({ name }: Daemon): string {
  return name.replace(/^(libvirt-libvirt|nova-compute)-/, "").replace(/-[0-9a-f]{8}$/, "");
}

function isDefault(daemon: Daemon): boolean {
  return suffixOf(daemon) === "default";
}

function poolName({ libvirt, nova }: Pair, base: Pair): string {
  const own = [nova, libvirt].filter((daemon) => daemon !== base.nova && daemon !== base.libvirt).map(suffixOf);
  const name = [...new Set(own)].join("-").replaceAll(".", "-").slice(0, 36).replace(/-+$/, "");
  return name === "default" ? "chart-default" : name;
}

function poolOf(name: string, changes: Draft, notes: Notes): Draft {
  const {
    release,
    images,
    network,
    controlPlane,
    libvirt,
    nova,
    rollout,
    nodes = {},
    monitoring = {},
    ...others
  } = changes;
  const { tolerations, virtType, ...ofNodes } = nodes as Draft;
  for (const [path] of leavesOf({ ...others, nodes: ofNodes })) {
    notes.problem(
      `${formatPath(path)} in pool ${name}`,
      "The chart has another value on these nodes, but this setting is for the whole stack; make the values agree, or give those nodes their own stack",
    );
  }
  for (const [path, value] of leavesOf({ monitoring })) {
    const chart = typeof value === "number" || typeof value === "boolean" ? String(value) : "another value";
    notes.tell(
      `${formatPath(path)} in pool ${name}`,
      differs(`The chart has ${chart} on these nodes, but the stack file's holds for all`),
    );
  }
  const own = { tolerations: tolerations === null ? [] : tolerations, nodes: { virtType } };
  return compact({ release, images, ...own, network, controlPlane, libvirt, nova, rollout });
}

function releaseOf({ main }: Daemon, notes: Notes): Release {
  const [, tag = ""] = /:([^:/]+)$/.exec(main.image?.replace(/@.*/, "") ?? "") ?? [];
  const release = releases.find((known) => tag.includes(known));
  if (!release) notes.problem("release", `nova's image names none of ${releases.join(", ")}; set it, or upgrade first`);
  return release ?? releases[0];
}
