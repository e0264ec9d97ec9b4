import { type Document, isMap, isPair, LineCounter, parseDocument, type Scalar, visit } from "yaml";
import { product } from "../../lib/labels";
import { unknown } from "../../lib/settings/late";
import { notPlain, type Problem, SettingsError } from "../../lib/settings/problems";
import { decode, ownEntries } from "./engine-config";
import { parseStack } from "./schema";

const largestMiB = 1;
/** The engine passes all settings in one environment variable, as JSON inside JSON. */
const largestVariableKiB = 128;

/** Not a stack file at all. The message never quotes the file, which may hold a password. */
export class UnreadableStackFile extends Error {
  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

/** The settings in a Pulumi.<stack>.yaml, as the engine would hand them to the program. Encrypted values are unknown. */
export function settingsIn(text: string): unknown {
  const document = parseYaml(text);
  if (!isMap(document.get("config")))
    throw new UnreadableStackFile('has no map under "config:"; is it a Pulumi.<stack>.yaml?');
  const misread = misreadScalars(document);
  if (misread.length > 0) throw new SettingsError(misread);

  // The engine hands over a key's own value as text.
  const asRead = (key: string, value: unknown): unknown =>
    typeof value === "number" || typeof value === "string" ? decode(key, String(value)) : value;
  const settings = Object.fromEntries(ownEntries(configOf(document)).map(([key, value]) => [key, asRead(key, value)]));
  if (Buffer.byteLength(JSON.stringify(JSON.stringify(settings))) > largestVariableKiB * 1024) {
    throw new UnreadableStackFile(
      `has over ${largestVariableKiB} KiB of settings, more than Pulumi can hand to a program on Linux; move what pools share to the top level`,
    );
  }
  return settings;
}

/**
 * Refuses what only the file still shows once the engine has read it: a value that Pulumi read as another, and an
 * encrypted value in a place where it would be written to a ConfigMap.
 */
export function checkAsWritten(text: string): void {
  try {
    const settings = settingsIn(text);
    if (text.includes("secure")) parseStack(settings);
  } catch (error) {
    // The engine has read the file, and has the rest of the configuration too. Other faults are judged on that.
    if (error instanceof UnreadableStackFile) return;
    if (!(error instanceof SettingsError)) throw error;
    const own = error.problems.filter(({ message }) => [notPlain, octal, date].includes(message));
    if (own.length > 0) throw new SettingsError(own);
  }
}

function parseYaml(text: string): Document {
  if (text.length > largestMiB * 2 ** 20)
    throw new UnreadableStackFile(`is larger than ${largestMiB} MiB; is it a stack file?`);
  const lineCounter = new LineCounter();
  // Pulumi takes a lone carriage return as a line break too.
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), {
    lineCounter,
    prettyErrors: false,
    merge: true,
    stringKeys: true,
  });
  const [error] = document.errors;
  if (error) throw new UnreadableStackFile(withoutValue(error), lineCounter.linePos(error.pos[0]).line);
  return document;
}

function configOf(document: Document): Record<string, unknown> {
  const reviver = (_key: unknown, value: unknown): unknown =>
    typeof value === "object" && Object.keys(value ?? {}).join() === "secure" ? unknown : value;
  try {
    return (document.toJS({ reviver, maxAliasCount: 10_000 }) as { config: Record<string, unknown> }).config;
  } catch (error) {
    throw new UnreadableStackFile(withoutValue(error as Error));
  }
}

/** An unquoted password that starts with * or | would be quoted back, as an alias or a header. */
function withoutValue({ message }: Error): string {
  return message.replace(/: .*/s, "");
}

const octal = "starts with a zero, so Pulumi reads it as octal; drop the zero, or quote it if it is text";
const date = "looks like a date, which Pulumi rewrites; quote it";

function misreadScalars(document: Document): Problem[] {
  const problems: Problem[] = [];
  visit(document, {
    Scalar(role, { type, source = "" }, ancestors) {
      const message = /^[+-]?0[\d_]+$/.test(source)
        ? octal
        : /^\d{4}-\d\d?-\d\d?($|[Tt ]\d)/.test(source)
          ? date
          : undefined;
      if (!message || role === "key" || type !== "PLAIN") return;
      const [root, key = "", ...rest] = ancestors.filter(isPair).map((pair) => String((pair.key as Scalar).value));
      const isOurs = root === "config" && ownEntries({ [key]: source }).length > 0;
      if (isOurs) problems.push({ path: [key.replace(`${product}:`, ""), ...rest], message });
    },
  });
  return problems;
}
