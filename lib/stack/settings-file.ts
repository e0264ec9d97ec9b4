// What stack files, project files and included files have in common: YAML, read as Pulumi reads it.
import { readFileSync, statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { textOf, UnreadableInput } from "../input";
import { unknown } from "../settings/late";
import { type Entries, isMap, type Layer } from "../settings/layers";
import { type Place, type Problem, SettingsError } from "../settings/problems";
import { YamlFile } from "../yaml";
import { decode } from "./engine-config";

export const largestFileMiB = 1;
const largestFile = largestFileMiB * 2 ** 20;

const octal = "starts with a zero, so Pulumi reads it as octal; drop the zero, or quote it if it is text";
const date = "looks like a date, which Pulumi rewrites; quote it";

/** The settings of one file. An encrypted value is unknown. */
export interface FileLayer extends Layer {
  value: Entries;
}

export class SettingsFile {
  /** What the file holds. An empty file holds an empty map. */
  readonly root: Entries;
  private readonly yaml: YamlFile;

  constructor(
    readonly name: string,
    text: string,
  ) {
    if (text.length > largestFile) throw tooLarge(name);
    this.yaml = new YamlFile(name, text, { textKeys: true, maxSize: largestFile });
    const [root = {}, second] = this.yaml.documents.filter((document) => (document ?? null) !== null);
    if (second !== undefined) throw this.fault(second, "starts a second document, which nothing reads. Join the two.");
    if (!isMap(root)) throw this.fault(root, "is not a map of keys and values; is it the right file?");
    this.root = root;
  }

  static at(path: string): SettingsFile {
    return new SettingsFile(nameOf(path), textAt(path));
  }

  /** `locations` says where in the file each top-level setting stands. */
  layer(locations: Map<string, string[]>): FileLayer {
    const placeOf = ([key, ...rest]: PropertyKey[]): Place => ({
      file: this.name,
      line: this.yaml.lineOf(this.root, [...(locations.get(String(key)) ?? []), ...rest.map(String)]),
    });
    const problems: Problem[] = [];
    const read = (parent: unknown, key: string | number, path: PropertyKey[]): unknown => {
      const value = (parent as Entries)[key];
      if (Array.isArray(value)) return value.map((_item, index) => read(value, index, [...path, index]));
      if (isMap(value)) {
        const keys = Object.keys(value);
        if (keys.join() === "secure") return unknown;
        return Object.fromEntries(keys.map((one) => [one, read(value, one, [...path, one])]));
      }
      const source = this.yaml.plainSourceOf(parent, key) ?? "";
      const message = misreading(source);
      if (message) problems.push({ path, message, place: placeOf(path) });
      // To Pulumi, 16_384 is a number.
      return /^[+-]?\d+_[\d_]*(\.[\d_]*)?$/.test(source) ? Number(source.replaceAll("_", "")) : value;
    };
    const entries = [...locations].map(([key, location]) => {
      const parent = location.slice(0, -1).reduce((map, step) => map[step] as Entries, this.root);
      const value = read(parent, location.at(-1) ?? "", [key]);
      // The engine hands over a key's own value as text.
      const isText = typeof value === "number" || typeof value === "string";
      return [key, isText ? decode(key, String(value), placeOf([key])) : value] as const;
    });
    if (problems.length > 0) throw new SettingsError(problems);
    return { value: Object.fromEntries(entries), path: [], placeOf };
  }

  private fault(node: unknown, problem: string): UnreadableInput {
    return this.yaml.fault(this.yaml.lineOf(node), problem);
  }
}

function misreading(source: string): string | undefined {
  if (/^[+-]?0[\d_]+$/.test(source)) return octal;
  return /^\d{4}-\d\d?-\d\d?($|[Tt ]\d)/.test(source) ? date : undefined;
}

/** A file as messages name it: from the working directory, if it is below that. */
export function nameOf(path: string): string {
  const name = relative(".", path);
  return name.startsWith("..") ? resolve(path) : name;
}

/** The engine has read the file, so what we cannot read in it costs only what we would have learnt from it. */
export function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof UnreadableInput) return undefined;
    throw error;
  }
}

export function textAt(path: string): string {
  const name = nameOf(path);
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new UnreadableInput(`${name}: is a folder or a device, not a file.`);
    if (stats.size > largestFile) throw tooLarge(name);
    return textOf(readFileSync(path));
  } catch (error) {
    if (error instanceof UnreadableInput) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    throw new UnreadableInput(`${name}: ${code === "ENOENT" ? "there is no such file." : message}`);
  }
}

function tooLarge(name: string): UnreadableInput {
  return new UnreadableInput(`${name}: is larger than ${largestFileMiB} MiB; is it the right file?`);
}
