// What text without quotes means. Tools differ on it, so a reader of their files brings its own rule.

export type PlainValue = string | number | boolean | null;
export type Resolver = (text: string) => PlainValue;

const words = new Map<string, PlainValue>([
  ...["", "~", "null", "Null", "NULL"].map((word) => [word, null] as const),
  ...["true", "True", "TRUE"].map((word) => [word, true] as const),
  ...["false", "False", "FALSE"].map((word) => [word, false] as const),
  ...[".nan", ".NaN", ".NAN"].map((word) => [word, NaN] as const),
]);

const number = /^([-+]?)(0b[01]+|0o[0-7]+|0x[\da-fA-F]+|(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?|(\.inf|\.Inf|\.INF))$/;

/** YAML 1.2's core schema, with the binary numbers and the signs that Go's parser takes too. */
export const asInYaml: Resolver = (text) => {
  const word = words.get(text);
  if (word !== undefined) return word;
  const [, sign, digits, , , , infinity] = number.exec(text) ?? [];
  const size = infinity ? Infinity : Number(digits);
  if (!infinity && !Number.isFinite(size)) return text;
  return sign === "-" ? -size : size;
};

/** Everything but null is text, so that a password of digits keeps them all. */
export const asText: Resolver = (text) => (/^(|~|null)$/i.test(text) ? null : text);

export const standardTag = "tag:yaml.org,2002:";

/** The value of a text that has a tag. Nothing, if the tag is unknown or the text does not suit it. */
export function tagged(tag: string, text: string, resolve: Resolver): PlainValue | undefined {
  if (tag === `${standardTag}str`) return text;
  if (tag === `${standardTag}binary`) return Buffer.from(text, "base64").toString();
  const value = resolve(text);
  const suits = {
    null: value === null,
    bool: typeof value === "boolean",
    int: Number.isInteger(value),
    float: typeof value === "number",
    merge: value === "<<",
  };
  return Object.entries(suits).some(([name, isSuited]) => isSuited && tag === standardTag + name) ? value : undefined;
}
