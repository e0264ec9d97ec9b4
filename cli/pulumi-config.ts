// A stack's configuration as `pulumi config` gives it. No secret is decrypted for it.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { UnreadableInput } from "../lib/input";
import { unknown } from "../lib/settings/late";
import { type Entries, isMap } from "../lib/settings/layers";
import { product } from "../lib/labels";
import { blinded, configFlags, rowOf } from "../lib/stack/config-table";
import { fromEngine } from "../lib/stack/engine-config";

/** `why` says what needs Pulumi, for the message if it fails. */
export async function askPulumi(stack: string, why: string): Promise<Entries> {
  const config = async (...args: string[]): Promise<string> => {
    const flags = configFlags(stack);
    try {
      return (await promisify(execFile)("pulumi", ["config", ...args, ...flags], { maxBuffer: 2 ** 24 })).stdout;
    } catch (error) {
      const { code, stderr } = error as { code?: unknown; stderr?: string };
      const fault = code === "ENOENT" ? "There is no pulumi on PATH; install it." : `It said: ${stderr?.trim() ?? ""}`;
      throw new UnreadableInput(`${why}, so only pulumi can tell its settings. ${fault}`);
    }
  };
  const all = JSON.parse(await config("--json")) as Record<string, { value?: string }>;
  const own = Object.entries(all).filter(([key]) => key.startsWith(`${product}:`));

  // The list leaves out an environment that cannot be opened, without a word. Only `config get` tells.
  const [plainKey] = own.find(([, { value }]) => value !== undefined) ?? [];
  const [, diagnostics] = plainKey ? (await config("get", plainKey)).split("\nEnvironment diagnostics:\n") : [];
  if (diagnostics) throw new UnreadableInput(`${why}, which pulumi cannot open: ${diagnostics.trim()}`);

  // As JSON, a key with a secret anywhere in it has no value at all. The table hides only the secret.
  const table = own.some(([, { value }]) => value === undefined) ? await config() : "";
  const texts = own.map(([key, { value }]) => [key, value ?? rowOf(table, key) ?? blinded] as const);
  return withUnknowns(fromEngine(Object.fromEntries(texts))) as Entries;
}

function withUnknowns(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withUnknowns);
  if (!isMap(value)) return value === blinded ? unknown : value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, withUnknowns(child)]));
}
