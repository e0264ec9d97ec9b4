// Credentials where OpenStack's own client finds them: the cloud that OS_CLOUD names, or else the OS_* variables.
import { existsSync } from "node:fs";
import type { RequestOptions } from "node:https";
import { homedir } from "node:os";
import { join } from "node:path";
import { LineCounter, parseDocument } from "yaml";
import { readText, UnreadableInput } from "../input";
import { didYouMean } from "../suggest";

export interface Credentials {
  url: string;
  /** The body of a request for a token. */
  auth: object;
  region?: string;
  visibility: string;
  tls: RequestOptions;
}

/** Flat, under the names of clouds.yaml, which are those of the variables too. */
type Values = Record<string, string | undefined>;
type Clouds = Record<string, (Values & { auth?: Values }) | undefined>;

export async function credentialsIn(env: NodeJS.ProcessEnv): Promise<Credentials> {
  const values = env.OS_CLOUD ? await cloud(env.OS_CLOUD, env) : variables(env);
  const nameOf = (key: string): string =>
    env.OS_CLOUD ? `${key} of the cloud "${env.OS_CLOUD}"` : `OS_${key.toUpperCase()}`;
  const need = (key: string): string => {
    if (values[key]) return values[key];
    const fix = "give --drain an administrator's password or application credential, by OS_CLOUD or the OS_* variables";
    throw new UnreadableInput(`${nameOf(key)} is not set; ${fix}`);
  };
  const url = need("auth_url");
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new UnreadableInput(`${nameOf("auth_url")} is no URL; write it as https://HOST/v3`);
  }
  const pem = (file?: string): Promise<string> | undefined => (file ? readText(file) : undefined);
  return {
    url,
    auth: authOf(values, need),
    region: values.region_name,
    visibility: (values.interface ?? values.endpoint_type ?? "public").replace(/URL$/, ""),
    tls: {
      ca: await pem(values.cacert),
      cert: await pem(values.cert),
      key: await pem(values.key ?? values.cert),
      rejectUnauthorized: !/^(false|no)$/i.test(values.verify ?? "") && !/^(true|yes|1)$/i.test(values.insecure ?? ""),
    },
  };
}

function authOf(values: Values, need: (key: string) => string): object {
  if (values.application_credential_id) {
    const application_credential = {
      id: values.application_credential_id,
      secret: need("application_credential_secret"),
    };
    return { identity: { methods: ["application_credential"], application_credential } };
  }
  const named = (kind: string, nameKey: string): object => {
    if (values[`${kind}_id`]) return { id: values[`${kind}_id`] };
    const [id, name] = ["id", "name"].map((part) => values[`${kind}_domain_${part}`] ?? values[`domain_${part}`]);
    return { name: need(nameKey), domain: name && !id ? { name } : { id: id ?? "default" } };
  };
  return {
    identity: {
      methods: ["password"],
      password: { user: { ...named("user", "username"), password: need("password") } },
    },
    scope: { project: named("project", "project_name") },
  };
}

function variables(env: NodeJS.ProcessEnv): Values {
  const own = Object.entries(env).filter(([name, value]) => name.startsWith("OS_") && value);
  return Object.fromEntries(own.map(([name, value]) => [name.slice("OS_".length).toLowerCase(), value]));
}

async function cloud(name: string, env: NodeJS.ProcessEnv): Promise<Values> {
  const folders = [".", join(env.XDG_CONFIG_HOME ?? join(homedir(), ".config"), "openstack"), "/etc/openstack"];
  const find = (base: string): string | undefined =>
    folders.flatMap((folder) => ["yaml", "yml"].map((type) => join(folder, `${base}.${type}`))).find(existsSync);
  const file = env.OS_CLIENT_CONFIG_FILE ?? find("clouds");
  if (!file) throw new UnreadableInput(`OS_CLOUD is set, but there is no clouds.yaml in ${folders.join(", ")}`);
  const secure = env.OS_CLIENT_SECURE_FILE ?? find("secure");

  const clouds = await cloudsIn(file);
  if (!Object.hasOwn(clouds, name)) {
    const guess = didYouMean(name, Object.keys(clouds));
    throw new UnreadableInput(
      `${file}: has no cloud "${name}"; ${guess ? `did you mean "${guess}"?` : "correct OS_CLOUD"}`,
    );
  }
  const layers = [clouds[name], secure ? (await cloudsIn(secure))[name] : undefined];
  const entries = layers.flatMap((layer) => Object.entries({ ...layer, ...layer?.auth }));
  return Object.fromEntries(entries.filter(([, value]) => value && typeof value === "string")) as Values;
}

async function cloudsIn(file: string): Promise<Clouds> {
  const lineCounter = new LineCounter();
  // Everything is read as text, so that a password of digits keeps them all. A warning would quote one.
  const document = parseDocument(await readText(file), {
    schema: "failsafe",
    merge: true,
    lineCounter,
    logLevel: "error",
  });
  try {
    if (document.errors.length === 0) return { ...(document.toJS() as { clouds?: Clouds } | null)?.clouds };
  } catch {
    // The parser's own message would quote the password that it took for an alias.
  }
  const line = document.errors[0] ? `:${lineCounter.linePos(document.errors[0].pos[0]).line}` : "";
  throw new UnreadableInput(`${file}${line}: is not valid YAML; a password with punctuation needs quotes`);
}
