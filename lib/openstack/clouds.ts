// One cloud's settings, from the files and the variables in which OpenStack's own client looks.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { readText, UnreadableInput } from "../input";
import { didYouMean } from "../suggest";
import { asText, YamlFile } from "../yaml";

/** Flat, under the names of clouds.yaml, which are those of the variables too. */
export type Values = Record<string, string | undefined>;

type Entry = Record<string, unknown>;

/** The variables that fill in what a cloud's entry leaves out. None of them could make it another user or cloud. */
const fillingIn = ["password", "application_credential_secret", "token", "interface", "default_domain"];
/** The variables that stand for the client's flags, and so win over the entry. */
const overruling = ["interface", "cacert", "cert", "key"];
/** The keys that choose a region, an endpoint or a CA. */
const choosing =
  /(^|_)(region_name|interface|endpoint(_override)?|service_(type|name))$|^(auth_url|profile|cacert|cert|key|verify|insecure)$/;

export async function valuesIn(env: NodeJS.ProcessEnv): Promise<Values> {
  const own = Object.entries(env).filter(([name]) => name.startsWith("OS_"));
  const variables = flat([Object.fromEntries(own.map(([name, value]) => [name.slice(3).toLowerCase(), value]))]);
  if (!env.OS_CLOUD) return variables;

  const [profile = {}, ...entries] = await entriesOf(env.OS_CLOUD, env);
  const fallbacks = Object.fromEntries(fillingIn.map((key) => [key, variables[key]]));
  const flags = Object.fromEntries(overruling.map((key) => [key, env[`OS_${key.toUpperCase()}`]]));
  const regions = [regionsIn(entries), regionsIn([profile])].find(({ length }) => length > 0) ?? [];
  return flat([fallbacks, profile, ...entries, ...regionAmong(regions, variables.region_name), flags]);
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
  const { cloud: formerly, profile = formerly } = flat(entries);
  if (!profile) return [{}, ...entries];
  const profiles = await section(find("clouds-public"), "public-clouds");
  if (Object.hasOwn(profiles, profile)) return [asEntry(profiles[profile]), ...entries];
  throw new UnreadableInput(
    `${file}: the profile "${profile}" of the cloud "${name}" is in no clouds-public.yaml, and computectl has none built in; define it there, or replace it by its keys`,
  );
}

function foldersOf({ HOME: home = homedir(), XDG_CONFIG_HOME: chosen }: NodeJS.ProcessEnv): string[] {
  const ofMacOs = (root: string): string[] =>
    process.platform === "darwin" ? [join(root, "Library/Application Support")] : [];
  const parents = [...(chosen ? [chosen] : []), ...ofMacOs(home), join(home, ".config"), ...ofMacOs("/")];
  return [".", ...[...parents, "/etc/xdg", "/etc"].map((parent) => join(parent, "openstack"))];
}

/** Those of `regions`, or else of `region_name`, which may name several. */
function regionsIn(layers: Entry[]): Entry[] {
  const listed = layers.map(({ regions }) => regions).findLast(Boolean) ?? flat(layers).region_name?.split(",") ?? [];
  const regions = [listed]
    .flat()
    .map((one: unknown) => (typeof one === "string" ? { name: one.trim() } : asEntry(one)));
  const isValid = ({ name, ...rest }: Entry): boolean =>
    typeof name === "string" && Object.keys(rest).every((key) => key === "values");
  if (regions.every(isValid)) return regions;
  throw new UnreadableInput(
    "the cloud's regions are not valid; give each as a name, or as { name: NAME, values: { … } }",
  );
}

/** What the chosen region adds. The first is the default. */
function regionAmong(regions: Entry[], wanted?: string): Entry[] {
  if (regions.length === 0) return [{ region_name: wanted }];
  const region = regions.find(({ name }) => name === (wanted ?? name));
  if (region) return [asEntry(region.values), { region_name: region.name }];
  const names = regions.map((one) => one.name).join(", ");
  throw new UnreadableInput(`the cloud has no region "${wanted ?? ""}"; set OS_REGION_NAME to one of ${names}`);
}

/** Later layers win. Keys get today's spelling, and a list gets commas. */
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
    entries.flatMap(([key, value]) => {
      const isChoice = choosing.test(current(key));
      const parts = isChoice ? [value ?? []].flat() : [value];
      if (parts.every((part) => typeof part === "string")) return parts.join() ? [[current(key), parts.join()]] : [];
      if (isChoice) throw new UnreadableInput(`the cloud's ${key} is not text; put quotes around a value with braces`);
      return [];
    }),
  );
}

async function section(file: string | undefined, key: string): Promise<Entry> {
  if (!file) return {};
  const [document] = new YamlFile(file, await readText(file), { resolve: asText }).documents;
  return asEntry(asEntry(document)[key]);
}

function asEntry(value: unknown): Entry {
  return typeof value === "object" ? { ...value } : {};
}
