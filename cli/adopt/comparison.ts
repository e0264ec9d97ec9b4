// Holds what the stack would really run against what the chart does, so that no default of ours changes it in silence.
import type { Plan } from "../../components/compute-stack/offline";
import { libvirtdConf, qemuConf } from "../../components/libvirt/conf";
import { libvirtDaemon } from "../../components/libvirt/daemon";
import { novaConf } from "../../components/nova-compute/conf";
import { novaDaemon } from "../../components/nova-compute/daemon";
import { daemonSetName } from "../../lib/daemon";
import { normalizePath } from "../../policies/model/paths";
import { cephConf } from "./ceph";
import { type ChartOptions, readLibvirt } from "./conf-files";
import { type Daemon, isWithin } from "./daemon";
import type { Hypervisor } from "./hypervisor";
import { libvirtDefaults } from "./libvirt";
import { differs, type Notes, problem, type Verdict } from "./notes";
import { novaSubject } from "./nova-conf";
import { novaDefaults } from "./nova-options";
import { verdicts } from "./refusals";

interface File {
  chart: ChartOptions;
  ours: Map<string, string>;
  defaults: Map<string, string>;
  subjectOf: (option: string) => string;
  /** The verdict on a path in an option, if the stack's container would not find there what the chart's does. */
  loss: (path: string) => Verdict | undefined;
}

export function compare({ libvirt, nova, options }: Hypervisor, plan: Plan, poolName: string, notes: Notes): void {
  const pool = plan.hypervisors?.find((one) => one.pool.name === poolName);
  if (!pool) return;
  const lossIn = (chart: Daemon, daemonSet: string, section: string): File["loss"] => {
    const { containers } =
      plan.daemonSets.find(({ metadata }) => metadata?.name === daemonSet)?.spec?.template.spec ?? {};
    const mounted = containers?.find(({ name }) => name === chart.main.name)?.volumeMounts ?? [];
    const written = Object.keys(pool.ceph).length > 0 ? [cephConf] : [];
    return (path) => lossOf(path, chart, [...mounted.map(({ mountPath }) => mountPath), ...written], section);
  };
  const ofNova = Object.entries(novaConf(pool)).flatMap(([section, values]) =>
    Object.entries(values).map(([option, value]): [string, string] => [`${section}.${option}`, String(value)]),
  );
  const files: File[] = [
    {
      chart: options.nova,
      ours: new Map(ofNova),
      defaults: novaDefaults,
      subjectOf: novaSubject,
      loss: lossIn(nova, daemonSetName(novaDaemon, poolName), "nova"),
    },
    ...(
      [
        ["libvirtd", libvirtdConf(pool)],
        ["qemu", qemuConf(pool)],
      ] as const
    ).map(([file, text]) => ({
      chart: options[file],
      ours: new Map([...readLibvirt(text).remaining].map(([option, value]) => [option, String(value)])),
      defaults: libvirtDefaults,
      subjectOf: (option: string) => `${file}.conf ${option}`,
      loss: lossIn(libvirt, daemonSetName(libvirtDaemon, poolName), "libvirt"),
    })),
  ];
  for (const file of files) compareFile(file, notes);
}

function compareFile({ chart, ours, defaults, subjectOf, loss }: File, notes: Notes): void {
  for (const option of chart.owned) {
    const value = ours.get(option);
    const reason =
      value === undefined ? "The stack leaves it at the daemon's default" : `The stack sets it to ${value}`;
    const isSame = isEqual(chart.values.get(option), value ?? defaults.get(option));
    notes.tell(subjectOf(option), isSame ? verdicts.same : differs(reason));
  }
  for (const [option, value] of ours) {
    if (!chart.values.has(option) && !isEqual(defaults.get(option), value)) {
      notes.tell(
        subjectOf(option),
        differs(`The chart leaves it at the daemon's default, and the stack sets ${value}`),
      );
    }
    // A URL's path is none, but a socket's is.
    const paths = isEqual(chart.values.get(option), value) ? value.match(/(?<=^|[\s,:="']|:\/\/)\/\w[\w./-]*/g) : [];
    const verdict = paths?.map((path) => loss(normalizePath(path))).find(Boolean);
    if (verdict) notes.tell(subjectOf(option), verdict);
  }
}

function isEqual(one: string | undefined, other: string | undefined): boolean {
  const plain = (value = "\n"): string => value.replace(/^(true|yes|on)$/i, "1").replace(/^(false|no|off)$/i, "0");
  return plain(one) === plain(other);
}

/** These are the container's own in both pods. */
const scratch = /^\/(tmp|var\/lock|etc\/pki\/(CA|libvirt))$/;

function lossOf(path: string, chart: Daemon, ours: string[], section: string): Verdict | undefined {
  const nearest = chart.mountAt(path);
  if (!nearest || scratch.test(nearest.path)) return undefined;
  if (ours.some((mount) => isWithin(path, mount) && isWithin(mount, nearest.path))) return undefined;
  if (nearest.hostPath === nearest.path && ours.some((mount) => isWithin(path, mount))) return undefined;
  const source = nearest.hostPath ? "as a hostPath, with its grant" : "from a ConfigMap or a Secret";
  return problem(`It names a path that only the chart's pod has; add that to ${section}.extraMounts ${source}`);
}
