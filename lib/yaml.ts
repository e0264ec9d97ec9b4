// The one reader of YAML and JSON that people write. It takes time and memory in proportion to the file, refuses
// what two tools would read differently, and never quotes the file, any line of which may be a credential.
import * as yaml from "js-yaml";
import { UnreadableInput } from "./input";

/** Aliases may make a file this many times larger, beyond a first mebibyte that is free. */
const maxGrowth = 20;
const maxValues = 5_000_000;
const maxCollections = 1_000_000;
/** Each new key costs far more than one that has been seen. */
const maxKeys = 250_000;
/** Of one map or list. A key counts, and so does its value. */
const maxChildren = 2 * maxKeys;
/** The parser joins a text from pieces, which end at these characters. Each piece takes some 50 bytes. */
const pieceEnd = /\r\n?|[\n\\]|''/g;
const maxPieces = 4_000_000;

/** js-yaml takes these as ordinary text. The parsers of kubectl and Pulumi do not, and would see other fields. */
const ambiguities: [RegExp, problem: string][] = [
  [/[\u0085\u2028\u2029]/, "tools differ on whether U+0085, U+2028 and U+2029 end a line. Remove or escape it."],
  [/(?<=\n)\uFEFF/, "has a byte order mark in the middle of the file, which tools read differently. Remove it."],
  [/^---[^ \t\r\n]/m, "tools differ on whether this line starts a document. Put --- on a line of its own."],
];

const merge = new yaml.Type("tag:yaml.org,2002:merge", { kind: "scalar", resolve: (text) => text === "<<" });
const binary = new yaml.Type("tag:yaml.org,2002:binary", {
  kind: "scalar",
  construct: (text: string | null) => Buffer.from(text ?? "", "base64").toString(),
});

export interface YamlOptions {
  /** What unquoted text means. By default, what it does in YAML 1.2. */
  schema?: yaml.Schema;
  /** Keeps a key such as 007 or 1.10 as it was written. */
  textKeys?: boolean;
  /** The most characters that the values may take, with their aliases written out. */
  maxSize?: number;
}

export class YamlFault extends UnreadableInput {
  constructor(
    file: string,
    readonly line: number,
    readonly problem: string,
  ) {
    super(`${file}:${line}: ${problem}`);
  }
}

/** The parser has these too, without declaring them. */
type State = yaml.State & { tag: string | null; anchor: string | null };
type Key = string | number;

interface Parsed {
  value: unknown;
  line: number;
  /** Its text, if it has no quotes. */
  source?: string;
}

interface Extent {
  size: number;
  values: number;
}

interface Collection extends Extent {
  line: number;
  lines: Partial<Record<Key, number>>;
  sources?: Map<Key, string>;
}

/** A node that is being read, and how much had been read before it. */
interface Open extends Extent {
  position: number;
  children: Parsed[];
}

/** The documents of a YAML or JSON file, and the line on which each of their fields stands. */
export class YamlFile {
  readonly documents: unknown[];
  private readonly collections = new Map<unknown, Collection>();
  private readonly keys = new Set<string>();
  private readonly open: Open[] = [];
  private readonly total: Extent = { size: 0, values: 0 };
  private readonly options: Required<YamlOptions>;

  constructor(
    readonly name: string,
    text: string,
    { schema = yaml.CORE_SCHEMA, textKeys = false, maxSize = 2 ** 20 + maxGrowth * text.length }: YamlOptions = {},
  ) {
    this.options = { schema: schema.extend({ implicit: [merge], explicit: [binary] }), textKeys, maxSize };
    for (const [pattern, problem] of ambiguities) {
      const position = text.search(pattern);
      if (position >= 0) throw this.fault(lineAt(text, position), problem);
    }
    if (hasMoreThan(maxPieces, pieceEnd, text))
      throw this.fault(1, "has over 4 million lines and escapes. Split the file.");
    this.documents = this.parse(text);
  }

  /** The line of the field at `path` below `root`, or of its nearest parent that exists. */
  lineOf(root: unknown, path: readonly Key[] = []): number {
    let line = this.collections.get(root)?.line ?? 1;
    let node = root;
    for (const key of path) {
      const collection = this.collections.get(node);
      if (!collection || !Object.hasOwn(collection.lines, key)) break;
      line = collection.lines[key] ?? line;
      node = (node as Record<Key, unknown>)[key];
    }
    return line;
  }

  /** How a field was written, if that was without quotes and like a number or a date. */
  plainSourceOf(parent: unknown, key: Key): string | undefined {
    return this.collections.get(parent)?.sources?.get(key);
  }

  fault(line: number, problem: string): YamlFault {
    return new YamlFault(this.name, line, problem);
  }

  private parse(text: string): unknown[] {
    const listener = (event: yaml.EventType, state: yaml.State): void => {
      const { size, values } = this.total;
      if (event === "open") this.open.push({ size, values, position: state.position, children: [] });
      else this.close(state as State);
    };
    // Merges count towards our own limits.
    const options = { schema: this.options.schema, listener, maxTotalMergeKeys: -1 };
    try {
      return yaml.loadAll(text, null, options);
    } catch (error) {
      if (!(error instanceof yaml.YAMLException)) throw error;
      const line = ((error.mark as yaml.Mark | undefined)?.line ?? 0) + 1;
      if (error.reason === "duplicated mapping key") throw this.fault(line, "repeats a key. Keep one of the two.");
      // An unquoted password that starts with * or ! would be quoted back as the name of an alias or a tag.
      throw this.fault(line, `not valid YAML: ${error.reason.replace(/( "| !|: ).*/s, "")}.`);
    }
  }

  private close(state: State): void {
    const open = this.open.pop();
    if (!open) throw new Error("The YAML parser closed a node that it had not opened.");
    const line = state.line + 1;
    if (state.tag === "!") throw this.fault(line, "tools differ on what a lone ! means. Remove it, or quote the text.");
    if (/[^\w-]/.test(state.anchor ?? "")) {
      throw this.fault(line, "an anchor may have only letters, digits, - and _. Quote text that starts with &.");
    }
    if (state.tag !== null && /^:[,\]}]/.test(state.input.slice(state.position, state.position + 2))) {
      throw this.fault(line, "tools differ on whether this colon is part of the text. Put a space after it.");
    }
    const value: unknown = state.result;
    const parsed =
      typeof value === "object" && value !== null ? this.collection(value, state, open) : this.scalar(state, open);
    this.checkLimits(line);
    this.open.at(-1)?.children.push(parsed);
  }

  private scalar(state: State, { position, children }: Open): Parsed {
    // The parser first tries most text as a map's key, and then reports it a second time.
    const [tried] = children;
    if (tried && Object.is(tried.value, state.result)) return tried;
    const value: unknown = state.result;
    const line = state.line + 1;
    this.count({ size: typeof value === "string" ? value.length + 1 : 1, values: 1 });
    if (typeof value === "string") return { value, line, source: state.tag === "?" ? value : undefined };
    if (!state.kind) return { value, line };
    const source = state.input.slice(position, state.position).trimEnd().split(/\s/).at(-1);
    if (this.options.textKeys && state.input[state.position] === ":") state.result = source;
    return { value: state.result, line, source };
  }

  private collection(value: object, state: State, open: Open): Parsed {
    const line = state.line + 1;
    const known = this.collections.get(value);
    if (state.kind) return { value, line: (known ?? this.record(value, open.children, line, open)).line };
    if (!known) throw this.fault(line, "an alias refers to a value that contains it.");
    if (open.children.length === 0) this.count(known);
    return { value, line };
  }

  private count({ size, values }: Extent): void {
    this.total.size += size;
    this.total.values += values;
  }

  private checkLimits(line: number): void {
    if (this.total.size > this.options.maxSize) {
      const limit = `${Math.floor(this.options.maxSize / 1024)} KiB`;
      throw this.fault(line, `with its aliases written out, the file is larger than ${limit}. Repeat less in it.`);
    }
    if (this.total.values > maxValues || this.collections.size > maxCollections) {
      throw this.fault(line, "has over 5 million values, or over a million maps and lists. Split the file.");
    }
    if (this.keys.size > maxKeys || (this.open.at(-1)?.children.length ?? 0) >= maxChildren) {
      throw this.fault(line, "has over 250,000 different keys, or a list of over 500,000 items. Split the file.");
    }
  }

  private record(value: object, children: Parsed[], lastLine: number, before: Extent): Collection {
    this.count({ size: 1, values: 1 });
    const collection: Collection = {
      line: children[0]?.line ?? lastLine,
      size: this.total.size - before.size,
      values: this.total.values - before.values,
      lines: Array.isArray(value) ? (new Array<number>(value.length) as Record<number, number>) : {},
    };
    if (Array.isArray(value)) this.recordItems(collection, value, children);
    else this.recordKeys(collection, value as Record<string, unknown>, children);
    this.collections.set(value, collection);
    return collection;
  }

  /** The parser reports nothing for a bare `-`, and only the key and the value for a map without braces: `[a: b]`. */
  private recordItems(collection: Collection, items: unknown[], children: Parsed[]): void {
    let next = 0;
    for (const [index, item] of items.entries()) {
      const child = children[next];
      if (!child) break;
      collection.lines[index] = child.line;
      if (Object.is(child.value, item)) {
        keepSource(collection, index, child);
        next += 1;
      } else if (typeof item === "object" && item !== null) {
        const hasValue = child.value === "<<" || Object.is(Object.values(item)[0], children[next + 1]?.value);
        const pair = children.slice(next, next + (hasValue ? 2 : 1));
        this.record(item, pair, child.line, this.total);
        next += pair.length;
      }
    }
  }

  /** Keys and values need not alternate, because a key can stand alone, as in `{ a, b: 1 }`. */
  private recordKeys(collection: Collection, map: Record<string, unknown>, children: Parsed[]): void {
    let key: string | undefined;
    for (const child of children) {
      if (key === "<<") this.recordMerge(collection, child);
      if (key === "<<" || (key !== undefined && Object.is(map[key], child.value))) {
        keepSource(collection, key, child);
        key = undefined;
      } else {
        key = this.keyOf(child, map);
        collection.lines[key] = child.line;
        this.keys.add(key);
      }
    }
  }

  private keyOf({ value, line, source }: Parsed, map: object): string {
    if (this.collections.has(value)) {
      throw this.fault(line, "has a map or a list in place of a key. Quote text that starts with { or [.");
    }
    if (value === "__proto__") throw this.fault(line, "__proto__ cannot be a key. Use another name.");
    if (source?.startsWith("?")) throw this.fault(line, "tools differ on a key that starts with ?. Quote it.");
    if (value === "<<" && Object.hasOwn(map, value)) {
      throw this.fault(line, "tools differ on whether this << merges. Write it without quotes, tag or alias.");
    }
    return String(value);
  }

  /** By the standard a merge never replaces a key that the map has. For kubectl it does. */
  private recordMerge({ lines }: Collection, merged: Parsed): void {
    const line = lines["<<"] ?? merged.line;
    const keys = [merged.value].flat().flatMap((source) => Object.keys(source ?? {}));
    if (keys.some((key) => Object.hasOwn(lines, key))) {
      throw this.fault(line, "<< merges a key that is set above it, and tools differ on which wins. Put one << first.");
    }
    for (const key of keys) lines[key] = line;
  }
}

function keepSource(collection: Collection, key: Key, { source }: Parsed): void {
  if (source && /^[-+.]?\d/.test(source)) (collection.sources ??= new Map()).set(key, source);
}

function hasMoreThan(most: number, pattern: RegExp, text: string): boolean {
  const search = new RegExp(pattern);
  let count = 0;
  while (count <= most && search.test(text)) count += 1;
  return count > most;
}

export function lineAt(text: string, position: number): number {
  let line = 1;
  for (let end = text.indexOf("\n"); end >= 0 && end < position; end = text.indexOf("\n", end + 1)) line += 1;
  return line;
}
