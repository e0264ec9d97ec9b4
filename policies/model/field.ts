/** Stands for a value that Pulumi does not know yet. */
export const UNKNOWN = Symbol("unknown");

export type FieldPath = readonly (string | number)[];

export class UnreadableField extends Error {
  constructor(
    readonly field: Field,
    problem: string,
  ) {
    super(problem);
  }
}

// kubectl reads YAML 1.1, where all of these are booleans.
const TRUE = /^(true|y|yes|on)$/i;
const FALSE = /^(false|n|no|off)$/i;

/**
 * A place in an object that nobody has validated. Reading it gives the type that was asked for, or throws
 * `UnreadableField`, so a check cannot mistake an unknown or malformed value for a harmless one.
 */
export class Field {
  constructor(
    private readonly value: unknown,
    readonly path: FieldPath = [],
  ) {}

  get isSet(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  get isUnknown(): boolean {
    return this.value === UNKNOWN;
  }

  get(...keys: string[]): Field {
    return keys.reduce<Field>((parent, key) => new Field(parent.map()[key], [...parent.path, key]), this);
  }

  /** Whether the keys are known to lead to a value. Never throws, so it suits objects of kinds that we do not know. */
  has(...keys: string[]): boolean {
    return new Field(keys.reduce((value, key) => (isMap(value) ? value[key] : undefined), this.value)).isSet;
  }

  entries(): [string, Field][] {
    return Object.keys(this.map()).map((key) => [key, this.get(key)]);
  }

  items(): Field[] {
    if (!this.isSet) return [];
    if (!Array.isArray(this.value)) throw this.unreadable("a list");
    return this.value.map((item, index) => new Field(item, [...this.path, index]));
  }

  /** A scalar as text; empty when the field is not set, as it is to Kubernetes. */
  text(): string {
    if (!this.isSet) return "";
    const { value } = this;
    if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") return String(value);
    throw this.unreadable("a single value");
  }

  texts(): string[] {
    return this.items().map((item) => item.text());
  }

  flag(whenUnset = false): boolean {
    if (!this.isSet) return whenUnset;
    if (TRUE.test(this.text())) return true;
    if (FALSE.test(this.text())) return false;
    throw this.unreadable("true or false");
  }

  toString(): string {
    const step = (key: string | number): string =>
      typeof key === "string" && /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
    return this.path.map(step).join("").replace(/^\./, "");
  }

  private map(): Record<string, unknown> {
    if (!this.isSet) return {};
    if (!isMap(this.value)) throw this.unreadable("a map");
    return this.value;
  }

  private unreadable(expected: string): UnreadableField {
    const problem = this.isUnknown
      ? "is not known until the update runs, so it cannot be checked. Give it a plain value."
      : `cannot be checked: it must be ${expected}.`;
    return new UnreadableField(this, problem);
  }
}

function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The result of a read, or nothing if it met an unreadable field. Only for reads whose absence allows less. */
export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof UnreadableField) return undefined;
    throw error;
  }
}
