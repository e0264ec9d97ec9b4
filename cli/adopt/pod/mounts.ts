import { createHash } from "node:crypto";
import type { V1Container } from "@kubernetes/client-node";
import { createCommand, printCommand } from "../cloud";
import { isWithin, type Mount, objectOf, type Placed, type Source } from "../daemon";
import type { Draft } from "../draft";
import { carried, differs, harmless, type Notes, problem, type Verdict } from "../notes";
import { verdicts } from "../refusals";
import type { Pod } from "./pod";
import { placeOfHelper } from "./fields";
import { stockVerdict } from "./stock-mounts";

/** The mounts that an operator has added, as entries of `extraMounts`. */
export function extraMounts(pod: Pod, helpers: V1Container[], notes: Notes): Draft {
  const { daemon } = pod;
  const { name } = daemon.main;
  const sshd = daemon.container("nova-compute-ssh");
  const ofSshd = new Set(sshd && daemon.mounts(sshd).map(({ path }) => path));
  const entries = new Map<string, Draft>();
  for (const mount of daemon.mounts()) {
    const verdict = verdictOn(mount, pod);
    notes.tell(`${name}'s mount ${mount.path}`, verdict);
    if (verdict.part !== "carried") continue;
    // The chart gives its SSH server all of them, but that needs only the places to which a resize copies files.
    const containers = mount.hostPath && ofSshd.has(mount.path) ? [name, "sshd"] : undefined;
    for (const entry of entriesFor(mount, pod, notes)) {
      entries.set(nameFor(entry.mountPath, entries), { ...entry, containers });
    }
  }

  const ofMain = new Set(daemon.mounts().map(({ path }) => path));
  for (const helper of helpers) {
    for (const mount of daemon.mounts(helper).filter(({ path }) => !ofMain.has(path))) {
      const isStock = stockVerdict(daemon, mount) !== undefined;
      const verdict = isStock ? verdicts.own : differs("No container of the stack's pod has it");
      notes.tell(`${placeOfHelper(daemon, helper, verdict)} mount ${mount.path}`, verdict);
    }
  }
  const mounted = new Set(daemon.containers.flatMap(({ volumeMounts = [] }) => volumeMounts.map((one) => one.name)));
  for (const volume of daemon.pod.volumes?.filter((one) => !mounted.has(one.name)) ?? []) {
    notes.tell(`${name}'s pod: volume ${volume.name}`, harmless("No container mounts it"));
  }
  return Object.fromEntries(entries);
}

function verdictOn(mount: Mount, { cloud, daemon, section, taken, needed, written }: Pod): Verdict {
  const { path, hostPath, given, volume, files } = mount;
  const unknown = Object.keys(given).find((key) => !/^(name|mountPath|subPath|readOnly|mountPropagation)$/.test(key));
  if (unknown) return problem(`It has ${unknown}, which extraMounts lacks; take that out of the chart first`);
  const isKnown = (files.length > 0 || volume?.emptyDir) && taken.includes(path);
  const stock = isKnown ? verdicts.own : needed.includes(path) ? undefined : stockVerdict(daemon, mount);
  if (stock) return stock;

  if (written.some((file) => isWithin(file, path))) {
    return problem(
      "The stack writes its own ceph.conf there; give yours as ceph.ENTRY.conf, and mount other files singly",
    );
  }
  if (hostPath && (given.mountPropagation ?? "None") !== "None") {
    return problem(
      `${section}.extraMounts has no mount propagation; add it there if the node mounts all of it before the pod starts`,
    );
  }
  if (volume?.emptyDir && !volume.emptyDir.medium?.startsWith("HugePages") && section !== "keepalived") {
    return isWithin(path, "/var/lib")
      ? problem("It hides what the stack's pod would see there; take it out of the chart first")
      : differs("The stack's container has no such scratch directory, and writes to its own file system");
  }
  const isPlain = volume?.projected?.sources?.every(({ secret, configMap }) => secret ?? configMap) ?? true;
  const isOnePlace = new Set(files.map((file) => file.path)).size === files.length;
  if (!hostPath && (files.length === 0 || !isPlain || !isOnePlace)) {
    return problem(
      `${section}.extraMounts takes one host path, ConfigMap or Secret; make it one of those, and add it there`,
    );
  }
  if ((volume?.secret ?? volume?.configMap)?.optional && files.some(({ source }) => !cloud.has(objectOf(source)))) {
    return harmless("It is optional, and its Secret or ConfigMap does not exist");
  }
  if (files.some(({ source }) => source.key === "" && goesWithDaemonSet(source, daemon.name))) {
    return problem(
      `Its ConfigMap or Secret is deleted with the chart's DaemonSet; copy it, and add the copy to ${section}.extraMounts`,
    );
  }
  return carried(`It is in ${section}.extraMounts${hostPath ? ", and the grants file allows its host path" : ""}`);
}

function entriesFor(
  { path, hostPath, given, files }: Mount,
  pod: Pod,
  notes: Notes,
): (Draft & { mountPath: string })[] {
  if (hostPath) return [{ mountPath: path, hostPath, readOnly: given.readOnly ?? false }];
  return files.map((file) => {
    const { key, ...object } = lasting(file, pod, notes);
    return { mountPath: file.path, ...object, key: key || undefined, executable: file.executable || undefined };
  });
}

/** The charts make a copy of their scripts and their config for each DaemonSet. */
function goesWithDaemonSet(source: Source, daemonSet: string): boolean {
  return (
    ["", "-bin", "-etc"].some((suffix) => objectOf(source).endsWith(`/${daemonSet}${suffix}`)) &&
    daemonSet !== "keepalived"
  );
}

/** A file's source, or a copy of it that outlasts the chart's DaemonSet. */
function lasting({ source }: Placed, { cloud, daemon }: Pod, notes: Notes): Source {
  if (!goesWithDaemonSet(source, daemon.name)) return source;
  const { key } = source;
  const name = `${daemon.name}-copy-${slug(key)}`;
  const copy = "secret" in source ? { secret: name, key } : { configMap: name, key };
  if (!cloud.has(objectOf(copy))) notes.commands.add(`${printCommand(cloud, source)} | ${createCommand(cloud, copy)}`);
  return copy;
}

function slug(text: string): string {
  return (text.toLowerCase().match(/[a-z\d]+/g) ?? []).join("-");
}

/** From the path, so that each pool calls one mount by one name. */
function nameFor(path: string, others: Map<string, Draft>): string {
  const plain = slug(path);
  if (plain !== "" && plain.length <= 40 && !others.has(plain)) return plain;
  return slug(`${plain.slice(-31)}-${createHash("sha256").update(path).digest("hex").slice(0, 8)}`);
}
