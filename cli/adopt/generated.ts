// Config files that a pod makes as it starts. What adopt cannot follow there could rename a host or move its disks.
import { posix } from "node:path";
import type { V1Container } from "@kubernetes/client-node";
import { normalizePath } from "../../policies/model/paths";
import type { Cloud } from "./cloud";
import { readScript } from "./conf-files";
import { type Daemon, isWithin, type Mount } from "./daemon";
import type { Notes } from "./notes";

export interface Place {
  /** Of a file or a folder in the daemon's container. */
  path: string;
  /** For a file that the charts' own scripts write: whether adopt accounts for all of these texts in it. */
  understands?: (texts: string[]) => boolean;
}

const fix =
  "set the same in the stack file, such as nodes.hostName for the host's name, or move it to the chart's values";

export function noteGenerated(cloud: Cloud, daemon: Daemon, places: Place[], notes: Notes): void {
  for (const place of places) {
    const cause = causeOf(cloud, daemon, place);
    if (cause)
      notes.problem(`${place.path} of ${daemon.name}`, `${cause}, and adopt cannot tell what it holds; ${fix}`);
  }
}

function causeOf(cloud: Cloud, daemon: Daemon, { path, understands }: Place): string | undefined {
  const nearest = daemon.mountAt(path);
  const below = daemon.mounts().filter((mount) => mount !== nearest && isWithin(mount.path, path));
  const mounts = [...(nearest ? [nearest] : []), ...below].filter((mount) => !isFromApi(mount));
  if (mounts.some(({ volume }) => !volume?.emptyDir)) {
    return "It comes from the node or from a volume";
  }
  const others = mounts.flatMap((mount) => daemon.writersOf(mount));
  const isWritable = !nearest || mounts.some(({ given }) => !given.readOnly);
  const scriptsOf = (container: V1Container): string[][] => scriptsIn(cloud, daemon, container);
  if (understands) {
    const scripts = [...others, ...(isWritable ? [daemon.main] : [])].flatMap(scriptsOf);
    const texts = scripts.flatMap((script) => textsWritten(script, path));
    const isUnderstood = texts.every((text) => text !== undefined) && understands(texts);
    return isUnderstood ? undefined : "A script writes it otherwise than the charts do";
  }
  if (others[0]) return `The container ${others[0].name} can write it`;
  const isNamed = isWritable && scriptsOf(daemon.main).some((script) => script.some((line) => leadsTo(line, path)));
  return isNamed ? "The start script can write it" : undefined;
}

/** Nothing in a pod can write these. */
function isFromApi({ volume }: Mount): boolean {
  return Boolean(volume?.secret ?? volume?.configMap ?? volume?.projected);
}

/** Without the flags that only have a file read. */
function scriptsIn(cloud: Cloud, daemon: Daemon, container: V1Container): string[][] {
  return daemon
    .mounts(container)
    .flatMap(({ files }) => files.filter(({ path }) => path.endsWith(".sh")))
    .map(({ source }) => readScript(cloud.dataOf(source).get(source.key)))
    .map((script) => script.map((line) => line.replace(/--(config-file|config-dir|conf)[= ]\s*\S+/g, "")));
}

/** Whether a line names the place, a path in it, or the daemon's folder above it. */
function leadsTo(line: string, place: string): boolean {
  return (line.match(/(?<![\w.-])\/[\w./-]+/g) ?? [])
    .map(normalizePath)
    .some((path) => isWithin(path, place) || (isWithin(place, path) && posix.dirname(path) !== "/"));
}

/** What each line that names the file, or a variable with its path, writes. Nothing, for a line that does more. */
function textsWritten(script: string[], path: string): (string | undefined)[] {
  const name = posix.basename(path);
  const variables = new Set<string>();
  const isNamedIn = (line: string): boolean =>
    (line.match(/\$\{?\w+|[\w.*-]+/g) ?? []).some(
      (word) => word === name || word === "*.conf" || variables.has(word.replace("{", "")),
    );
  const texts: (string | undefined)[] = [];
  for (let index = 0; index < script.length; index++) {
    const line = script[index]?.trim() ?? "";
    if (!isNamedIn(line) || /^(touch|chmod|chown) [^;&|>]*$/.test(line)) continue;
    const variable = /^(\w+)=[^\s;(`]+$/.exec(line)?.[1];
    const end = /^(?:cat|tee)\b[^|;&]*$/.test(line) && /<<-? ?["']?(\w+)/.exec(line)?.[1];
    if (variable) variables.add(`$${variable}`);
    else if (end) {
      const start = index + 1;
      do index += 1;
      while (index < script.length && script[index]?.trim() !== end);
      texts.push(script.slice(start, index).join("\n"));
    } else texts.push(printed(line, script[index - 1]));
  }
  return texts;
}

/** What `printf FORMAT [WORD] >FILE` or `echo TEXT >FILE` writes, with variables and commands as they stand. */
function printed(line: string, previous = ""): string | undefined {
  const [, , format, word = ""] =
    /^(?:printf|echo(?: -e)?) (["'])([^"']*)\1(?: "([^"]*)")? ?>>? ?\S+$/.exec(line) ?? [];
  return /[\\|]$/.test(previous) ? undefined : format?.replace("%s", () => word).replaceAll("\\n", "\n");
}
