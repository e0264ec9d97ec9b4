import { checkNovaConf } from "../../components/nova-compute/catalogue";
import { novaOptions } from "../../components/nova-compute/catalogue";
import { isCredential, ownedMessage } from "../../components/nova-compute/overrides";
import { authPluginSection } from "../../lib/settings/catalogue/entries";
import type { Release } from "../../lib/settings/releases";
import { type Options, readOslo } from "./conf-files";
import type { Draft } from "./draft";
import { reasons, type Refusal, refusalOfValue } from "./refusals";
import type { Notes } from "./report";

const ofControlPlane = [
  /^(\w*database|conductor|scheduler|cors|wsgi|keystone_authtoken|oslo_middleware|ironic)\./,
  /^filter_scheduler\.(?!track_instance_changes$)/,
  /^DEFAULT\.(osapi_compute_|metadata_(listen|workers))/,
  /^(vnc|spice|serial_console)\.(\w+proxy_(host|port)|auth_schemes|vencrypt_\w+)$/,
  /^neutron\.(metadata_proxy_shared_secret|service_metadata_proxy)$/,
];

function isOfControlPlane(name: string): boolean {
  return ofControlPlane.some((options) => options.test(name));
}

const ofKeystoneUser =
  /^(placement|neutron|cinder|service_user)\.(auth_\w+|username|password|(project|user)_(domain_)?name|(os_)?region_name)$/;

/** They name files of the chart's pod, in place of which the stack's pod has its own. */
const ofThePod = /^DEFAULT\.log_config_append$|\.(lock_path|helper_command|policy_file)$/;

/** Options that the stack sets itself, with the only values under which guests would not notice. */
const required: [options: RegExp, value: RegExp][] = [
  [/^DEFAULT\.host$/, /^$/],
  [/^DEFAULT\.state_path$/, /^\/var\/lib\/nova\/?$/],
  [/^DEFAULT\.instances_path$/, /^(\/var\/lib\/nova|\$state_path)\/instances\/?$/],
  [/^DEFAULT\.compute_driver$/, /^libvirt\.LibvirtDriver$/],
  [/^DEFAULT\.servicegroup_driver$/, /^db$/],
  [/^libvirt\.images_type$/, /^(default|qcow2|rbd)$/],
  [/^libvirt\.live_migration_scheme$/, /^tls$/],
  [/^libvirt\.live_migration_uri$/, /^qemu\+tls:/],
  [/\.insecure$|^libvirt\.live_migration_tunnelled$/, /^false$/i],
  [/^barbican\.verify_ssl$/, /^true$/i],
];

/** A chart's nova.conf. Typed settings take their options from it, and the rest become overrides or notes. */
export class NovaConf {
  private readonly options: Options<string[]>;

  constructor(
    texts: string[],
    private readonly release: Release,
    private readonly notes: Notes,
  ) {
    this.options = readOslo(texts);
    for (const line of this.options.unreadable) notes.problem(`nova.conf line ${line}`, reasons.unreadable);
    for (const name of [...this.options.remaining.keys()]) this.modernise(name);
  }

  peek(name: string): string | undefined {
    const value = this.options.remaining.get(name)?.at(-1);
    return value ? literal(value) : undefined;
  }

  text(name: string): string | undefined {
    const value = this.peek(name);
    this.options.take(name);
    return value;
  }

  number(name: string): number | undefined {
    const value = this.text(name);
    return value === undefined ? undefined : Number(value);
  }

  list(name: string): string[] | undefined {
    return this.text(name)?.match(/[^,\s]+/g) ?? undefined;
  }

  isOn(name: string, novasDefault = false): boolean {
    const value = this.text(name);
    return value === undefined ? novasDefault : /^(true|yes|on|1)$/i.test(value);
  }

  /** Takes every option that has this value. */
  drop(value: string): void {
    for (const name of this.options.remaining.keys()) if (this.peek(name) === value) this.options.take(name);
  }

  /** All that remains, for the setting `nova.conf`. `privatePaths` are the mounts that only the chart's pod has. */
  overrides(privatePaths: string[]): Draft {
    const conf = new Map<string, Draft>();
    for (const [name, values] of this.options.remaining) {
      const [section, option] = partsOf(name);
      const isRepeated = novaOptions(this.release, section)?.get(option)?.many === "repeated";
      const value = isRepeated ? values.map(literal) : literal(values.at(-1) ?? "");
      const checked = checkNovaConf(this.release, { [section]: { [option]: value } });
      const [fault] = checked.problems;
      const refusal = this.refusal(name, values, privatePaths) ?? (fault && { problem: `It ${fault.message}` });
      if (refusal) this.notes.refuse(subjectOf(name), refusal);
      else conf.set(section, { ...conf.get(section), ...checked.conf[section] });
    }
    return Object.fromEntries(conf);
  }

  private refusal(name: string, values: string[], privatePaths: string[]): Refusal | undefined {
    const [section, option] = partsOf(name);
    const entry = novaOptions(this.release, section)?.get(option);
    const [, needed] = required.find(([options]) => options.test(name)) ?? [];
    if (isOfControlPlane(name)) return { harmless: "Only the control plane reads it" };
    if (ofKeystoneUser.test(name)) return { harmless: "The one user of controlPlane.keystone takes its place" };
    if (needed && !needed.test(values.at(-1) ?? "")) return { problem: reasons.fixed };
    if (entry?.secret ?? isCredential(section, option)) {
      return {
        problem:
          "It is a credential; set it with `pulumi config set --secret --path openstack-compute:nova.secretConf.SECTION.OPTION`",
      };
    }
    if (ofThePod.test(name)) return { harmless: reasons.own };
    if (!entry || entry.type === "removed") {
      return {
        harmless: `nova ${this.release} has no such option; if a plugin reads it, add it to nova.uncheckedConf`,
      };
    }
    if (ownedMessage(section, option)) return { harmless: reasons.own };
    if (values.some((value) => value.replace(escapedDollar, "").includes("$"))) {
      return { problem: "It refers to another option with $; set it, with the value written out" };
    }
    return refusalOfValue(values.join(" "), privatePaths);
  }

  /** nova still reads many old names, which the stack refuses. */
  private modernise(name: string): void {
    const [section, option] = partsOf(name);
    const { section: pattern = "", replacement } = novaOptions(this.release, section)?.get(option) ?? {};
    if (!replacement || pattern === authPluginSection || isOfControlPlane(name)) return;
    const home = replacement.section === pattern ? section : replacement.section;
    const current = `${home.replace("*", () => section.slice(pattern.length - 1))}.${replacement.name}`;
    const values = this.options.take(name) ?? [];
    if (!this.options.remaining.has(current)) this.options.remaining.set(current, values);
    this.notes.problem(subjectOf(name), `It is an old name, which nova may have ignored; it was read as ${current}`);
  }
}

const escapedDollar = /[$\\]\$/g;

export function literal(value: string): string {
  return value.replace(escapedDollar, "$$");
}

function partsOf(name: string): [section: string, option: string] {
  const dot = name.lastIndexOf(".");
  return [name.slice(0, dot), name.slice(dot + 1)];
}

function subjectOf(name: string): string {
  const [section, option] = partsOf(name);
  return `nova.conf [${section}] ${option}`;
}
