import { keepalivedPassword } from "../../components/keepalived/format";
import { entryName } from "../../lib/settings/fields";
import { type Cloud, fileOf } from "./cloud";
import { Options, readKeepalived, type Statement } from "./conf-files";
import { type Daemon, ownerLabel, type Source } from "./daemon";
import type { Draft } from "./draft";
import { backendOf, daemonSettings } from "./pod";
import { reasons } from "./refusals";
import type { Notes } from "./report";

const path = "/etc/keepalived/keepalived.conf";
const unknown = "The stack has no such setting; see whether the addresses need it";

/** Of a keyword that is repeated, the last values count, and all of the blocks. */
function optionsOf(statements: Statement[]): Options<Statement> {
  const options = new Options<Statement>();
  for (const { keyword, values, block } of statements) {
    options.remaining.set(keyword, { keyword, values, block: [...(options.take(keyword)?.block ?? []), ...block] });
  }
  return options;
}

/** Whatever the routers must agree on stays as it is, or two of them would hold the addresses. */
export function keepalivedSettings(cloud: Cloud, daemon: Daemon, notes: Notes): Draft {
  const statements = readKeepalived(fileOf(cloud, daemon, path) ?? "");
  const named = (keyword: string): Statement[] => statements.filter((statement) => statement.keyword === keyword);
  const globals = optionsOf(named("global_defs").flatMap(({ block }) => block));
  const defaults = {
    link: globals.take("default_interface")?.values[0],
    version: globals.take("vrrp_version")?.values[0],
  };
  const others = statements.filter(({ keyword }) => keyword !== "global_defs" && keyword !== "vrrp_instance");
  for (const { keyword } of [...globals.remaining.values(), ...others]) {
    notes.problem(`keepalived.conf ${keyword}`, unknown);
  }

  const instances = named("vrrp_instance").map(({ values: [name = ""], block }, index): [string, Draft] => {
    const entry = entryName.safeParse(name).data ?? `instance-${index + 1}`;
    const options = optionsOf(block);
    const instance = instanceOf(entry, options, defaults, notes);
    const authentication = options.take("authentication");
    for (const keyword of options.remaining.keys()) notes.problem(`keepalived.conf ${entry} ${keyword}`, unknown);
    // Version 3 has no authentication, and keepalived passes over the block.
    if (!authentication || instance.version !== 2) return [entry, instance];
    const password = { secret: `keepalived-password-${index + 1}`, key: "password" };
    const source = daemon.sourceOf(path);
    if (source && hasPlainPassword(authentication)) {
      if (!cloud.hasSecret(password.secret)) notes.commands.push(copyPassword(cloud, source, index, password.secret));
    } else notes.problem(`keepalived.conf ${entry} authentication`, reasons.fixed);
    return [entry, { ...instance, password }];
  });
  if (instances.length === 0) notes.problem(`keepalived.conf of ${daemon.name}`, reasons.unreadable);
  return {
    nodeSelector: { ...daemon.pod.nodeSelector, [ownerLabel]: "stack" },
    tolerations: daemon.pod.tolerations,
    instances: Object.fromEntries(instances),
    waitForNetworkAgent: backendOf(daemon) !== undefined,
    ...daemonSettings(daemon, notes),
  };
}

function instanceOf(
  name: string,
  options: Options<Statement>,
  defaults: { link?: string; version?: string },
  notes: Notes,
): Draft {
  const value = (keyword: string): string | undefined => options.take(keyword)?.values[0];
  const addresses = (options.take("virtual_ipaddress")?.block ?? []).map(({ keyword: address, values }) => {
    if (values.length > 0) notes.problem(`keepalived.conf ${name}: the words after an address`, unknown);
    return address.includes("/") ? address : `${address}/${address.includes(":") ? 128 : 32}`;
  });
  const peers = [
    value("unicast_src_ip") ?? [],
    (options.take("unicast_peer")?.block ?? []).map(({ keyword }) => keyword),
  ];
  const version = Number(value("version") ?? defaults.version ?? 2);
  options.take("state");
  if (!options.take("nopreempt")) {
    notes.leaveOut(`keepalived.conf ${name}: preemption`, "A node of the stack takes no address from a healthy holder");
  }
  return {
    interface: value("interface") ?? defaults.link,
    routerId: Number(value("virtual_router_id")),
    addresses,
    peers: [...new Set(peers.flat())],
    priority: Number(value("priority") ?? 100),
    version: addresses[0]?.includes(":") ? 3 : version,
    advertSeconds: Number(value("advert_int") ?? 1),
  };
}

function hasPlainPassword({ block }: Statement): boolean {
  const options = optionsOf(block);
  const password = options.take("auth_pass")?.values[0]?.slice(0, 8);
  return options.take("auth_type")?.values[0] !== "AH" && keepalivedPassword.safeParse(password).success;
}

/** The password is inside a config file. This moves the 8 characters that VRRP uses from there to a Secret, unseen. */
function copyPassword({ namespace }: Cloud, source: Source, index: number, secret: string): string {
  const [object, decode] =
    "secret" in source ? [`secret/${source.secret}`, " | base64decode"] : [`configmap/${source.configMap}`, ""];
  const pick = `$1 == "vrrp_instance" { n++ } n == ${index + 1} && $1 == "auth_pass" { gsub(/["\\r]/, ""); printf "%.8s", $2 }`;
  return [
    `kubectl -n ${namespace} get ${object} -o go-template='{{index .data "${source.key}"${decode}}}'`,
    `awk '${pick}'`,
    `kubectl -n ${namespace} create secret generic ${secret} --from-file=password=/dev/stdin`,
  ].join(" | ");
}
