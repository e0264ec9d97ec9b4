import { type Document, isMap, isScalar, LineCounter, parseDocument } from "yaml";
import { unknown } from "../components/shared/late";
import { ownEntries } from "../components/stack-config";
import { readText, UnreadableInput } from "./audit/input";

const largestMiB = 1;

/** The settings in a Pulumi.<stack>.yaml, as the engine would hand them to the program. Encrypted values are unknown. */
export async function readStackFile(file: string): Promise<unknown> {
  const text = await readText(file);
  if (text.length > largestMiB * 2 ** 20)
    throw new UnreadableInput(`${file}: larger than ${largestMiB} MiB; is it a stack file?`);
  const document = parseYaml(file, text);

  const config = document.get("config");
  if (!isMap(config)) throw new UnreadableInput(`${file}: has no map under "config:"; is it a Pulumi.<stack>.yaml?`);
  // Pulumi reads a key's own value as text, so there 2025.10 keeps its zero.
  for (const { value } of config.items) if (isScalar(value)) value.value = value.value === null ? "" : value.source;
  try {
    const { config } = document.toJS({ reviver: hideEncrypted, maxAliasCount: 10_000 }) as {
      config: Record<string, unknown>;
    };
    return Object.fromEntries(ownEntries(config));
  } catch (error) {
    // An unquoted password that starts with * would be quoted back, as the name of an alias.
    throw new UnreadableInput(`${file}: ${(error as Error).message.replace(/: .*/s, "")}`);
  }
}

function parseYaml(file: string, text: string): Document {
  const lineCounter = new LineCounter();
  // A pretty error would quote the line, which may hold a password.
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, stringKeys: true });
  const [error] = document.errors;
  if (error) throw new UnreadableInput(`${file}:${lineCounter.linePos(error.pos[0]).line}: ${error.message}`);
  return document;
}

function hideEncrypted(_key: unknown, value: unknown): unknown {
  return typeof value === "object" && Object.keys(value ?? {}).join() === "secure" ? unknown : value;
}
