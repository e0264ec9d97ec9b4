import { isDeepStrictEqual } from "node:util";
import type { Plan } from "../../components/compute-stack/offline";
import { keepalivedDaemon } from "../../components/keepalived/daemon";
import { libvirtDaemon } from "../../components/libvirt/daemon";
import { novaDaemon } from "../../components/nova-compute/daemon";
import { daemonSetName } from "../../lib/daemon";
import type { DaemonSettings } from "../../lib/settings/daemon-settings";
import { defaultNamespace, defaultSelectors } from "../../policies/grants/built-in";
import { ownerLabel } from "./daemon";
import { compact, type Draft } from "./draft";

type Labels = Record<string, string>;

/** What the policy pack must allow beyond its defaults. It is no more than the chart's pods have. */
export function grantsFor({ settings, hypervisors: pools }: Plan): Draft {
  const { namespace, keepalived } = settings;
  const lasting = (selector: Labels = {}): Labels =>
    Object.fromEntries(Object.entries(selector).filter(([key]) => key !== ownerLabel));
  const selectors = { hypervisors: lasting(settings.nodes.selector), keepalived: lasting(keepalived?.nodeSelector) };
  const approved = (nodes: keyof typeof selectors): Labels | undefined =>
    isDeepStrictEqual(selectors[nodes], defaultSelectors[nodes]) ? undefined : selectors[nodes];
  const hostPaths = (daemonSet: string, { extraMounts }: DaemonSettings, nodeSelector: Labels): Draft[] =>
    Object.values(extraMounts).flatMap(({ hostPath, readOnly, containers }) => {
      const allow = [`hostPath:${hostPath}:${readOnly ? "ro" : "rw"}`];
      const reason = "The chart's pod had this mount.";
      return hostPath ? { namespace, workload: `DaemonSet/${daemonSet}`, containers, nodeSelector, allow, reason } : [];
    });
  const grants = [
    ...(pools ?? []).flatMap(({ pool, libvirt, nova }) => [
      ...hostPaths(daemonSetName(libvirtDaemon, pool.name), libvirt, selectors.hypervisors),
      ...hostPaths(daemonSetName(novaDaemon, pool.name), nova, selectors.hypervisors),
    ]),
    ...(keepalived ? hostPaths(keepalivedDaemon.name, keepalived, selectors.keepalived) : []),
  ];
  const switches = (pools ?? []).flatMap(({ libvirt: { hostDevices }, nova: { vtpm, volumes, disks } }) =>
    Object.entries({ vtpm, ...volumes, lvm: disks.type === "lvm", hostDevices }).filter(([, isOn]) => isOn),
  );
  return compact({
    "privileged-scope": {
      namespace: namespace === defaultNamespace ? undefined : namespace,
      builtIn: Object.fromEntries(switches),
      grants: grants.length > 0 ? grants : undefined,
    },
    "node-selector": { approved: { hypervisors: approved("hypervisors"), keepalived: approved("keepalived") } },
  });
}
