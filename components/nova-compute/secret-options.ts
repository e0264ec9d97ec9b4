import { type Credential, origin } from "../../lib/settings/credentials";
import { sortedEntries } from "../../lib/settings/text";
import { type ControlPlane, profileOf } from "./control-plane";
import type { OsloConf } from "./format";
import type { NovaSection } from "./schema";
import { copier, isCopied } from "./transport-copier";

type Option = [section: string, option: string];

/** A credential and the options that take it. Only the pod's start script puts the two together. */
export interface SecretOption {
  /** Names the setting in messages, and the file in the pod. */
  setting: string;
  source: Credential;
  /** Where the pod's messages say that it comes from, if that is more than `source`. */
  origin?: string;
  options: Option[];
}

export const authenticatingSections = ["placement", "neutron", "cinder", "service_user"];

const everywhere = (option: string): Option[] => authenticatingSections.map((section) => [section, option]);

const keystoneFields = [
  { field: "authUrl", variable: "OS_AUTH_URL", options: everywhere("auth_url") },
  { field: "username", variable: "OS_USERNAME", options: everywhere("username") },
  { field: "password", variable: "OS_PASSWORD", options: everywhere("password") },
  { field: "projectName", variable: "OS_PROJECT_NAME", options: everywhere("project_name") },
  { field: "userDomainName", variable: "OS_USER_DOMAIN_NAME", options: everywhere("user_domain_name") },
  { field: "projectDomainName", variable: "OS_PROJECT_DOMAIN_NAME", options: everywhere("project_domain_name") },
  {
    field: "regionName",
    variable: "OS_REGION_NAME",
    options: [
      ...["placement", "neutron", "glance"].map((section): Option => [section, "region_name"]),
      ["cinder", "os_region_name"] as Option,
      ["barbican", "barbican_region_name"] as Option,
    ],
  },
] as const;

export function secretOptions(
  controlPlane: ControlPlane,
  { conf, uncheckedConf, secretConf }: NovaSection,
): SecretOption[] {
  // What the pod writes comes last, and would win over an override of one service's region.
  const isFree = ([section, option]: Option): boolean =>
    (conf[section]?.[option] ?? uncheckedConf[section]?.[option]) === undefined;
  const { transportUrl, keystone } = profileOf(controlPlane);
  const queue: SecretOption[] = transportUrl
    ? [{ setting: "controlPlane.transportUrl", ...asPodsRead(transportUrl), options: [["DEFAULT", "transport_url"]] }]
    : [];
  const user = keystoneFields.flatMap(({ field, variable, options }) => {
    const source =
      keystone && "secret" in keystone ? { ...keystone, key: variable } : field === "password" && keystone?.password;
    return source ? [{ setting: `controlPlane.keystone.${field}`, source, options: options.filter(isFree) }] : [];
  });
  const overrides = sortedEntries(secretConf).flatMap(([section, options]) =>
    sortedEntries(options).map(([option, source]): SecretOption => ({
      setting: `nova.secretConf.${section}.${option}`,
      source,
      options: [[section, option]],
    })),
  );
  return [...queue, ...user, ...overrides];
}

function asPodsRead(source: Credential): Pick<SecretOption, "source" | "origin"> {
  if (!isCopied(source)) return { source };
  return {
    source: { secret: copier.name, key: source.key },
    origin: `${origin(source)}, as the Deployment ${copier.name} copies it`,
  };
}

/** All of a Keystone user but its password, when the stack spells the user out. */
export function plainKeystoneOptions({ keystone }: ControlPlane): OsloConf[] {
  if (!keystone || "secret" in keystone) return [];
  return keystoneFields.flatMap(({ field, options }) =>
    field === "password" ? [] : options.map(([section, option]) => ({ [section]: { [option]: keystone[field] } })),
  );
}
