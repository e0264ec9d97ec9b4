import { groups } from "../../lib/groups";
import { labels } from "../../lib/labels";
import { formatPath } from "../../lib/settings/problems";
import { type Release, releases } from "../../lib/settings/releases";
import type { Cloud } from "./cloud";
import type { Daemon } from "./daemon";
import { compact, difference, type Draft, leavesOf } from "./draft";
import { hypervisorSettings, type Pair } from "./hypervisor";
import type { Notes } from "./report";

interface Variant extends Pair {
  nodes: string[];
}

/** The settings of all hypervisors. The charts' overrides for hosts and labels become pools. */
export function fleetSettings(cloud: Cloud, notes: Notes): Draft {
  const [base, ...others] = variantsOf(cloud, notes);
  if (!base) return {};
  const release = releaseOf(base.nova, notes);
  const fleet = hypervisorSettings(cloud, base, release, notes);
  const pools = new Map<string, Draft>();
  for (const variant of others) {
    const plain = poolName(variant, base);
    const name = pools.has(plain) ? `${plain}-${pools.size}` : plain;
    if (variant.nova.main.image !== base.nova.main.image && releaseOf(variant.nova, notes) !== release) {
      notes.problem(
        `release in pool ${name}`,
        "Its nova is of another release, but a stack has one; finish the upgrade first",
      );
    }
    const pool = poolOf(name, difference(fleet, hypervisorSettings(cloud, variant, release, notes)), notes);
    if (Object.keys(pool).length === 0) continue;
    pools.set(name, pool);
    notes.commands.push(`kubectl label nodes ${variant.nodes.join(" ")} --overwrite ${labels.pool}=${name}`);
  }
  return { release, ...fleet, pools: Object.fromEntries(pools) };
}

/** Each pair of DaemonSets that some node runs: the charts' defaults first, or else the most common. */
function variantsOf(cloud: Cloud, notes: Notes): Variant[] {
  const placed = cloud.nodes.flatMap((node) => {
    const name = node.metadata?.name ?? "";
    const [libvirt, nova] = [cloud.libvirt, cloud.nova].map((daemons) => daemons.find((one) => one.selects(node)));
    if (libvirt && nova) return { libvirt, nova, name };
    if (libvirt ?? nova) notes.problem(`Node ${name}`, "It has only one of libvirt and nova, and would get both");
    return [];
  });
  const variants = groups(placed, ({ libvirt, nova }) => `${libvirt.name} ${nova.name}`).map((same) => ({
    libvirt: same[0].libvirt,
    nova: same[0].nova,
    nodes: same.map(({ name }) => name),
  }));
  for (const daemon of [...cloud.libvirt, ...cloud.nova]) {
    const isUsed = variants.some(({ libvirt, nova }) => daemon === libvirt || daemon === nova);
    if (!isUsed) notes.leaveOut(`DaemonSet ${daemon.name}`, "It runs on no hypervisor");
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
  const { libvirt, nova, images = {}, nodes = {}, ...others } = changes;
  const { exporter, ...ownImages } = images as Draft;
  const { tolerations, ...ofNodes } = nodes as Draft;
  const pool = { images: ownImages, tolerations, libvirt, nova };
  const fleetWide = { ...others, nodes: ofNodes, ...(exporter !== undefined && { images: { exporter } }) };
  for (const [path] of leavesOf(fleetWide)) {
    notes.problem(
      `${formatPath(path)} in pool ${name}`,
      "The chart's differs there, but a stack has one for all nodes",
    );
  }
  for (const [path, value] of leavesOf({ libvirt: libvirt ?? {}, nova: nova ?? {} })) {
    const reason = "The chart does not set it there, but a pool inherits it; give the pool its own value";
    // Local disks take no notice of the settings for Ceph.
    if (value === undefined && path[1] !== "disks") notes.problem(`${formatPath(path)} in pool ${name}`, reason);
  }
  return compact(pool);
}

function releaseOf({ main }: Daemon, notes: Notes): Release {
  const [, tag = ""] = /:([^:/]+)$/.exec(main.image?.replace(/@.*/, "") ?? "") ?? [];
  const release = releases.find((known) => tag.includes(known));
  if (!release) notes.problem("release", `nova's image names none of ${releases.join(", ")}; set it, or upgrade first`);
  return release ?? releases[0];
}
