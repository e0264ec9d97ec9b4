// What a preview changes about one DaemonSet, read from the objects alone.
import { isDeepStrictEqual } from "node:util";
import type { V1ConfigMap, V1DaemonSet, V1PodSpec, V1Role } from "@kubernetes/client-node";
import { stringify } from "yaml";
import { daemons } from "../../components/compute-stack/offline";
import { daemonOf } from "../../lib/daemon";
import { labels } from "../../lib/labels";
import { extraPrefix } from "../../lib/workload/extras";
import { changedLines } from "./lines";
import type { Change } from "./preview";
import { privilegesOf } from "./privileges";

export interface Diff {
  file: string;
  lines: string[];
}

export interface DaemonChange {
  daemon: string;
  pool: string | null;
  reasons: string[];
  diffs: Diff[];
  privileges: { gained: string[]; lost: string[] };
  /** What running guests keep as it was. */
  laterGuests: string[];
}

export function find<T>(objects: Change[], kind: string, name: string | undefined): Change<T> | undefined {
  return objects.find((object) => object.kind === kind && object.name === name) as Change<T> | undefined;
}

/** The objects that a DaemonSet's entry in the report accounts for. The stack's own are mounted whole. */
export function partsOf({ before, after }: Change<V1DaemonSet>, objects: Change[]): Change[] {
  const volumes = [before, after].flatMap((daemonSet) => podOf(daemonSet)?.volumes ?? []);
  const parts = volumes
    .flatMap(({ projected }) => projected?.sources ?? [])
    .flatMap(({ configMap, secret }) => [
      configMap?.items ? undefined : find<object>(objects, "ConfigMap", configMap?.name),
      secret?.items ? undefined : find<object>(objects, "Secret", secret?.name),
    ])
    .filter((part) => part !== undefined);
  return [...new Set(parts)];
}

export function changeOf(daemonSet: Change<V1DaemonSet>, objects: Change[]): DaemonChange {
  const { name, before, after } = daemonSet;
  const own = (after ?? before)?.metadata?.labels ?? {};
  const daemon = own[labels.app] ?? "";
  const account = podOf(after ?? before)?.serviceAccountName ?? "";
  const namespace = (after ?? before)?.metadata?.namespace ?? "";
  const roles = [
    find<V1Role>(objects, "Role", account),
    find<V1Role>(objects, "ClusterRole", `${account}.${namespace}`),
  ];
  const had = privilegesOf(
    before,
    roles.map((role) => role?.before),
  );
  const has = privilegesOf(
    after,
    roles.map((role) => role?.after),
  );
  const common = {
    daemon,
    pool: own[labels.pool] ?? null,
    privileges: { gained: has.filter((one) => !had.includes(one)), lost: had.filter((one) => !has.includes(one)) },
  };
  if (!before || !after) return { ...common, reasons: [after ? "new" : "removed"], diffs: [], laterGuests: [] };

  const files = find<V1ConfigMap>(objects, "ConfigMap", name);
  const isSamePod = isDeepStrictEqual(podOf(before), podOf(after));
  const diffs = [
    ...fileDiffs(files?.before?.data, files?.after?.data),
    { file: "pod", lines: isSamePod ? [] : changedLines(podAsText(before), podAsText(after)) },
  ].filter(({ lines }) => lines.length > 0);
  const unshown = partsOf(daemonSet, objects).filter((part) => part !== files && part.action !== "keep");
  const reasons = [
    ...diffs.map(({ file }) => file),
    ...unshown.map((part) => (part.kind === "Secret" ? `Secret ${part.name}` : "scripts")),
  ];
  return { ...common, reasons, diffs, laterGuests: forLaterGuests(daemon, diffs, before, after) };
}

function podOf(daemonSet: V1DaemonSet | undefined): V1PodSpec | undefined {
  return daemonSet?.spec?.template.spec;
}

/** What the engine puts in place of a value that it does not know yet. */
const unknown = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

function fileDiffs(before: Record<string, unknown> = {}, after: Record<string, unknown> = {}): Diff[] {
  const asText = (file: string, content: unknown = ""): string => {
    if (typeof content !== "string") return "[secret]";
    if (content === unknown) return "[known after pulumi up]";
    return file.endsWith(".json") && content ? stringify(JSON.parse(content), { lineWidth: 0 }) : content;
  };
  const files = Object.keys({ ...before, ...after }).sort();
  return files.map((file) => ({ file, lines: changedLines(asText(file, before[file]), asText(file, after[file])) }));
}

/** As YAML, with containers, volumes and the like as maps by their names, so that a changed line shows whose it is. */
function podAsText(daemonSet: V1DaemonSet): string {
  const byName = (_key: unknown, value: unknown): unknown => {
    const items = Array.isArray(value) ? (value as { name?: string }[]) : [];
    if (!items[0]?.name) return value;
    return Object.fromEntries(items.map(({ name = "", ...rest }) => [name, rest]));
  };
  return stringify(podOf(daemonSet), byName, { lineWidth: 0, sortMapEntries: true, aliasDuplicateObjects: false });
}

function forLaterGuests(app: string, diffs: Diff[], before: V1DaemonSet, after: V1DaemonSet): string[] {
  const linesIn = (name: string): string[] => diffs.find(({ file }) => file === name)?.lines ?? [];
  const [oldImage, newImage] = [before, after].map((daemonSet) => podOf(daemonSet)?.containers[0]?.image);
  const mountsChanged = !isDeepStrictEqual(extraMountsOf(before), extraMountsOf(after));
  return daemonOf(daemons, app).keptByGuests?.({ imageChanged: oldImage !== newImage, mountsChanged, linesIn }) ?? [];
}

/** Those of the daemon's own container, each with its volume. */
function extraMountsOf(daemonSet: V1DaemonSet): object[] {
  const { containers = [], volumes = [] } = podOf(daemonSet) ?? {};
  return (containers[0]?.volumeMounts ?? [])
    .filter(({ name }) => name.startsWith(extraPrefix))
    .map((mount) => ({ ...mount, ...volumes.find(({ name }) => name === mount.name) }));
}
