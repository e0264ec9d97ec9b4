// Credentials as OpenStack's own client reads them: the cloud that OS_CLOUD names, or else the OS_* variables.
import { homedir } from "node:os";
import { createSecureContext } from "node:tls";
import { proxyAsPython } from "../http/proxy";
import type { RouteSettings } from "../http/route";
import { certificatesAt, machineCertificates } from "../http/trust";
import { readText, UnreadableInput } from "../input";
import { type Values, valuesIn } from "./clouds";
import { type Dialect, services, type ServiceType } from "./services";

/** Which of a service's endpoints to use. Types and interfaces are in the order of preference. */
interface Choice {
  override?: string;
  types: string[];
  name?: string;
  interfaces: string[];
  region?: string;
}

export interface Credentials {
  url: string;
  /** The body of a request for a token. */
  auth: object;
  choices: Record<ServiceType, Choice>;
  route: RouteSettings;
}

/** The credentials' keys, with messages that call each as the user wrote it. */
class Keys {
  constructor(
    readonly values: Values,
    readonly env: NodeJS.ProcessEnv,
  ) {}

  nameOf(key: string): string {
    const { OS_CLOUD: cloud, [`OS_${key.toUpperCase()}`]: variable } = this.env;
    const isVariable = !cloud || (variable && variable === this.values[key]);
    return isVariable ? `OS_${key.toUpperCase()}` : `${key} of the cloud "${cloud}"`;
  }

  refusal(key: string, fault: string): Error {
    return new UnreadableInput(`${this.nameOf(key)} ${fault}`);
  }

  readonly need = (key: string): string => {
    if (this.values[key]) return this.values[key];
    throw this.refusal(key, "is not set; give an administrator's credentials, by OS_CLOUD or the OS_* variables");
  };

  /** With `{region_name}` and its like filled in. */
  expanded(key: string): string {
    return this.need(key).replace(/\{(\w+)\}/g, (_, name: string) => {
      const value = /password|secret|token/.test(name) ? undefined : this.values[name];
      if (value === undefined)
        throw this.refusal(key, `has {${name}}, which cannot be filled in; write its value there`);
      return value;
    });
  }

  address(key: string): string {
    const url = this.expanded(key);
    if (/^https?:\/\//.test(url) && URL.canParse(url)) return url;
    throw this.refusal(key, "is no URL; start it with https://");
  }

  path(key: string): string {
    return this.expanded(key).replace(/^~(?=\/)/, () => this.env.HOME ?? homedir());
  }
}

const [yes, no] = [/^(true|yes|on|1)$/i, /^(false|no|off|0)$/i];

export async function credentialsIn(env: NodeJS.ProcessEnv): Promise<Credentials> {
  const keys = new Keys(await valuesIn(env), env);
  const url = keys.address("auth_url");
  if (!/^(v3)?(password|token|applicationcredential)$/.test(keys.values.auth_type ?? "password")) {
    throw keys.refusal("auth_type", "is not supported; use a password, a token or an application credential");
  }
  const choices = Object.entries(services).map(([type, dialect]) => [type, choiceOf(type, dialect, keys)] as const);
  return {
    url,
    auth: authOf(keys),
    choices: Object.fromEntries(choices) as Credentials["choices"],
    route: { ...(await trustOf(keys)), ...(await ownCertificateOf(keys)), proxyFor: (to) => proxyAsPython(to, env) },
  };
}

/** A key for one service starts with any of its types, as in `volumev3_region_name`. */
function choiceOf(type: string, { aliases = [] }: Dialect, keys: Keys): Choice {
  const types = [type, ...aliases];
  const own = (...names: string[]): string | undefined =>
    names.flatMap((name) => types.map((one) => `${one.replaceAll("-", "_")}_${name}`)).find((key) => keys.values[key]);
  const valueOf = (key?: string): string | undefined => (key && keys.values[key] ? keys.expanded(key) : undefined);
  const [override, otherType] = [own("endpoint_override", "endpoint"), valueOf(own("service_type"))];
  return {
    override: override && keys.address(override),
    types: otherType ? [otherType, ...(types.includes(otherType) ? types : [])] : types,
    name: valueOf(own("service_name")),
    interfaces: (valueOf(own("interface") ?? "interface") ?? "public")
      .split(",")
      .map((one) => one.trim().replace(/URL$/, "")),
    region: valueOf(own("region_name") ?? "region_name"),
  };
}

/** The first of these that is set names all that is trusted, as for Python's requests. */
async function trustOf(keys: Keys): Promise<Pick<RouteSettings, "ca" | "isInsecure" | "trustAdvice">> {
  const { values, env } = keys;
  const { cacert, verify = "true", insecure = "false" } = values;
  if (no.test(verify) || yes.test(insecure)) return { isInsecure: true, trustAdvice: "" };
  const key = cacert ? "cacert" : yes.test(verify) ? undefined : "verify";
  const variable = ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"].find((name) => env[name]);
  const [setting, path] = key ? [keys.nameOf(key), keys.path(key)] : [variable, variable && env[variable]];
  const usual = keys.nameOf("cacert");
  if (!setting || !path) return { ca: await machineCertificates(env), trustAdvice: `name its CA's file in ${usual}` };

  const found = await certificatesAt(path).catch((error: unknown) => {
    throw new UnreadableInput(`${setting} names a file that cannot be read: ${(error as Error).message}`);
  });
  if (found.length === 0) throw new UnreadableInput(`${setting} names ${path}, which holds no certificate in PEM`);
  const trustAdvice = `its CA is not in ${path}, which ${setting} names; add it there, or name its file in ${usual}`;
  return { ca: found.join("\n"), trustAdvice };
}

async function ownCertificateOf(keys: Keys): Promise<Pick<RouteSettings, "cert" | "key">> {
  if (!keys.values.cert) return {};
  const pair = {
    cert: await readText(keys.path("cert")),
    key: await readText(keys.path(keys.values.key ? "key" : "cert")),
  };
  try {
    createSecureContext(pair);
    return pair;
  } catch {
    throw keys.refusal(
      "cert",
      `and its key are no pair in PEM; name the key, without a passphrase, in ${keys.nameOf("key")}`,
    );
  }
}

function authOf({ values, need }: Keys): object {
  const named = (kind: string, nameKey: string): object => {
    if (values[`${kind}_id`]) return { id: values[`${kind}_id`] };
    const own = ["id", "name"].map((part) => values[`${kind}_domain_${part}`]);
    const [id, name] = own.some(Boolean) ? own : [values.domain_id, values.domain_name];
    return { name: need(nameKey), domain: name && !id ? { name } : { id: id ?? values.default_domain ?? "default" } };
  };
  const by = (method: string, proof: object): object => ({ methods: [method], [method]: proof });

  const { application_credential_id: id, application_credential_name: name, auth_type: type = "" } = values;
  if (id ?? name ?? type.endsWith("applicationcredential")) {
    const which = !id && name ? { name, user: named("user", "username") } : { id: need("application_credential_id") };
    return { identity: by("application_credential", { ...which, secret: need("application_credential_secret") }) };
  }
  const hasToken = type ? type.endsWith("token") : values.token && !values.username && !values.user_id;
  return {
    identity: hasToken
      ? by("token", { id: need("token") })
      : by("password", { user: { ...named("user", "username"), password: need("password") } }),
    scope: { project: named("project", "project_name") },
  };
}
