import type { V1DaemonSet } from "@kubernetes/client-node";
import type { Checkup } from "../../lib/checkup";
import type { Daemon } from "../../lib/daemon";
import type { StackRecord } from "../../lib/hypervisors/deployed";
import { labels } from "../../lib/labels";
import type { RolloutPlan } from "../../lib/rollout/plan";
import { settingsOf } from "../../lib/rollout/schema";
import { type Late, unknown } from "../../lib/settings/late";
import { inOrder, type Manifest, printable } from "../../lib/workload/manifest";
import { withRollingUpdates } from "../../lib/workload/rolling-update";
import { cephManifests } from "../ceph-secrets/manifests";
import { issuersManifests } from "../issuers/manifests";
import { keepalivedCheckup } from "../keepalived/checkup";
import { keepalivedDaemon } from "../keepalived/daemon";
import { keepalivedManifests } from "../keepalived/manifests";
import { libvirtCheckup } from "../libvirt/checkup";
import { libvirtDaemon } from "../libvirt/daemon";
import { drainAgentDaemon } from "../libvirt/guard/daemon";
import { libvirtManifests } from "../libvirt/manifests";
import { libvirtExporterDaemon, vipExporterDaemon } from "../monitoring/daemon";
import { monitoringManifests } from "../monitoring/manifests";
import { novaCheckup } from "../nova-compute/checkup";
import { novaDaemon } from "../nova-compute/daemon";
import { novaComputeManifests } from "../nova-compute/manifests";
import { watchManifests } from "../watch/manifests";
import { type Advice, forStackFile } from "./advice";
import { refuseSecretsOnNodes } from "./guarded-secrets";
import { recordManifest, recordOf } from "./record";
import { forMonitoring, forWatch, namespaceManifest, type Resolved, resolve } from "./resolve";
import type { Settings } from "./schema";
import { warningsAbout } from "./warnings";

interface Part {
  daemons: Daemon[];
  /** The parts whose objects must be there first. */
  after?: string[];
  /** Nothing, if the stack goes without this part. */
  manifests: (stack: Resolved) => Manifest[] | undefined;
  /** What the doctor asks its daemon. */
  checkup?: (record: StackRecord) => Checkup;
}

/** What a stack is made of, in order. A key is the end of that component's name. */
const parts = {
  issuers: { daemons: [], manifests: ({ settings, hypervisors }) => hypervisors && issuersManifests(settings) },
  ceph: { daemons: [], manifests: ({ settings, hypervisors }) => hypervisors && cephManifests(settings) },
  libvirt: {
    daemons: [libvirtDaemon, drainAgentDaemon],
    after: ["issuers", "ceph"],
    manifests: ({ hypervisors }) => hypervisors && libvirtManifests(hypervisors),
    checkup: ({ replacedCeph }) => libvirtCheckup(replacedCeph),
  },
  nova: {
    daemons: [novaDaemon],
    after: ["issuers", "ceph"],
    manifests: ({ hypervisors }) => hypervisors && novaComputeManifests(hypervisors),
    checkup: ({ pools }) => novaCheckup(pools),
  },
  monitoring: {
    daemons: [libvirtExporterDaemon, vipExporterDaemon],
    manifests: (stack): Manifest[] => monitoringManifests(forMonitoring(stack, daemons)),
  },
  keepalived: {
    daemons: [keepalivedDaemon],
    manifests: ({ settings: { keepalived, ...site } }) => keepalived && keepalivedManifests({ ...site, keepalived }),
    checkup: ({ instances }) => keepalivedCheckup(instances),
  },
} satisfies Record<string, Part>;

export type PartName = keyof typeof parts | "watch";

/** What a component registers. */
export interface PlannedPart {
  name: PartName;
  after: string[];
  manifests: Manifest[];
}

export const daemons: Daemon[] = Object.values<Part>(parts)
  .flatMap((part) => part.daemons)
  .sort((a, b) => a.restartOrder - b.restartOrder);

/** A stack's settings, resolved once. The engine, the checks, the rollout and computectl all work from this. */
export interface Plan extends Resolved {
  /** If the stack makes it. */
  namespace?: Manifest;
  parts: PlannedPart[];
  /** What computectl reads back, and the ConfigMap that holds it. */
  record: StackRecord;
  recordManifest: Manifest;
  /** The parts that cannot start without the record, and so follow it. */
  readers: PlannedPart[];
  /** All of those objects in order, with placeholders for secrets and for what is not known yet. */
  manifests: Manifest[];
  daemonSets: V1DaemonSet[];
  rollout: RolloutPlan;
  /** What the settings allow, but is seldom meant. A preview and `render` show these. */
  warnings: string[];
  advice: Advice;
}

/** `generatedUuid` gives that of a Ceph entry, which only the engine can know. */
export function planOf(
  settings: Settings,
  generatedUuid: (entry: string) => Late = () => unknown,
  advice = forStackFile,
): Plan {
  const resolved = resolve(settings, generatedUuid);
  const namespace = settings.createNamespace ? namespaceManifest(settings.namespace) : undefined;
  const built = Object.entries<Part>(parts).flatMap(([name, { after = [], manifests: build }]) => {
    const manifests = build(resolved);
    if (!manifests) return [];
    const isRendered = "renderTo" in settings.cluster;
    return {
      name: name as PartName,
      after,
      manifests: isRendered ? withRollingUpdates(manifests, settingsOf(settings)) : manifests,
    };
  });
  const manifests = inOrder([namespace ?? [], ...built.map((part) => part.manifests)].flat()).map(printable);
  const daemonSets = manifests.filter(({ kind }) => kind === "DaemonSet") as unknown as V1DaemonSet[];
  refuseSecretsOnNodes(settings, daemonSets);
  const names = daemonSets.map(nameToRoll);
  const record = recordOf(resolved, names);
  const recorded = recordManifest(resolved, record);
  const watch = forWatch(resolved);
  const readers: PlannedPart[] = watch
    ? [{ name: "watch", after: [], manifests: watchManifests(watch, recorded) }]
    : [];
  const last = inOrder([recorded, ...readers.flatMap((part) => part.manifests)]).map(printable);
  return {
    ...resolved,
    namespace,
    parts: built,
    record,
    recordManifest: recorded,
    readers,
    manifests: [...manifests, ...last],
    daemonSets,
    rollout: {
      daemons,
      daemonSets: names,
      settingsFor: settingsOf(settings),
      zoneLabel: settings.nodes.zoneLabel,
    },
    warnings: warningsAbout(resolved, advice),
    advice,
  };
}

export function checkupsOf(record: StackRecord): Checkup[] {
  return Object.values<Part>(parts).flatMap(({ checkup }) => checkup?.(record) ?? []);
}

/** The objects that `pulumi up` would apply. */
export function render(settings: Settings): Manifest[] {
  return planOf(settings).manifests;
}

function nameToRoll({ metadata }: V1DaemonSet): string {
  const name = metadata?.name ?? "";
  if (daemons.some(({ app }) => app === metadata?.labels?.[labels.app])) return name;
  throw new Error(`The rollout knows nothing of ${name}: add its daemon to its part in plan.ts.`);
}
