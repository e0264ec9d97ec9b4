import { product } from "./shared/manifest";

const prefix = `${product}:`;

/** The project's own keys of a stack's configuration, without their prefix. */
export function ownEntries<T>(config: Record<string, T>): [string, T][] {
  return Object.entries(config).flatMap(([key, value]) =>
    key.startsWith(prefix) || !key.includes(":") ? [[key.replace(prefix, ""), value]] : [],
  );
}

/** Settings from what the engine gives a program: text for every key, with maps and lists as JSON. */
export function fromEngine(config: Record<string, string>): unknown {
  const decode = (text: string): unknown => (/^(\{.*\}|\[.*\])$/s.test(text) ? JSON.parse(text) : text);
  return Object.fromEntries(ownEntries(config).map(([key, text]) => [key, decode(text)]));
}
