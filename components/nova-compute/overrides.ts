import { type Credential, credential } from "../../lib/settings/credentials";
import { mapOf, type WithDefault } from "../../lib/settings/fields";
import { fitsInConfigMap, holdsCredential } from "../../lib/settings/overrides";
import { type Problem, report } from "../../lib/settings/problems";
import type { Release } from "../../lib/settings/releases";
import { filledLine } from "../../lib/settings/text";
import { checkNovaConf } from "./catalogue";
import { ownedByFeatures } from "./features";
import { type OsloConf, osloOption, osloSection, osloValue } from "./format";

const instead = (setting: string): string => `is set by the program; use ${setting} instead`;
const fixed = "keeps migrations encrypted and services authenticated, so it cannot be overridden; remove it";
const ofThePod = "is fixed by the way the pod runs nova; remove it";

/** Matched against "section.option" in lower case. */
const owned: [options: RegExp, message: string][] = [
  [/^default\.host$/, "would give every node the same name; use nodes.hostName instead"],
  [
    /^default\.my_ip$|^(vnc|spice|serial_console)\.(server_listen|(server_)?proxyclient_address)$/,
    instead("network.address"),
  ],
  [/^libvirt\.\w*migration_inbound_addr$/, instead("network.migration")],
  [/^default\.transport_url$/, instead("controlPlane.transportUrl")],
  [/^(vnc|spice|serial_console)\.(enabled|\w*base_url)$/, instead("the console settings of controlPlane")],
  [/^libvirt\.live_migration_with_native_tls$/, instead("security.migrationTls")],
  [/^libvirt\.virt_type$/, instead("nodes.virtType")],
  [
    /\.insecure$|^barbican\.verify_ssl$/,
    "would send credentials to a server that is not verified; use controlPlane.ca instead",
  ],
  [
    /^(placement|neutron|cinder|service_user)\.(auth_\w+|user_?name|password|(project|user)_(domain_)?name)$/,
    instead("controlPlane.keystone"),
  ],
  [/^libvirt\.live_migration_(scheme|uri|tunnelled)$|^service_user\.send_service_user_token$/, fixed],
  [/^default\.(state_path|instances_path|compute_driver|servicegroup_driver)$/, ofThePod],
  [/^libvirt\.connection_uri$|^workarounds\.disable_rootwrap$/, ofThePod],
  ...ownedByFeatures.map(({ options, setting }): [RegExp, string] => [options, instead(setting)]),
];

function ownedMessage(section: string, option: string): string | undefined {
  return owned.find(([options]) => options.test(`${section}.${option}`.toLowerCase()))?.[1];
}

function plainTextMessage(section: string, option: string): string | undefined {
  const message = "is a credential, which would be in a ConfigMap for all to read; move it to nova.secretConf";
  return ownedMessage(section, option) ?? (holdsCredential(option) ? message : undefined);
}

type Sections<Value> = Record<string, Record<string, Value>>;

function problemsIn(
  conf: Sections<unknown>,
  judge: (section: string, option: string) => string | undefined,
): Problem[] {
  return Object.entries(conf).flatMap(([section, options]) =>
    Object.keys(options).flatMap((option) => {
      const message = judge(section, option);
      return message ? [{ path: [section, option], message }] : [];
    }),
  );
}

/** Options of nova.conf by section. With a release they are checked against its catalogue. */
export function overrides(release?: Release): WithDefault<OsloConf> {
  return mapOf(osloSection, mapOf(osloOption, osloValue.optional(), 1000), 200)
    .check(fitsInConfigMap)
    .transform((conf, context) => {
      const checked = release ? checkNovaConf(release, conf) : { conf, problems: [] };
      // One message for each option, and ours knows the setting to use.
      const problems = [...checked.problems, ...problemsIn(conf, plainTextMessage)];
      report(context, [...new Map(problems.map((problem) => [problem.path.join(), problem])).values()]);
      return checked.conf;
    })
    .default({});
}

export const secretOverrides: WithDefault<Sections<Credential>> = mapOf(
  osloSection,
  mapOf(osloOption, credential(filledLine, "nova.secretConf")),
)
  .superRefine((conf, context) => {
    report(context, problemsIn(conf, ownedMessage));
  })
  .default({});

/** Overrides of an option that a typed setting writes too. Neither should win in silence. */
export function clashes(conf: Sections<unknown>, typed: OsloConf[]): Problem[] {
  return problemsIn(conf, (section, option) =>
    typed.some((options) => options[section]?.[option] !== undefined)
      ? "is also set by one of nova's typed settings; keep only one of the two"
      : undefined,
  );
}
