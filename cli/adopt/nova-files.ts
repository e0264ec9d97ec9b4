// Which config files the chart's nova-compute reads, and in what order.
import { normalizePath } from "../../policies/model/paths";
import { type Cloud, fileOf, filesIn } from "./cloud";
import { readOslo, readScript } from "./conf-files";
import type { Daemon } from "./daemon";
import { noteGenerated, type Place } from "./generated";
import { harmless, type Notes } from "./notes";
import { verdicts } from "./refusals";

export const fqdnFile = "/tmp/pod-shared/nova-compute-fqdn.conf";

/** What the chart's init containers write for each node. An empty value stands for the node's own. */
const generated = new Map([
  [fqdnFile, ""],
  ["/tmp/pod-shared/nova-hypervisor.conf", "[DEFAULT]\nmy_ip ="],
  ["/tmp/pod-shared/nova-libvirt.conf", "[libvirt]\nlive_migration_inbound_addr ="],
  ["/tmp/pod-shared/nova-console.conf", ""],
]);

const addresses = /^(DEFAULT\.my_ip|libvirt\.\w*migration_inbound_addr|\w+\.(server_listen|\w*proxyclient_address))$/;
const fqdn = /^(\$\(|`)hostname (--fqdn|-f)[)`]$/;

/** Whether scripts write nothing but what the charts' do: the full name in its file, and the node's addresses. */
function isStock(path: string, texts: string[]): boolean {
  const { remaining, unreadable } = readOslo(texts);
  const isKnown = (name: string, value: string): boolean =>
    path === fqdnFile ? name === "DEFAULT.host" && fqdn.test(value) : addresses.test(name) && value.startsWith("$");
  return (
    unreadable.length === 0 &&
    (path !== fqdnFile || remaining.size > 0) &&
    [...remaining].every(([name, values]) => values.every((value) => isKnown(name, value)))
  );
}

function placeOf([, path]: Flag): Place {
  return generated.has(path) ? { path, understands: (texts) => isStock(path, texts) } : { path };
}

/** oslo.config reads these first, unless the command has the flag. */
const defaults = {
  "config-file": ["/etc/nova/nova.conf", "/etc/nova/nova-compute.conf"],
  "config-dir": ["/etc/nova/nova.conf.d", "/etc/nova/nova-compute.conf.d"],
};

type Flag = [name: string, path: string];

export interface NovaFiles {
  /** A later one wins. */
  texts: string[];
  /** Of the files and the directories. */
  paths: string[];
}

export function novaFiles(cloud: Cloud, nova: Daemon, notes: Notes): NovaFiles {
  const given = flagsOf(cloud, nova, notes);
  const implied = Object.entries(defaults)
    .filter(([name]) => !given.some(([other]) => other === name))
    .flatMap(([name, paths]) => paths.map((path): Flag => [name, path]));
  noteGenerated(cloud, nova, [...implied, ...given].map(placeOf), notes);
  const isThere = ([name, path]: Flag): boolean =>
    name === "config-dir" || path.endsWith("/nova.conf") || nova.hasMount(path);
  const flags = [...implied.filter(isThere), ...given];
  const files = flags.flatMap(([name, path]): [string, string | undefined][] =>
    name === "config-dir" ? filesIn(cloud, nova, path) : [[path, generated.get(path) ?? fileOf(cloud, nova, path)]],
  );
  const texts = files.flatMap(([path, text]) => {
    const isRead = path.endsWith(".conf") || flags.some(([, named]) => named === path);
    if (!isRead) notes.tell(`${path} of ${nova.name}`, harmless("nova reads only the files that end in .conf"));
    else if (text === undefined) notes.tell(`${path} of ${nova.name}`, verdicts.unreadable);
    return isRead ? (text ?? []) : [];
  });
  return { texts, paths: [...flags.map(([, path]) => path), ...files.map(([path]) => path)] };
}

function flagsOf(cloud: Cloud, nova: Daemon, notes: Notes): Flag[] {
  const path = "/tmp/nova-compute.sh";
  const text = fileOf(cloud, nova, path);
  if (text === undefined) notes.tell(`${path} of ${nova.name}`, verdicts.unreadable);
  const words = readScript(text).flatMap((line) => line.match(/[^\s\\="']+/g) ?? []);
  const command = words.slice(words.findLastIndex((word) => /(^|\/)nova-compute$/.test(word)) + 1);
  return command.flatMap((word, index): Flag[] => {
    const name = /^--([a-z][\w-]*)$/.exec(word)?.[1];
    if (!name) return [];
    if (Object.hasOwn(defaults, name)) return [[name, normalizePath(command[index + 1] ?? "")]];
    notes.problem(
      `nova-compute's flag --${name}`,
      "The stack passes nova no flag; set the option in nova.conf instead",
    );
    return [];
  });
}
