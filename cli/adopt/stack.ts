import { isDeepStrictEqual } from "node:util";
import type { Settings } from "../../components/compute-stack/schema";
import type { LiveCluster } from "../../lib/kube/schema";
import { defaultNamespace, defaultSelectors } from "../../policies/grants/built-in";
import type { Cloud } from "./cloud";
import { ownerLabel } from "./daemon";
import { compact, type Draft, settle } from "./draft";
import { keepalivedSettings } from "./keepalived";
import { backendOf } from "./pod";
import { fleetSettings } from "./pools";
import { Notes, type Report } from "./report";

export interface Adoption {
  settings: Draft;
  grants: Draft;
  report: Report;
}

/** The stack that takes a cloud's compute plane over, if it has one. */
export function adoption(cloud: Cloud, cluster: LiveCluster): Adoption | undefined {
  const notes = new Notes();
  const daemons = [...cloud.libvirt, ...cloud.nova, ...cloud.keepalived];
  const [keepalived, ...further] = cloud.keepalived;
  for (const { name } of further) notes.problem(`DaemonSet ${name}`, "A stack has one keepalived; use another for it");

  const { release, images, ...fleet } = fleetSettings(cloud, notes);
  if (!release && !keepalived) return undefined;
  const agent = keepalived && backendOf(keepalived);
  const settings = compact({
    cluster,
    namespace: cloud.namespace,
    release,
    images: {
      ...(images as Draft | undefined),
      keepalived: keepalived?.main.image,
      // The default would come from a registry that this cloud may not reach.
      keepalivedGate: agent && cloud.nova[0]?.main.image,
      pullSecrets: [...new Set(daemons.flatMap((daemon) => cloud.pullSecretsOf(daemon)))],
    },
    network: { backend: agent },
    ...fleet,
    keepalived: keepalived && keepalivedSettings(cloud, keepalived, notes),
  });
  const parsed = settle(settings, notes);
  const { problems, leftOut, commands } = notes;
  const daemonSets = daemons.filter((daemon) => !further.includes(daemon)).map(({ name }) => name);
  return { settings, grants: parsed ? grantsFor(parsed) : {}, report: { daemonSets, problems, leftOut, commands } };
}

/** What the policy pack must allow beyond its defaults. */
function grantsFor(settings: Settings): Draft {
  const anywhere = (uses: (pool: Pick<Settings, "libvirt" | "nova">) => boolean): true | undefined =>
    [settings, ...Object.values(settings.pools)].some(uses) || undefined;
  const approved = (nodes: keyof typeof defaultSelectors, selector: Record<string, string> | undefined): Draft => {
    const lasting = Object.fromEntries(Object.entries(selector ?? {}).filter(([key]) => key !== ownerLabel));
    return isDeepStrictEqual(lasting, defaultSelectors[nodes]) ? {} : { [nodes]: lasting };
  };
  return compact({
    "privileged-scope": {
      namespace: settings.namespace === defaultNamespace ? undefined : settings.namespace,
      builtIn: {
        vtpm: anywhere(({ nova }) => nova.vtpm),
        iscsi: anywhere(({ nova }) => nova.volumes.iscsi),
        multipath: anywhere(({ nova }) => nova.volumes.multipath),
        hostDevices: anywhere(({ libvirt }) => libvirt.hostDevices),
      },
    },
    "node-selector": {
      approved: {
        ...approved("hypervisors", settings.nodes.selector),
        ...approved("keepalived", settings.keepalived?.nodeSelector),
      },
    },
  });
}
