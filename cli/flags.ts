import { InvalidArgumentError } from "commander";
import { looksJoined } from "../lib/hypervisors/service";
import { countOrShare } from "../lib/rollout/schema";
import { namespaceName } from "../lib/settings/fields";

export function positiveNumber(text: string): number {
  if (/^[1-9]\d{0,4}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 1 to 99999.");
}

export function portNumber(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError("Give a port from 1 to 65535.");
}

export function countOrPercentage(text: string): number | string {
  const { data } = countOrShare.safeParse(text);
  if (data !== undefined) return data;
  throw new InvalidArgumentError("Give a whole number from 1 to 1000, or a percentage such as 10%.");
}

/** An unset shell variable must not lead to whichever cluster is the current one. */
export function filled(text: string): string {
  if (text.trim()) return text;
  throw new InvalidArgumentError("It is empty.");
}

/** nova keeps 255 characters, in a column that has no room for emoji. */
export function reasonText(text: string): string {
  if (looksJoined(text)) throw new InvalidArgumentError("It reads as several reasons; give one.");
  if (/^[^\p{Cc}\u{10000}-\u{10ffff}]{1,200}$/u.test(text)) return text;
  throw new InvalidArgumentError("Give one line of up to 200 characters, without emoji.");
}

export function checkNamespace(name: string): string {
  if (namespaceName.safeParse(name).success) return name;
  throw new InvalidArgumentError("It is not the name of a namespace.");
}
