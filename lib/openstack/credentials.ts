// Credentials as OpenStack's own client reads them: the cloud that OS_CLOUD names, or else the OS_* variables.
import { homedir } from "node:os";
import { proxyAsPython } from "../http/proxy";
import type { RouteSettings } from "../http/route";
import { readText, UnreadableInput } from "../input";
import { type Values, valuesIn } from "./clouds";
import { type Dialect, services, type ServiceType } from "./services";

/** Which of a service's endpoints to use. Types and interfaces are in the order of preference. */
interface Choice {
  override?: string;
  types: string[];
  name?: string;
  id?: string;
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

type Need = (key: string) => string;

export async function credentialsIn(env: NodeJS.ProcessEnv): Promise<Credentials> {
  const values = await valuesIn(env);
  const refusal = (key: string, fault: string): Error =>
    new UnreadableInput(
      `${env.OS_CLOUD ? `${key} of the cloud "${env.OS_CLOUD}"` : `OS_${key.toUpperCase()}`} ${fault}`,
    );
  const need: Need = (key) => {
    if (values[key]) return values[key];
    throw refusal(key, "is not set; give an administrator's credentials, by OS_CLOUD or the OS_* variables");
  };
  const address = (key: string): string => {
    const url = need(key).replace("{region_name}", values.region_name ?? "");
    if (/^https?:\/\//.test(url) && URL.canParse(url)) return url;
    throw refusal(key, "is no URL; start it with https://");
  };
  const pem = async (file?: string): Promise<string | undefined> =>
    file && readText(file.replace(/^~(?=\/)/, () => env.HOME ?? homedir()));

  const url = address("auth_url");
  if (!/^(v3)?(password|token|applicationcredential)$/.test(values.auth_type ?? "password")) {
    throw refusal("auth_type", "is not supported; use a password, a token or an application credential");
  }
  const choiceOf = ([type, { aliases = [] }]: [string, Dialect]): [string, Choice] => {
    const types = [type, ...aliases];
    const key = types.map((one) => `${one.replaceAll("-", "_")}_endpoint_override`).find((one) => values[one]);
    const interfaces = [(values.interface ?? "public").replace(/URL$/, "")];
    return [type, { override: key && address(key), types, interfaces, region: values.region_name }];
  };
  return {
    url,
    auth: authOf(values, need),
    choices: Object.fromEntries(Object.entries(services).map(choiceOf)) as Credentials["choices"],
    route: {
      ca: await pem(values.cacert),
      cert: await pem(values.cert),
      key: await pem(values.key ?? values.cert),
      isInsecure: /^(false|no)$/i.test(values.verify ?? "") || /^(true|yes|1)$/i.test(values.insecure ?? ""),
      trustAdvice: "name its CA in cacert or OS_CACERT",
      proxyFor: (server) => proxyAsPython(server, env),
    },
  };
}

function authOf(values: Values, need: Need): object {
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
