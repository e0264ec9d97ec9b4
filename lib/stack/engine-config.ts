import { product } from "../labels";
import type { Entries } from "../settings/layers";
import { type Place, SettingsError } from "../settings/problems";
import { didYouMean } from "../suggest";
import { YamlFault, YamlFile } from "../yaml";

const prefix = `${product}:`;

/** The project's own keys of a stack's configuration, without their prefix. */
export function ownEntries<T>(config: Record<string, T>): [string, T][] {
  return Object.entries(config).flatMap(([key, value]) =>
    key.startsWith(prefix) || !key.includes(":") ? [[key.replace(prefix, ""), value]] : [],
  );
}

/** Settings from what the engine gives a program: text for every key, with maps and lists as JSON. */
export function fromEngine(config: Record<string, string>): Entries {
  return Object.fromEntries(ownEntries(config).map(([key, text]) => [key, decode(key, text)]));
}

export function decode(key: string, text: string, place?: Place): unknown {
  // The engine keeps a null inside a value, but hands over a key whose whole value is null as empty text.
  if (text === "") return null;
  if (!/^(\{.*\}|\[.*\])$/s.test(text)) return text;
  try {
    const value: unknown = JSON.parse(text);
    // JSON.parse takes a repeated key, __proto__ and any depth.
    new YamlFile(key, text);
    return value;
  } catch (error) {
    // JSON.parse's own message would quote the text, which may hold a password.
    const message =
      error instanceof YamlFault
        ? error.problem
        : "is text that looks like JSON but is not; write it as YAML without quotes, or set its keys with --path";
    throw new SettingsError([{ path: [key], message, place }]);
  }
}

/**
 * `pulumi config set` puts a key under the project's name, which `pulumi new` lets the user choose. A key there that is
 * like none of `settings` is the program's own.
 */
export function refuseUnread(config: Record<string, string>, project: string, settings: string[]): void {
  const unread = project === product ? [] : Object.keys(config).filter((key) => key.startsWith(`${project}:`));
  const problems = unread.flatMap((key) => {
    const name = key.slice(project.length + 1);
    if (!settings.includes(name) && !didYouMean(name, settings)) return [];
    return { path: [name], message: `is set as ${key}, which nothing reads; move it to ${prefix}${name}` };
  });
  if (problems.length > 0) throw new SettingsError(problems);
}
