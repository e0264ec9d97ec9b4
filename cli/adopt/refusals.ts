import { lineOfText } from "../../lib/settings/text";

/** Why an option is not carried over. */
export type Refusal = { harmless: string } | { problem: string };

export const reasons = {
  own: "The stack sets it in its own way",
  fixed: "The stack cannot run with this value; change it in the chart first",
  unreadable: "It cannot be read; carry it over by hand",
};

/** What keeps a value out of a stack file, whatever its option. */
export function refusalOfValue(value: string, privatePaths: string[]): Refusal | undefined {
  if (/:\/\/\S*@|(password|passwd|secret|token|key)["']?\s*[=:]/i.test(value)) {
    return { problem: "Its value seems to hold a credential; set it by hand, for nova in nova.secretConf" };
  }
  if (!lineOfText.safeParse(value).success) return { problem: "It is not one line of text; set it by hand" };
  const paths = value.match(/(?<![\w/])\/[\w./-]+/g) ?? [];
  if (paths.some((path) => privatePaths.some((mount) => `${path}/`.startsWith(`${mount}/`)))) {
    return { problem: "It names a file that only the chart's pod has; add that to extraMounts, and set it again" };
  }
  return undefined;
}
