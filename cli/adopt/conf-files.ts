// Readers for the kinds of file that the charts write. None of them takes more than linear time.
import type { LibvirtValue } from "../../components/libvirt/format";
import { UnreadableInput } from "../../lib/input";

const mostLines = 20_000;
const longestLine = 32_768;

/** The options of a file. Each is taken once, so those that remain are the ones that nothing has dealt with. */
export class Options<Value> {
  readonly remaining = new Map<string, Value>();
  /** The numbers of the lines that are no option. */
  readonly unreadable: number[] = [];
  /** The options that one file sets more than once. */
  readonly repeated = new Set<string>();

  take(name: string): Value | undefined {
    const value = this.remaining.get(name);
    this.remaining.delete(name);
    return value;
  }
}

/** One config file of the chart. */
export interface ChartOptions {
  values: Map<string, string>;
  /** Those that no stack file can set. */
  owned: string[];
}

function linesOf(text: string, name: string): string[] {
  const lines = text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  if (lines.length <= mostLines && lines.every(({ length }) => length <= longestLine)) return lines;
  throw new UnreadableInput(
    `The chart's ${name} has more than ${mostLines} lines, or one of more than ${longestLine} characters; shorten it.`,
  );
}

function unquoted(text: string): string {
  return text.replace(/^(["'])(.*)\1$/, "$2");
}

/** The end of a key that was wrapped onto a line of its own. It would read as an option, and be shown by that name. */
const base64Tail = /^(?=\w*[A-Z])[A-Za-z\d]{8,}==?\s*$/;

/** By "section.option", with every value of one that is repeated. `$` is left as it was written. */
export function readOslo(texts: string[]): Options<string[]> {
  const options = new Options<string[]>();
  // The limit is for all of the files together.
  linesOf(texts.join("\n"), "nova.conf");
  for (const text of texts) {
    const seen = new Set<string>();
    let section: string | undefined;
    let open: string[] | undefined;
    for (const [index, line] of linesOf(text, "nova.conf").entries()) {
      if (open && /^\s+\S/.test(line)) {
        open.push(`${open.pop() ?? ""}\n${line.trim()}`);
        continue;
      }
      open = undefined;
      const [, option, value = ""] = /^([\w-]+)\s*[=:]([^]*)$/.exec(line) ?? [];
      if (line.startsWith("[")) {
        const heading = /^\[([\w.-]+)\]\s*$/.exec(line)?.[1]?.toLowerCase();
        section = heading === "default" ? "DEFAULT" : heading;
        if (!heading) options.unreadable.push(index + 1);
      } else if (section && option && !base64Tail.test(line)) {
        const name = `${section}.${option}`;
        open = options.remaining.get(name) ?? [];
        open.push(unquoted(value.trim()));
        options.remaining.set(name, open);
        (seen.has(name) ? options.repeated : seen).add(name);
      } else if (!/^\s*([#;]|$)/.test(line)) options.unreadable.push(index + 1);
    }
  }
  return options;
}

/** libvirtd.conf or qemu.conf. Of an option that is repeated, libvirt takes the first value. */
export function readLibvirt(text: string): Options<LibvirtValue> {
  const options = new Options<LibvirtValue>();
  const statements: { line: number; words: string[] }[] = [];
  for (const [index, line] of linesOf(text, "libvirt configuration").entries()) {
    const words = line.match(/"[^"]*"|'[^']*'|#.*|[\w+-]+|\S/g)?.filter((word) => !word.startsWith("#")) ?? [];
    const last = statements.at(-1)?.words;
    if (last?.[2] === "[" && last.at(-1) !== "]") last.push(...words);
    else if (words.length > 0) statements.push({ line: index + 1, words });
  }
  for (const { line, words } of statements) {
    const [option = "", sign, ...rest] = words;
    const value = /^\w+$/.test(option) && sign === "=" ? libvirtValue(rest) : undefined;
    if (value === undefined) options.unreadable.push(line);
    else if (options.remaining.has(option)) options.repeated.add(option);
    else options.remaining.set(option, value);
  }
  return options;
}

function libvirtValue(words: string[]): LibvirtValue | undefined {
  const scalar = (word = ""): string | number | undefined =>
    /^[+-]?\d+$/.test(word) ? Number(word) : /^["']./.test(word) ? unquoted(word) : undefined;
  if (words[0] !== "[" || words.at(-1) !== "]") return words.length === 1 ? scalar(words[0]) : undefined;
  const items = words.slice(1, -1).flatMap((word) => (word === "," ? [] : [scalar(word)]));
  return items.every((item) => item !== undefined) ? items : undefined;
}

/** A line of keepalived.conf, with what stands between its braces. */
export interface Statement {
  line: number;
  keyword: string;
  values: string[];
  block: Statement[];
}

export function readKeepalived(text: string): Statement[] {
  const file: Statement[] = [];
  const open = [file];
  for (const [index, line] of linesOf(text, "keepalived.conf").entries()) {
    let statement: Statement | undefined;
    for (const word of line.match(/"[^"]*"|[#!].*|[{}]|[^\s{}]+/g) ?? []) {
      const block = open.at(-1) ?? file;
      if (/^[#!]/.test(word)) break;
      if (word === "{") open.push(block.at(-1)?.block ?? []);
      else if (word === "}") open.pop();
      else if (statement) statement.values.push(unquoted(word));
      else block.push((statement = { line: index + 1, keyword: word, values: [], block: [] }));
      if (word === "{" || word === "}") statement = undefined;
    }
  }
  return file;
}

/** The lines of a shell script that are no comment. */
export function readScript(text = ""): string[] {
  return linesOf(text, "start script").filter((line) => !/^\s*#/.test(line));
}

/** What a script first assigns to a variable, unless that is empty or the work of a command. */
export function variableIn(script: string[], name: string): string | undefined {
  const line = script.find((one) => one.trimStart().startsWith(`${name}=`));
  const value = unquoted(line?.trim().slice(name.length + 1) ?? "");
  return value === "" || value.startsWith("$") ? undefined : value;
}

/** What a script writes between `<< EOF` and `EOF`. */
export function hereDocumentIn(script: string[]): string | undefined {
  const start = script.findIndex((line) => /<< ?EOF$/.test(line));
  const end = script.indexOf("EOF", start);
  return start >= 0 && end >= 0 ? script.slice(start + 1, end).join("\n") : undefined;
}
