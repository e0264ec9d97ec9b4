import { checkNovaConf, novaOptions } from "../../components/nova-compute/catalogue";
import { isCredential, ownedMessage } from "../../components/nova-compute/overrides";
import { authPluginSection, type Entry } from "../../lib/settings/catalogue/entries";
import type { Release } from "../../lib/settings/releases";
import { type ChartOptions, type Options, readOslo } from "./conf-files";
import type { Draft } from "./draft";
import { carried, harmless, type Notes, problem, type Verdict } from "./notes";
import { isOfControlPlane, keptDefaults, overruledByLogConfig, standingVerdict } from "./nova-options";
import { refusalOfValue, verdicts } from "./refusals";

const asSecret = "set it with `pulumi config set --secret --path openstack-compute:nova.secretConf.SECTION.OPTION`";

/** A chart's nova.conf. Typed settings take their options from it, and the rest become overrides or notes. */
export class NovaConf {
  /** For the comparison with the stack's, which judges the options that the stack owns. */
  readonly chart: ChartOptions = { values: new Map(), owned: [] };
  private readonly options: Options<string[]>;

  constructor(
    texts: string[],
    private readonly release: Release,
    private readonly notes: Notes,
  ) {
    this.options = readOslo(texts);
    for (const line of this.options.unreadable) notes.tell(`nova.conf line ${line}`, verdicts.unreadable);
    for (const name of this.options.repeated) {
      if (this.entryOf(name)?.many !== "repeated")
        this.tell(name, harmless("It is repeated; like nova, adopt takes the last"));
    }
    for (const name of [...this.options.remaining.keys()]) this.modernise(name);
    for (const [name, values] of this.options.remaining) this.chart.values.set(name, literal(values.at(-1) ?? ""));
  }

  /** An option's value, whether or not it has been taken. */
  peek(name: string): string | undefined {
    const value = this.chart.values.get(name);
    return value === "" ? undefined : value;
  }

  isSet(name: string): boolean {
    return this.peek(name) !== undefined;
  }

  text(name: string): string | undefined {
    this.options.take(name);
    return this.peek(name);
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
    if (value && !/^(true|yes|on|1|false|no|off|0)$/i.test(value)) this.tell(name, verdicts.unreadable);
    return value === undefined ? novasDefault : /^(true|yes|on|1)$/i.test(value);
  }

  /** Takes each of these options that has this value. */
  drop(options: RegExp, value: string): void {
    for (const name of this.options.remaining.keys())
      if (options.test(name) && this.peek(name) === value) this.text(name);
  }

  tell(name: string, verdict: Verdict): void {
    this.notes.tell(novaSubject(name), verdict);
  }

  problem(name: string, reason: string): void {
    this.tell(name, problem(reason));
  }

  /** All that remains, for the setting `nova.conf`. */
  overrides(): Draft {
    for (const [name, value] of keptDefaults) {
      if (this.chart.values.has(name)) continue;
      this.options.remaining.set(name, [value]);
      this.tell(name, carried("The chart leaves it at nova's default, which is not the stack's"));
    }
    const conf = new Map<string, Draft>();
    for (const [name, values] of this.options.remaining) {
      const [section, option] = partsOf(name);
      const verdict =
        this.isSet("DEFAULT.log_config_append") && overruledByLogConfig.test(name)
          ? harmless("The chart's log_config_append overrules it")
          : standingVerdict(name, values.at(-1) ?? "");
      if (verdict) this.tell(name, verdict);
      else if (ownedMessage(section, option)) this.chart.owned.push(name);
      else {
        const override = this.overrideOf(name, values);
        if (override) conf.set(section, { ...conf.get(section), ...override });
      }
    }
    return Object.fromEntries(conf);
  }

  private overrideOf(name: string, all: string[]): Draft | undefined {
    const [section, option] = partsOf(name);
    const isRepeated = this.entryOf(name)?.many === "repeated";
    const values = isRepeated ? all : all.slice(-1);
    let refusal = this.refusal(name, values);
    if (!refusal) {
      const value = isRepeated ? values.map(literal) : literal(values.join());
      const { conf, problems } = checkNovaConf(this.release, { [section]: { [option]: value } });
      if (!problems[0]) return conf[section];
      refusal = problem(`It ${problems[0].message}`);
    }
    this.tell(name, refusal);
    return undefined;
  }

  private refusal(name: string, values: string[]): Verdict | undefined {
    const entry = this.entryOf(name);
    const isCredentialOption = entry?.secret ?? isCredential(...partsOf(name));
    if (values.join() === "" && (isCredentialOption || /^(integer|float)$/.test(entry?.type ?? ""))) {
      return harmless("It is empty, which nova takes for no value");
    }
    if (isCredentialOption) return problem(`It is a credential; ${asSecret}`);
    if (!entry || entry.type === "removed") {
      return harmless(`nova ${this.release} has no such option; if a plugin reads it, add it to nova.uncheckedConf`);
    }
    if (values.some((value) => /\$[{a-z_]/i.test(value.replace(escapedDollar, "")))) {
      return problem("It refers to another option with $; add it to nova.conf, with the value written out");
    }
    return values.map((value) => refusalOfValue(value, asSecret)).find(Boolean);
  }

  private entryOf(name: string): Entry | undefined {
    const [section, option] = partsOf(name);
    return novaOptions(this.release, section)?.get(option);
  }

  /** nova still reads many old names, which the stack refuses. */
  private modernise(name: string): void {
    const [section] = partsOf(name);
    const { section: pattern = "", replacement } = this.entryOf(name) ?? {};
    if (!replacement || pattern === authPluginSection || isOfControlPlane(name)) return;
    const home = replacement.section === pattern ? section : replacement.section;
    const current = `${home.replace("*", () => section.slice(pattern.length - 1))}.${replacement.name}`;
    const values = this.options.take(name) ?? [];
    if (!this.options.remaining.has(current)) this.options.remaining.set(current, values);
    this.problem(
      name,
      `It is an old name, which nova may have ignored; it was read as ${current}. Rename it in the chart`,
    );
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

export function novaSubject(name: string): string {
  const [section, option] = partsOf(name);
  return `nova.conf [${section}] ${option}`;
}
