import { isSame } from "../../lib/settings/catalogue/values";
import { type Credential, credential } from "../../lib/settings/credentials";
import { mapOf, type WithDefault } from "../../lib/settings/fields";
import { fitsInConfigMap, holdsCredential } from "../../lib/settings/overrides";
import { type Problem, report, under } from "../../lib/settings/problems";
import { type Release, releases } from "../../lib/settings/releases";
import { filledLine } from "../../lib/settings/text";
import { checkNovaConf, novaOptions } from "./catalogue";
import { assumed, base } from "./defaults";
import { ownedByFeatures } from "./features";
import {
  type Option,
  optionsIn,
  type OsloConf,
  osloOption,
  osloSection,
  type OsloValue,
  osloValue,
  valuesIn,
} from "./format";

const instead = (setting: string): string => `is set by the program; use ${setting} instead`;
const fixed = "keeps migrations encrypted and services authenticated, so it cannot be overridden; remove it";
const ofThePod = "is fixed by the way the pod runs nova; remove it";

type Owned = [options: RegExp, message: string];

/** Options that have one value whatever the settings are, or none that a stack could state. */
const constant: Owned[] = [
  [/^default\.host$/, "would give every node the same name; use nodes.hostName instead"],
  [
    /^default\.my_ip$|^(vnc|spice|serial_console)\.(server_listen|(server_)?proxyclient_address)$/,
    instead("network.address"),
  ],
  [/^libvirt\.\w*migration_inbound_addr$/, instead("network.migration")],
  [/^default\.transport_url$/, instead("controlPlane.transportUrl")],
  [
    /\.insecure$|^barbican\.verify_ssl$/,
    "would send credentials to a server that is not verified; use controlPlane.ca instead",
  ],
  [/^(placement|neutron|cinder|service_user)\.password$/, instead("controlPlane.keystone")],
  [/^libvirt\.live_migration_(scheme|uri|tunnelled)$|^service_user\.send_service_user_token$/, fixed],
  [/^default\.(state_path|instances_path|compute_driver|servicegroup_driver)$/, ofThePod],
  [/^libvirt\.connection_uri$|^workarounds\.disable_rootwrap$/, ofThePod],
];

/** Options whose value follows from a setting, and so is known only with all of a pool's settings. */
const derived: Owned[] = [
  [/^(vnc|spice|serial_console)\.(enabled|\w*base_url)$/, instead("the console settings of controlPlane")],
  [/^libvirt\.live_migration_with_native_tls$/, instead("security.migrationTls")],
  [/^libvirt\.virt_type$/, instead("nodes.virtType")],
  [
    /^(placement|neutron|cinder|service_user)\.(auth_\w+|user_?name|(project|user)_(domain_)?name)$/,
    instead("controlPlane.keystone"),
  ],
  ...ownedByFeatures.map(({ options, setting }): Owned => [options, instead(setting)]),
];

/** Why an override may not change this option, if the program owns it. */
export function ownedMessage(section: string, option: string, among = [...constant, ...derived]): string | undefined {
  return among.find(([options]) => options.test(`${section}.${option}`.toLowerCase()))?.[1];
}

/** By its name, unless the catalogue knows it as a switch or a number, such as inject_password. */
export function isCredential(section: string, option: string): boolean {
  if (!holdsCredential(option)) return false;
  const types = releases.map((release) => novaOptions(release, section)?.get(option)?.type);
  return !types.some((type) => type === "boolean" || type === "integer");
}

const constantValues = valuesIn(assumed, base);

function plainTextMessage({ section, option, name, value }: Option<OsloValue>): string | undefined {
  const owned = ownedMessage(section, option, constant);
  if (owned) return isSame(value, option === "insecure" ? false : constantValues.get(name)) ? undefined : owned;
  const message = "is a credential, which would be in a ConfigMap for all to read; move it to nova.secretConf";
  return typeof value !== "boolean" && isCredential(section, option) ? message : undefined;
}

type Sections<Value> = Record<string, Record<string, Value>>;

function problemsIn<Value>(
  conf: Sections<Value | undefined>,
  judge: (option: Option<Value>) => string | undefined,
): Problem[] {
  return optionsIn(conf).flatMap((one) => {
    const message = judge(one);
    return message ? [{ path: [one.section, one.option], message }] : [];
  });
}

/** Options of nova.conf by section. With a release they are checked against its catalogue. */
export function overrides(release?: Release): WithDefault<OsloConf> {
  return mapOf(osloSection, mapOf(osloOption, osloValue.optional(), 1000), 200)
    .check(fitsInConfigMap)
    .transform((conf, context) => {
      const checked = release ? checkNovaConf(release, conf) : { conf, problems: [] };
      // One message for each option, and ours knows the setting to use.
      const problems = [
        ...checked.problems.map((problem) => {
          const [section = "", option = ""] = problem.path;
          return { ...problem, message: ownedMessage(section, option) ?? problem.message };
        }),
        ...problemsIn(conf, plainTextMessage),
      ];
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
    report(
      context,
      problemsIn(conf, ({ section, option }) => ownedMessage(section, option)),
    );
  })
  .default({});

interface Overrides {
  conf: OsloConf;
  uncheckedConf: OsloConf;
  secretConf: Sections<Credential>;
}

/**
 * Overrides that differ from what a setting says, where neither should win in silence. `own` is all that the program
 * writes, and `claims` is the part of it that no override may change though the program does not always own it.
 */
export function clashes(nova: Overrides, own: OsloConf[], claims: { setting: string; conf: OsloConf }[]): Problem[] {
  const ours = valuesIn(assumed, ...own, ...claims.map(({ conf }) => conf));
  const settings = new Map(claims.flatMap(({ setting, conf }) => optionsIn(conf).map(({ name }) => [name, setting])));
  const claimed = ({ section, option, name }: Option<unknown>): string | undefined => {
    const setting = settings.get(name);
    const both = setting && `contradicts ${setting}; remove it, and use that setting alone`;
    return ownedMessage(section, option, derived) ?? both;
  };
  const unlessSame = (one: Option<OsloValue>): string | undefined =>
    isSame(one.value, ours.get(one.name)) ? undefined : claimed(one);
  return [
    ...under(["conf"], problemsIn(nova.conf, unlessSame)),
    ...under(["uncheckedConf"], problemsIn(nova.uncheckedConf, unlessSame)),
    ...under(["secretConf"], problemsIn(nova.secretConf, claimed)),
  ];
}
