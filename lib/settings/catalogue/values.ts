import { z } from "zod";
import { didYouMean } from "../../suggest";
import type { Entry } from "./entries";

type Scalar = string | number | boolean;
export type Value = Scalar | Scalar[];

export interface Problem {
  /** Relative to the conf that was checked. */
  path: string[];
  message: string;
}

export interface Checked<Conf> {
  /** The overrides that passed, each in its option's type. */
  conf: Conf;
  problems: Problem[];
}

/** Why a value was refused, and the fix. It never repeats the value, which may be a secret in the wrong place. */
export class Fault {
  constructor(readonly message: string) {}
}

/** `value` in the type of its option, ready for the file's writer. */
export function convert(entry: Entry, value: Value): Value | Fault {
  if (!entry.many) {
    return Array.isArray(value) ? new Fault("takes one value, not a list") : convertScalar(entry, value);
  }
  const items: Scalar[] = [];
  for (const [index, item] of itemsOf(entry, value).entries()) {
    const converted = convertItem(entry, item);
    if (converted instanceof Fault) {
      return Array.isArray(value) ? new Fault(`item ${index + 1} ${converted.message}`) : converted;
    }
    items.push(converted);
  }
  return entry.many === "commas" ? items.join(",") : items;
}

function itemsOf(entry: Entry, value: Value): Scalar[] {
  if (entry.many !== "commas" || typeof value !== "string") return [value].flat();
  return value
    .split(",")
    .map((item) => item.trim())
    .filter((item) => item !== "");
}

function convertItem(entry: Entry, item: Scalar): Scalar | Fault {
  if (entry.many === "commas" && /^$|^\s|,|\s$/.test(String(item))) {
    return new Fault("would not survive in a comma-separated list; give one value per item, without spaces around it");
  }
  if (entry.many === "array" && /^\s*\[.*\]\s*$/.test(String(item))) {
    return new Fault("is a list written as text; remove the quotes around it");
  }
  return convertScalar(entry, item);
}

function convertScalar(entry: Entry, value: Scalar): Scalar | Fault {
  if (value === entry.keyword) return value;
  if (entry.type === "boolean") return toBoolean(value);
  if (entry.type === "integer" || entry.type === "float") return toNumber(entry, value);
  // YAML has already turned 0770 into 504 and 6.10 into 6.1, so the text cannot be guessed back.
  if (typeof value !== "string") return new Fault(`takes text, but YAML read this as a ${typeof value}; quote it`);
  return choiceFault(entry, value) ?? textFault(entry, value) ?? value;
}

function toBoolean(value: Scalar): boolean | Fault {
  const word = String(value).trim().toLowerCase();
  if (["true", "yes", "on", "1"].includes(word)) return true;
  if (["false", "no", "off", "0"].includes(word)) return false;
  return new Fault("must be true or false");
}

/** For a switch that may come from unchecked overrides, and so be spelt in any way. */
export function isOn(value: Value | undefined): boolean {
  return toBoolean(String(value)) === true;
}

/** Whether the daemon reads an override as it reads `ours`, whose type is the option's. */
export function isSame(value: Value, ours: Value | undefined): boolean {
  if (typeof ours === "boolean") return toBoolean(String(value)) === ours;
  if (typeof ours === "number") return String(value).trim() !== "" && Number(value) === ours;
  return ours !== undefined && [value].flat().join("\n") === [ours].flat().join("\n");
}

function toNumber(entry: Entry, value: Scalar): number | Fault {
  const { type, keyword, min = -Infinity, max = Infinity } = entry;
  const number = /^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i.test(String(value)) ? Number(value) : NaN;
  if (Number.isNaN(number) || (type === "integer" && !Number.isInteger(number))) {
    const alternative = keyword === undefined ? "" : `, or "${keyword}"`;
    return new Fault(`must be a ${type === "integer" ? "whole " : ""}number, with no unit${alternative}`);
  }
  if (Math.abs(number) > Number.MAX_SAFE_INTEGER) return new Fault("is too large; keep it below 2^53");
  if (number < min) return new Fault(`must be at least ${min}`);
  if (number > max) return new Fault(`must be at most ${max}`);
  return choiceFault(entry, number) ?? number;
}

function choiceFault({ choices, ignoreCase }: Entry, value: string | number): Fault | undefined {
  const fold = (choice: string | number): string => (ignoreCase ? String(choice).toLowerCase() : String(choice));
  if (!choices || choices.map(fold).includes(fold(value))) return undefined;
  const nearest = typeof value === "string" && didYouMean(value, choices.map(String));
  const list = choices.map((choice) => JSON.stringify(choice)).join(", ");
  return new Fault(`must be one of ${list}${nearest ? `; did you mean "${nearest}"?` : ""}`);
}

// A name that ends in digits is a mistyped address.
const host = z.union([z.ipv4(), z.ipv6(), z.hostname().refine((name) => !/(^|\.)\d+\.?$/.test(name))]);

function textFault({ type, maxLength = Infinity, pattern, schemes }: Entry, text: string): Fault | undefined {
  if (text.length > maxLength) return new Fault(`must be at most ${maxLength} characters long`);
  if (pattern !== undefined && !new RegExp(pattern).test(text)) return new Fault(`must match ${pattern}`);
  if (type === "host" && !host.safeParse(text).success) {
    return new Fault("must be a host name or an IP address, with no port or brackets");
  }
  if (type === "uri" && !isUrl(text, schemes)) {
    return new Fault(`must be a URL such as ${(schemes ?? ["https"]).map((s) => `${s}://host/`).join(" or ")}`);
  }
  if (type === "pairs" && !isPairs(text)) {
    return new Fault("must be name:value pairs with commas between them, and each name only once");
  }
  return undefined;
}

function isUrl(text: string, schemes?: string[]): boolean {
  const scheme = /^([a-z][a-z\d+.-]*):\/\/[\w.~%!$&'()*+,;=:@[\]-]+(?:[/?#]\S*)?$/.exec(text)?.[1];
  return scheme !== undefined && URL.canParse(text) && (schemes?.includes(scheme) ?? true);
}

function isPairs(text: string): boolean {
  const names = text.split(",").map((pair) => /^([^:]*):/.exec(pair)?.[1]?.trim());
  return names.every(Boolean) && new Set(names).size === names.length;
}
