import * as yaml from "js-yaml";
import type { FieldPath } from "../../policies/checks";
import { UnreadableInput } from "../input";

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
    const listener = (event: yaml.EventType, state: yaml.State): void => {
      if (event === "open") this.open.push([]);
      else this.close(state);
    };
    try {
      this.documents = yaml.loadAll(text, null, { schema, listener });
    } catch (error) {
      if (!(error instanceof yaml.YAMLException)) throw error;
      // An unquoted password that starts with * or ! would be quoted back as the name of an alias or a tag.
      const reason = error.reason.replace(/(alias|tag|handle)(?: "| !|: ).*/s, "$1");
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
    const lines: Collection["lines"] = {};
    for (const [index, child] of children.entries()) {
      if (Array.isArray(value)) lines[index] = child.line;
      else if (index % 2 === 0) lines[String(child.value)] = child.line;
      if (child.value === "<<") this.refuseLateMerge(child.line, children[index + 1]?.value, lines);
    }
    const size = children.reduce((sum, child) => sum + child.size, 1);
    const collection = { line: children[0]?.line ?? lastLine, size, lines };
    this.collections.set(value, collection);
    return collection;
  }

  /** By the standard a map's own keys win over merged ones. For kubectl the later one wins. */
  private refuseLateMerge(line: number, merged: unknown, earlier: object): void {
    const keys = [merged].flat().flatMap((source) => (typeof source === "object" ? Object.keys(source ?? {}) : []));
    if (keys.some((key) => key !== "<<" && Object.hasOwn(earlier, key))) {
      throw this.fault(line, "<< merges a key that is set above it, and tools differ on which wins. Put << first.");
    }
  }
}
