// The one reader of YAML and JSON that people write. It takes time and memory in proportion to the file, and never
// quotes the file, any line of which may be a credential.
import { isAlias, isMap, isScalar, LineCounter, type ParsedNode, type Scalar, type YAMLMap, type YAMLSeq } from "yaml";
import { UnreadableInput } from "../input";
import { pitfalls } from "./pitfalls";
import { asInYaml, type Resolver, standardTag, tagged } from "./scalars";
import { parse, type Token } from "./syntax";

export { noBreakSpace } from "./pitfalls";
export { asInYaml, asText, type Resolver } from "./scalars";

/** Aliases may make a file this many times larger, beyond a first mebibyte that is free. */
const maxGrowth = 20;
const maxValues = 5_000_000;
const maxCollections = 1_000_000;
/** Each new key costs far more than one that has been seen. */
const maxKeys = 250_000;
/** The parser joins a text from pieces, which end at these characters. Each piece takes some 50 bytes. */
const pieceEnd = /[\n\\]|''/g;
const maxPieces = 4_000_000;

const unprintable = /[\u007F-\u009F\uFFFE\uFFFF]/;
const unknownTag = "not valid YAML: unknown tag, or one that does not suit its value. Quote text that starts with !.";

/** A reader's own refusals. Each function returns the problem with what it is shown, if there is one. */
export interface Visitor {
  token?: (token: Token) => string | undefined;
  /** `isPlain` says that it has no quotes or tag, and is no alias. */
  key?: (key: string, isPlain: boolean) => string | undefined;
}

export interface YamlOptions {
  visitor?: Visitor;
  /** What unquoted text means. By default, what it does in YAML 1.2. */
  resolve?: Resolver;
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

type Key = string | number;

/** What a value takes with its aliases written out. */
interface Extent {
  size: number;
  values: number;
}

interface Collection extends Extent {
  offset: number;
  offsets: Partial<Record<Key, number>>;
  sources?: Map<Key, string>;
}

/** The documents of a YAML or JSON file, and the line on which each of their fields stands. */
export class YamlFile {
  readonly documents: unknown[] = [];
  private readonly lines = new LineCounter();
  private readonly collections = new Map<unknown, Collection>();
  /** The maps and lists that were read before their document, by their offset. */
  private readonly parts = new Map<number, unknown>();
  /** One that is still being read has no value. */
  private readonly anchors = new Map<string, { value?: unknown }>();
  private readonly keys = new Set<string>();
  private readonly total: Extent = { size: 0, values: 0 };
  private readonly options: Required<YamlOptions>;

  constructor(
    readonly name: string,
    given: string,
    {
      visitor = {},
      resolve = asInYaml,
      textKeys = false,
      maxSize = 2 ** 20 + maxGrowth * given.length,
    }: YamlOptions = {},
  ) {
    this.options = { visitor, resolve, textKeys, maxSize };
    // The library does not take a lone carriage return for a line break, as kubectl and Pulumi do.
    const text = given.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
    for (const [pattern, problem] of pitfalls) {
      const position = text.search(pattern);
      if (position >= 0) throw this.fault(lineAt(text, position), problem);
    }
    if (hasMoreThan(maxPieces, pieceEnd, text))
      throw this.fault(1, "has over 4 million lines and escapes. Split the file.");
    this.lines.addNewLine(0);
    parse(text, {
      problemWith: visitor.token,
      onLine: this.lines.addNewLine,
      onPart: (node) => this.parts.set(node.range[0], this.read(node)),
      onDocument: (node) => {
        this.documents.push(this.read(node));
        this.anchors.clear();
      },
      faultAt: (offset, problem) => this.faultAt(offset, problem),
    });
  }

  /** The line of the field at `path` below `root`, or of its nearest parent that exists. */
  lineOf(root: unknown, path: readonly Key[] = []): number {
    let offset = this.collections.get(root)?.offset ?? 0;
    let node = root;
    for (const key of path) {
      const collection = this.collections.get(node);
      if (!collection || !Object.hasOwn(collection.offsets, key)) break;
      offset = collection.offsets[key] ?? offset;
      node = (node as Record<Key, unknown>)[key];
    }
    return this.lines.linePos(offset).line;
  }

  /** How a field was written, if that was without quotes and like a number or a date. */
  plainSourceOf(parent: unknown, key: Key): string | undefined {
    return this.collections.get(parent)?.sources?.get(key);
  }

  fault(line: number, problem: string): YamlFault {
    return new YamlFault(this.name, line, problem);
  }

  private faultAt(offset: number, problem: string): YamlFault {
    return this.fault(this.lines.linePos(offset).line, problem);
  }

  /** The library's own `toJS` searches the whole document for each alias, and counts aliases rather than their size. */
  private read(node: ParsedNode | null): unknown {
    if (!node) return null;
    const [offset] = node.range;
    if (isAlias(node)) {
      const target = this.anchors.get(node.source);
      if (!target) throw this.faultAt(offset, "not valid YAML: unknown alias. Quote text that starts with *.");
      if (!("value" in target)) throw this.faultAt(offset, "an alias refers to a value that contains it.");
      this.count(this.extentOf(target.value), offset);
      return target.value;
    }
    if (node.anchor === undefined) return this.valueOf(node);
    const target = {};
    this.anchors.set(node.anchor, target);
    return Object.assign(target, { value: this.valueOf(node) }).value;
  }

  private valueOf(node: Scalar.Parsed | YAMLMap.Parsed | YAMLSeq.Parsed): unknown {
    if (isScalar(node)) return this.scalar(node);
    const [offset] = node.range;
    if (node.tag && node.tag !== standardTag + (isMap(node) ? "map" : "seq")) throw this.faultAt(offset, unknownTag);
    if (node.items.length === 0 && this.parts.has(offset)) return this.parts.get(offset);
    const offsets = isMap(node) ? {} : (new Array<number>(node.items.length) as Record<number, number>);
    const collection: Collection = { size: 1, values: 1, offset, offsets };
    this.count(collection, offset);
    const value = isMap(node) ? this.map(node, collection) : this.list(node, collection);
    this.collections.set(value, collection);
    return value;
  }

  private scalar({ source, type, tag, range: [offset] }: Scalar.Parsed): unknown {
    const { resolve } = this.options;
    // Searching a text also makes one piece of it.
    if (unprintable.test(source) && !type?.startsWith("QUOTE")) {
      throw this.faultAt(offset, "not valid YAML: has a control character. Remove it.");
    }
    const value = tag ? tagged(tag, source, resolve) : type === "PLAIN" ? resolve(source) : source;
    if (value === undefined) throw this.faultAt(offset, unknownTag);
    this.count(this.extentOf(value), offset);
    return value;
  }

  private list({ items }: YAMLSeq.Parsed, collection: Collection): unknown[] {
    return items.map((item, index) => {
      const value = this.field(collection, index, item);
      const offset = (isAlias(item) ? undefined : this.collections.get(value)?.offset) ?? item.range[0];
      collection.offsets[index] = offset;
      if (index === 0) collection.offset = offset;
      return value;
    });
  }

  private map({ items }: YAMLMap.Parsed, collection: Collection): object {
    const map: Record<string, unknown> = {};
    /** The keys that only a merge has set, which a key below it may set again. */
    let merged: Set<string> | undefined;
    collection.offset = items[0]?.key.range[0] ?? collection.offset;
    for (const item of items) {
      const [offset] = item.key.range;
      const key = this.keyOf(item.key);
      collection.size += key.length + 1;
      collection.values += 1;
      if (key === "<<" && isPlain(item.key)) {
        const fields = this.fieldsToMerge(this.field(collection, key, item.value), map, offset);
        for (const [name, value] of fields) {
          map[name] = value;
          collection.offsets[name] = offset;
          (merged ??= new Set()).add(name);
        }
      } else {
        if (Object.hasOwn(map, key) && !merged?.delete(key)) {
          throw this.faultAt(offset, "repeats a key. Keep one of the two.");
        }
        map[key] = this.field(collection, key, item.value);
        collection.offsets[key] = offset;
      }
    }
    return map;
  }

  private field(parent: Collection, key: Key, node: ParsedNode | null): unknown {
    const value = this.read(node);
    const { size, values } = this.extentOf(value);
    parent.size += size;
    parent.values += values;
    const isBare = isScalar(node) && node.type === "PLAIN" && (!node.tag || typeof value !== "string");
    if (isBare && /^[-+.]?\d/.test(node.source)) (parent.sources ??= new Map()).set(key, node.source);
    return value;
  }

  private keyOf(node: ParsedNode): string {
    const value = this.read(node);
    const plain = isScalar(node) && node.type === "PLAIN" ? node : undefined;
    const fault = (problem: string): YamlFault => this.faultAt(node.range[0], problem);
    if (typeof value === "object" && value !== null) {
      throw fault("has a map or a list in place of a key. Quote text that starts with { or [.");
    }
    const key = this.options.textKeys && plain && !plain.tag ? plain.source : String(value);
    if (plain?.source === "") throw fault("not valid YAML: a colon has no key before it.");
    if (key === "__proto__") throw fault("__proto__ cannot be a key. Use another name.");
    const problem = this.options.visitor.key?.(key, isPlain(node));
    if (problem) throw fault(problem);
    if (this.keys.add(key).size > maxKeys) throw fault("has over 250,000 different keys. Split the file.");
    return key;
  }

  /** By the standard a merge never replaces a key that the map has. For kubectl it does. */
  private fieldsToMerge(sources: unknown, map: object, offset: number): Map<string, unknown> {
    const fields = new Map<string, unknown>();
    for (const source of [sources].flat()) {
      if (typeof source !== "object" || source === null || Array.isArray(source)) {
        throw this.faultAt(offset, "not valid YAML: << takes a map, or a list of maps.");
      }
      for (const [key, value] of Object.entries(source)) if (!fields.has(key)) fields.set(key, value);
    }
    if ([...fields.keys()].some((key) => Object.hasOwn(map, key))) {
      const problem = "<< merges a key that is set above it, and tools differ on which wins. Put one << first.";
      throw this.faultAt(offset, problem);
    }
    return fields;
  }

  private extentOf(value: unknown): Extent {
    if (typeof value === "string") return { size: value.length + 1, values: 1 };
    return this.collections.get(value) ?? { size: 1, values: 1 };
  }

  private count({ size, values }: Extent, offset: number): void {
    this.total.size += size;
    this.total.values += values;
    if (this.total.size > this.options.maxSize) {
      const limit = `${Math.floor(this.options.maxSize / 1024)} KiB`;
      throw this.faultAt(offset, `with its aliases written out, the file is larger than ${limit}. Repeat less in it.`);
    }
    if (this.total.values > maxValues || this.collections.size > maxCollections) {
      throw this.faultAt(offset, "has over 5 million values, or over a million maps and lists. Split the file.");
    }
  }
}

/** Tools write the tag of a merge out, which changes nothing. */
function isPlain(node: ParsedNode): boolean {
  return isScalar(node) && node.type === "PLAIN" && [undefined, `${standardTag}merge`].includes(node.tag);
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
