import { keepalivedPassword } from "../../components/keepalived/format";
import { groups } from "../../lib/groups";
import { entryName } from "../../lib/settings/fields";
import { type Cloud, createCommand, fileOf, printCommand } from "./cloud";
import { Options, readKeepalived, type Statement } from "./conf-files";
import { type Daemon, objectOf, ownerLabel, type Source } from "./daemon";
import type { Draft } from "./draft";
import { noteGenerated } from "./generated";
import { stockAgentOf } from "./network";
import { differs, harmless, type Notes, problem } from "./notes";
import { daemonSettings, tolerationsOf } from "./pod";
import { verdicts } from "./refusals";

const path = "/etc/keepalived/keepalived.conf";
const unknown = problem(
  "The stack has no such setting; remove it from the chart first, and check that everything still works",
);
const ofTheProcess = /^(router_id|script_user|enable_script_security|max_auto_priority)$/;

/** Of a keyword that is repeated, the last values count, and all of the blocks. */
function optionsOf(statements: Statement[]): Options<Statement> {
  const options = new Options<Statement>();
  for (const same of groups(statements, ({ keyword }) => keyword)) {
    options.remaining.set(same[0].keyword, { ...same[0], ...same.at(-1), block: same.flatMap(({ block }) => block) });
  }
  return options;
}

/** A word that does not look like a keyword may be a password that has gone astray. */
function nameOf({ keyword, line }: Statement): string {
  return /^[a-z]+(_[a-z\d]+)*$/.test(keyword) ? keyword : `line ${line}`;
}

/** Whatever the routers must agree on stays as it is, or two of them would hold the addresses. */
export function keepalivedSettings(cloud: Cloud, daemon: Daemon, notes: Notes): Draft {
  const statements = readKeepalived(fileOf(cloud, daemon, path) ?? "");
  noteGenerated(cloud, daemon, [{ path }], notes);
  const named = (keyword: string): Statement[] => statements.filter((statement) => statement.keyword === keyword);
  const globals = optionsOf(named("global_defs").flatMap(({ block }) => block));
  const defaults = {
    link: globals.take("default_interface")?.values[0],
    version: globals.take("vrrp_version")?.values[0],
  };
  const others = statements.filter(({ keyword }) => keyword !== "global_defs" && keyword !== "vrrp_instance");
  for (const statement of [...globals.remaining.values(), ...others]) {
    notes.tell(`keepalived.conf ${nameOf(statement)}`, ofTheProcess.test(statement.keyword) ? verdicts.own : unknown);
  }
  notes.tell(
    "keepalived.conf vrrp_garp_master_refresh",
    differs("With the stack, the MASTER sends gratuitous ARP for its addresses every 30 s"),
  );

  const instances = new Map<string, Draft>();
  for (const [index, { values, block }] of named("vrrp_instance").entries()) {
    const given = entryName.safeParse(values[0]).data;
    const entry = given && !instances.has(given) ? given : `instance-${index + 1}`;
    if (given && entry !== given)
      notes.problem(`keepalived.conf ${given}`, "Two instances have this name; rename one in the chart");
    const options = optionsOf(block);
    const instance = instanceOf(entry, options, defaults, notes);
    const authentication = options.take("authentication");
    for (const statement of options.remaining.values())
      notes.tell(`keepalived.conf ${entry} ${nameOf(statement)}`, unknown);
    const subject = `keepalived.conf ${entry} authentication`;
    if (authentication && instance.version === 2) {
      const password = { secret: `keepalived-password-${index + 1}`, key: "password" };
      const source = daemon.sourceOf(path);
      if (!source || !hasPlainPassword(authentication)) notes.tell(subject, verdicts.fixed);
      else if (!cloud.has(objectOf(password))) notes.commands.add(copyPassword(cloud, source, index, password));
      instance.password = password;
    } else if (authentication)
      notes.tell(subject, harmless("VRRP version 3 has no authentication, so keepalived ignores the block"));
    instances.set(entry, instance);
  }
  if (instances.size === 0) notes.tell(`keepalived.conf of ${daemon.name}`, verdicts.unreadable);
  return {
    nodeSelector: { ...daemon.pod.nodeSelector, [ownerLabel]: "stack" },
    tolerations: tolerationsOf([daemon], notes),
    instances: Object.fromEntries(instances),
    waitForNetworkAgent: stockAgentOf(daemon) !== undefined,
    ...daemonSettings({ cloud, daemon, section: "keepalived", taken: [], needed: [], written: [] }, notes),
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
    if (values.length > 0) notes.tell(`keepalived.conf ${name}: the words after an address`, unknown);
    return address.includes("/") ? address : `${address}/${address.includes(":") ? 128 : 32}`;
  });
  const others = options.take("unicast_peer")?.block ?? [];
  if (others.some(({ values }) => values.length > 0))
    notes.tell(`keepalived.conf ${name}: the words after a peer`, unknown);
  const peers = new Set([value("unicast_src_ip") ?? [], others.map(({ keyword }) => keyword)].flat());
  const version = Number(value("version") ?? defaults.version ?? 2);
  if (value("state") === "MASTER")
    notes.tell(`keepalived.conf ${name} state`, differs("Each node of the stack starts as BACKUP"));
  if (!options.take("nopreempt")) {
    notes.tell(
      `keepalived.conf ${name}: preemption`,
      differs("The stack sets nopreempt, so no node takes an address from a healthy MASTER"),
    );
  }
  return {
    interface: value("interface") ?? defaults.link,
    routerId: Number(value("virtual_router_id")),
    addresses,
    peers: peers.size > 0 ? [...peers] : undefined,
    priority: Number(value("priority") ?? 100),
    version: addresses[0]?.includes(":") ? 3 : version,
    advertSeconds: Number(value("advert_int") ?? 1),
  };
}

function hasPlainPassword({ block }: Statement): boolean {
  const options = optionsOf(block);
  const password = options.take("auth_pass")?.values[0]?.slice(0, 8);
  return (
    options.take("auth_type")?.values[0] !== "AH" &&
    options.remaining.size === 0 &&
    keepalivedPassword.safeParse(password).success
  );
}

/** The password is inside a config file. This moves the 8 characters that VRRP uses from there to a Secret, unseen. */
function copyPassword(cloud: Cloud, source: Source, index: number, password: Source): string {
  const pick = `$1 == "vrrp_instance" { n++ } n == ${index + 1} && $1 == "auth_pass" { gsub(/["\\r]/, ""); printf "%.8s", $2 }`;
  return [printCommand(cloud, source), `awk '${pick}'`, createCommand(cloud, password)].join(" | ");
}
