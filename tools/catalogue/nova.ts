import { join } from "node:path";
import { authPluginSection, type Entry } from "../../lib/settings/catalogue/entries";
import { releases } from "../../lib/settings/releases";
import { run } from "../toolchain/run";
import { bareNova, novaPython } from "./packages";

/** Every third version since 2017: they tell which names once existed, and what became of them. */
const pastVersions = ["15.1.5", "18.3.0", "21.2.4", "24.2.1", "27.5.1", "30.3.0"];

type Place = Pick<Entry, "section" | "name">;

const key = (section: string, name: string): string => `[${section}] ${name}`;

/** Renames that nova carried out in code, leaving no alias to find. */
const undeclaredRenames = new Map<string, Place>([
  [key("libvirt", "use_usb_tablet"), { section: "DEFAULT", name: "pointer_model" }],
  [key("placement", "os_interface"), { section: "placement", name: "valid_interfaces" }],
  [key("placement", "os_region_name"), { section: "placement", name: "region_name" }],
]);

/** An option as nova declares it, with the sections and names that it had before. */
type Declared = Entry & { aliases: [string, string][] };

/** The options of every release. Releases that agree on an option share one entry. */
export async function novaEntries(): Promise<Entry[]> {
  const history: Declared[] = [];
  for (const version of pastVersions) {
    history.push(...(await declared(await novaPython(releases[0]), await bareNova(version))));
  }
  const shared = new Map<string, Entry>();
  for (const release of releases) {
    const current = await declared(await novaPython(release));
    history.push(...current);
    for (const option of releaseEntries(current, history)) {
      const entry = { ...option, aliases: undefined };
      const facts = JSON.stringify(entry);
      shared.set(facts, { ...entry, releases: [...(shared.get(facts)?.releases ?? []), release] });
    }
  }
  return [...shared.values()].map((entry) =>
    entry.releases?.length === releases.length ? { ...entry, releases: undefined } : entry,
  );
}

async function declared(python: string, pastNova?: string): Promise<Declared[]> {
  const args = [join(__dirname, "nova_options.py"), ...(pastNova ? ["--own"] : [])];
  const lines = await run(python, args, { env: { ...process.env, PYTHONPATH: pastNova } });
  return lines
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line) as Declared);
}

/** A release's own options, and a "removed" entry for every other name in its history. */
function releaseEntries(current: Declared[], history: Declared[]): Entry[] {
  // An option can be declared twice, as by nova and by a library; the first declaration wins.
  const entries = new Map<string, Entry>();
  for (const option of current.toReversed()) {
    entries.set(key(option.section, option.name), option);
  }
  const successors = new Map(undeclaredRenames);
  for (const option of history) for (const alias of option.aliases) successors.set(key(...alias), option);

  const removed = new Map<string, Entry>();
  for (const [section, name] of history.flatMap((option) => [
    [option.section, option.name] as const,
    ...option.aliases,
  ])) {
    if (entries.has(key(section, name))) continue;
    const replacement = replacementOf(key(section, name), successors, entries);
    removed.set(key(section, name), { section, name, type: "removed", replacement });
  }
  const fromAuthPlugin = ({ section, name }: Entry): boolean =>
    section !== authPluginSection &&
    entries.has(key(section, "auth_section")) &&
    (entries.has(key(authPluginSection, name)) || removed.has(key(authPluginSection, name)));
  return [...entries.values(), ...removed.values()].filter((entry) => !fromAuthPlugin(entry));
}

/** Follows an option through its renames, to one that still exists. */
function replacementOf(old: string, successors: Map<string, Place>, current: Map<string, Entry>): Place | undefined {
  const visited = new Set([old]);
  for (const step of visited) {
    const next = successors.get(step);
    if (!next) break;
    if (current.has(key(next.section, next.name))) return { section: next.section, name: next.name };
    visited.add(key(next.section, next.name));
  }
  return undefined;
}
