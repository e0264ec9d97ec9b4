// Readers for the three kinds of config file that the charts write.
import type { LibvirtValue } from "../../components/libvirt/format";

/** The options of a file. Each is taken once, so those that remain are the ones that nothing has dealt with. */
export class Options<Value> {
  readonly remaining = new Map<string, Value>();
  /** The numbers of the lines that are no option. */
  readonly unreadable: number[] = [];

  take(name: string): Value | undefined {
    const value = this.remaining.get(name);
    this.remaining.delete(name);
    return value;
  }
}

function linesOf(text: string): string[] {
  return text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
}

function unquoted(text: string): string {
  return text.replace(/^(["'])(.*)\1$/, "$2");
}

/** By "section.option", with every value of one that is repeated. `$` is left as it was written. */
export function readOslo(texts: string[]): Options<string[]> {
  const options = new Options<string[]>();
  for (const text of texts) {
    let section: string | undefined;
    let open: string[] | undefined;
    for (const [index, line] of linesOf(text).entries()) {
      const [, heading] = /^\[([\w.-]+)\]\s*$/.exec(line) ?? [];
      const [, option, value = ""] = /^([\w.-]+)\s*[=:](.*)$/.exec(line) ?? [];
      if (open && /^\s+\S/.test(line)) {
        open.push(`${open.pop() ?? ""}\n${line.trim()}`);
        continue;
      }
      open = undefined;
      if (heading) section = /^default$/i.test(heading) ? "DEFAULT" : heading.toLowerCase();
      else if (section && option) {
        open = [...(options.remaining.get(`${section}.${option}`) ?? []), unquoted(value.trim())];
        options.remaining.set(`${section}.${option}`, open);
      } else if (!/^\s*([#;]|$)/.test(line)) options.unreadable.push(index + 1);
    }
  }
  return options;
}

const scalar = /"[^"]*"|'[^']*'|-?\d+/g;
const assignment = new RegExp(`^\\s*(\\w+)\\s*=\\s*(${scalar.source}|\\[(?:${scalar.source}|[\\s,])*\\])\\s*(#.*)?$`);

/** libvirtd.conf or qemu.conf. */
export function readLibvirt(text: string): Options<LibvirtValue> {
  const options = new Options<LibvirtValue>();
  const valueOf = (word: string): string | number => (/^["']/.test(word) ? unquoted(word) : Number(word));
  for (const [index, line] of linesOf(text).entries()) {
    const [, option, value = ""] = assignment.exec(line) ?? [];
    if (option)
      options.remaining.set(option, value.startsWith("[") ? (value.match(scalar) ?? []).map(valueOf) : valueOf(value));
    else if (!/^\s*(#|$)/.test(line)) options.unreadable.push(index + 1);
  }
  return options;
}

/** A line of keepalived.conf, with what stands between its braces. */
export interface Statement {
  keyword: string;
  values: string[];
  block: Statement[];
}

export function readKeepalived(text: string): Statement[] {
  const file: Statement[] = [];
  const open = [file];
  for (const line of linesOf(text)) {
    let statement: Statement | undefined;
    for (const word of line.match(/"[^"]*"|[#!].*|[{}]|[^\s{}]+/g) ?? []) {
      const block = open.at(-1) ?? file;
      if (/^[#!]/.test(word)) break;
      if (word === "{") open.push(block.at(-1)?.block ?? []);
      else if (word === "}") open.pop();
      else if (statement) statement.values.push(unquoted(word));
      else block.push((statement = { keyword: word, values: [], block: [] }));
      if (word === "{" || word === "}") statement = undefined;
    }
  }
  return file;
}
