// One cloud's settings, from the files and the variables in which OpenStack's own client looks.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { FAILSAFE_SCHEMA, Type } from "js-yaml";
import { readText, UnreadableInput } from "../input";
import { didYouMean } from "../suggest";
import { YamlFile } from "../yaml";

/** Flat, under the names of clouds.yaml, which are those of the variables too. */
export type Values = Record<string, string | undefined>;

type Entry = Record<string, unknown>;

/** The variables that fill in what a cloud's entry leaves out. None of them could make it another user or cloud. */
const besideCloud = [
  ...["password", "application_credential_secret", "token"],
  ...["region_name", "interface", "cacert", "cert", "key"],
];

/** Everything but null is read as text, so that a password of digits keeps them all. */
const schema = FAILSAFE_SCHEMA.extend({
  implicit: [
    new Type("tag:yaml.org,2002:null", {
      kind: "scalar",
      resolve: (text: string) => /^(~|null)$/i.test(text),
      construct: () => null,
    }),
  ],
});

export async function valuesIn(env: NodeJS.ProcessEnv): Promise<Values> {
  const own = Object.entries(env).filter(([name]) => name.startsWith("OS_"));
  const variables = flat([Object.fromEntries(own.map(([name, value]) => [name.slice(3).toLowerCase(), value]))]);
  if (!env.OS_CLOUD) return variables;

  const layers = await entriesOf(env.OS_CLOUD, env);
  const fallbacks = Object.fromEntries(besideCloud.map((key) => [key, variables[key]]));
  return flat([fallbacks, ...layers, ...regionAmong(layers, variables.region_name)]);
}

/** The cloud's profile, its entry in clouds.yaml, and that in secure.yaml. */
async function entriesOf(name: string, env: NodeJS.ProcessEnv): Promise<Entry[]> {
  const folders = foldersOf(env);
  const find = (base: string): string | undefined =>
    folders
      .flatMap((folder) => ["yaml", "yml", "json"].map((type) => join(folder, `${base}.${type}`)))
      .find(existsSync);
  const file = env.OS_CLIENT_CONFIG_FILE ?? find("clouds");
  if (!file) throw new UnreadableInput(`OS_CLOUD is set, but there is no clouds.yaml in ${folders.join(", ")}`);

  const sources = [await section(file, "clouds"), await section(env.OS_CLIENT_SECURE_FILE ?? find("secure"), "clouds")];
  if (!sources.some((clouds) => Object.hasOwn(clouds, name))) {
    const guess = didYouMean(name, sources.flatMap(Object.keys));
    throw new UnreadableInput(
      `${file}: has no cloud "${name}"; ${guess ? `did you mean "${guess}"?` : "correct OS_CLOUD"}`,
    );
  }
  const entries = sources.map((clouds) => asEntry(clouds[name]));
  const { profile } = flat(entries);
  if (!profile) return entries;
  return [asEntry((await section(find("clouds-public"), "public-clouds"))[profile]), ...entries];
}

function foldersOf({ HOME: home = homedir(), XDG_CONFIG_HOME: chosen }: NodeJS.ProcessEnv): string[] {
  const ofMacOs = (root: string): string[] =>
    process.platform === "darwin" ? [join(root, "Library/Application Support")] : [];
  const parents = [...(chosen ? [chosen] : []), ...ofMacOs(home), join(home, ".config"), ...ofMacOs("/")];
  return [".", ...[...parents, "/etc/xdg", "/etc"].map((parent) => join(parent, "openstack"))];
}

/** What the chosen one of `regions` adds. The first is the default. */
function regionAmong(layers: Entry[], wanted?: string): Entry[] {
  const listed = layers.map(({ regions }) => regions).findLast(Array.isArray) ?? [];
  const regions = listed.map((region: unknown) => (typeof region === "string" ? { name: region } : asEntry(region)));
  if (regions.length === 0) return [];
  const name = wanted ?? flat(layers).region_name ?? regions[0]?.name;
  const region = regions.find((one) => one.name === name);
  if (region) return [{ region_name: name }, asEntry(region.values)];
  const names = regions.map((one) => one.name).join(", ");
  throw new UnreadableInput(`the cloud has no region "${String(name)}"; set OS_REGION_NAME to one of ${names}`);
}

/** Later layers win. Keys get today's spelling. */
function flat(layers: Entry[]): Values {
  const current = (key: string): string =>
    key
      .replaceAll("-", "_")
      .replace(/^tenant_/, "project_")
      .replace(/endpoint_type$/, "interface");
  const isOld = ([key]: [string, unknown]): number => Number(current(key) !== key);
  const entries = layers.flatMap((layer) =>
    Object.entries({ ...layer, ...asEntry(layer.auth) }).sort((a, b) => isOld(b) - isOld(a)),
  );
  return Object.fromEntries(
    entries.flatMap(([key, value]) => (value && typeof value === "string" ? [[current(key), value]] : [])),
  );
}

async function section(file: string | undefined, key: string): Promise<Entry> {
  if (!file) return {};
  const [document] = new YamlFile(file, await readText(file), { schema }).documents;
  return asEntry(asEntry(document)[key]);
}

function asEntry(value: unknown): Entry {
  return typeof value === "object" ? { ...value } : {};
}
