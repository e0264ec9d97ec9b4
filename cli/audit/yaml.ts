import * as yaml from "js-yaml";
import { UnreadableInput } from "../../lib/input";
import type { FieldPath } from "../../policies/checks";

/** Aliases may make a file this many times larger, beyond a first mebibyte that is free. */
const MAX_GROWTH = 20;

// The library exports its types without declaring them.
const { merge } = (yaml as unknown as { types: { merge: yaml.Type } }).types;
const schema = yaml.CORE_SCHEMA.extend({ implicit: [merge] });

interface Parsed {
  value: unknown;
  line: number;
  /** About how many characters it would take with its aliases written out. */
  size: number;
}

interface Collection extends Omit<Parsed, "value"> {
  lines: Record<string | number, number>;
}

/** The documents of a YAML or JSON file, and the line on which each of their fields stands. */
export class YamlFile {
  readonly documents: unknown[];
  private readonly collections = new Map<unknown, Collection>();
  /** For each node that is being read, its children so far. */
  private readonly open: Parsed[][] = [[]];
  private readonly maxSize: number;

  constructor(
    readonly name: string,
    text: string,
  ) {
    this.maxSize = 2 ** 20 + MAX_GROWTH * text.length;
    // kubectl ends a line at these, even in a comment, and would apply what follows.
    const oddBreak = text.search(/[\u0085\u2028\u2029]/);
    if (oddBreak >= 0) {
      const line = text.slice(0, oddBreak).split("\n").length;
      throw this.fault(line, "tools differ on whether U+0085, U+2028 and U+2029 end a line. Remove or escape it.");
    }
    const listener = (event: yaml.EventType, state: yaml.State): void => {
      if (event === "open") this.open.push([]);
      else this.close(state);
    };
    try {
      this.documents = yaml.loadAll(text, null, { schema, listener });
    } catch (error) {
      if (!(error instanceof yaml.YAMLException)) throw error;
      // An unquoted password that starts with * or ! would be quoted back as the name of an alias or a tag.
      const reason = error.reason.replace(/( "| !|: ).*/s, "");
      const mark = error.mark as yaml.Mark | undefined;
      throw this.fault((mark?.line ?? 0) + 1, `not valid YAML: ${reason}.`);
    }
  }

  /** The line of the field at `path` below `root`, or of its nearest parent that exists. */
  lineOf(root: unknown, path: FieldPath = []): number {
    let line = this.collections.get(root)?.line ?? 1;
    let node = root;
    for (const key of path) {
      const collection = this.collections.get(node);
      if (!collection || !Object.hasOwn(collection.lines, key)) break;
      line = collection.lines[key] ?? line;
      node = (node as Record<string | number, unknown>)[key];
    }
    return line;
  }

  fault(line: number, problem: string): UnreadableInput {
    return new UnreadableInput(`${this.name}:${line}: ${problem}`);
  }

  private close({ result, kind, line: index }: yaml.State): void {
    const value: unknown = result;
    const children = this.open.pop() ?? [];
    let { line, size } = { line: index + 1, size: typeof value === "string" ? value.length + 1 : 1 };
    if (typeof value === "object" && value !== null) {
      const known = this.collections.get(value);
      if (!known && !kind) throw this.fault(line, "an alias refers to a value that contains it.");
      const collection = known ?? this.record(value, children, line);
      size = collection.size;
      if (kind) line = collection.line;
    }
    if (size > this.maxSize) throw this.fault(line, `aliases make the file over ${MAX_GROWTH} times larger.`);
    this.open.at(-1)?.push({ value, line, size });
  }

  private record(value: object, children: Parsed[], lastLine: number): Collection {
    const lines = Array.isArray(value)
      ? Object.fromEntries(children.map(({ line }, index) => [index, line]))
      : this.linesOfKeys(value as Record<string, unknown>, children);
    const size = children.reduce((sum, child) => sum + child.size, 1);
    const collection = { line: children[0]?.line ?? lastLine, size, lines };
    this.collections.set(value, collection);
    return collection;
  }

  /** Keys and values need not alternate, because a key can stand alone, as in `{ a, b: 1 }`. */
  private linesOfKeys(map: Record<string, unknown>, children: Parsed[]): Collection["lines"] {
    const lines: Collection["lines"] = {};
    let key: string | undefined;
    for (const { value, line } of children) {
      if (key === "<<") this.recordMerge(lines[key] ?? line, value, lines);
      const isValue = key === "<<" || (key !== undefined && Object.is(map[key], value));
      key = !isValue && typeof value === "string" ? value : undefined;
      if (key !== undefined) lines[key] = line;
    }
    return lines;
  }

  /** By the standard a merge never replaces a key that the map has. For kubectl it does. */
  private recordMerge(line: number, merged: unknown, lines: Collection["lines"]): void {
    const keys = [merged].flat().flatMap((source) => (typeof source === "object" ? Object.keys(source ?? {}) : []));
    if (keys.some((key) => Object.hasOwn(lines, key))) {
      throw this.fault(line, "<< merges a key that is set above it, and tools differ on which wins. Put one << first.");
    }
    for (const key of keys) lines[key] = line;
  }
}
