import type { Daemon } from "../daemon";
import type { Draft } from "../draft";
import { carried, differs, harmless, type Notes } from "../notes";
import { refusalOfValue, verdicts } from "../refusals";
import { exporterName, type Pod } from "./pod";

const chartLabels = /^(application|component|release_group|app\.kubernetes\.io\/(name|component|instance|part-of))$/;
const chartAnnotations = /^(configmap-\w+-hash|openstackhelm\.openstack\.org\/.*|kubectl\.kubernetes\.io\/.*)$/;
const apparmor = "container.apparmor.security.beta.kubernetes.io/";

/** Those that have Prometheus scrape the exporter, which must follow it to its own pod. */
export function scrapeAnnotations(daemon: Daemon): Record<string, string> {
  const all = Object.entries(daemon.daemonSet.spec?.template.metadata?.annotations ?? {});
  const isForScraping = ([key]: [string, string]): boolean => /^prometheus\.io\/(scrape|port)$/.test(key);
  return Object.fromEntries(daemon.container(exporterName) ? all.filter(isForScraping) : []);
}

/** The labels and annotations that an operator has given the pods. */
export function podMetadata({ daemon, section }: Pod, notes: Notes): Draft {
  const { name } = daemon.main;
  const { metadata, spec } = daemon.daemonSet;
  const ofDaemonSet = harmless("It is on the DaemonSet itself, where no pod sees it");
  for (const key of Object.keys(metadata?.labels ?? {})) notes.tell(`${name}'s DaemonSet: label ${key}`, ofDaemonSet);
  for (const key of Object.keys(metadata?.annotations ?? {})) {
    notes.tell(`${name}'s DaemonSet: annotation ${key}`, ofDaemonSet);
  }

  const { labels = {}, annotations = {} } = spec?.template.metadata ?? {};
  const podLabels = Object.entries(labels).filter(([key]) => {
    const verdict = chartLabels.test(key)
      ? differs("The stack's pods have labels of their own; update whatever selects the chart's, such as a PodMonitor")
      : carried(`It is in ${section}.podLabels`);
    notes.tell(`${name}'s pod: label ${key}`, verdict);
    return verdict.part === "carried";
  });
  const ofExporter = scrapeAnnotations(daemon);
  const podAnnotations = Object.entries(annotations).filter(([key, value]) => {
    if (Object.hasOwn(ofExporter, key)) {
      notes.tell(`${name}'s pod: annotation ${key}`, carried("It is in monitoring.exporter.podAnnotations"));
      return false;
    }
    const verdict = chartAnnotations.test(key)
      ? verdicts.own
      : key.startsWith(apparmor)
        ? differs("The stack's containers have no AppArmor profile of their own")
        : (refusalOfValue(value, `if it holds none, add it to ${section}.podAnnotations`) ??
          carried(`It is in ${section}.podAnnotations`));
    notes.tell(`${name}'s pod: annotation ${key}`, verdict);
    return verdict.part === "carried";
  });
  return { podLabels: Object.fromEntries(podLabels), podAnnotations: Object.fromEntries(podAnnotations) };
}
