// The answer to `computectl complete -- WORDS`, which a shell asks at each Tab. It reads no file and no cluster.
import type { Command } from "commander";

/** No word, and no directive against the shell's own completion of files. */
const leftToShell = ":0\n";
const pathName = /[<[](file|dir|path)/;

/** The last of `words` is the one to complete. */
export async function suggestionsFor(program: Command, words: string[]): Promise<string> {
  const [current = "", ...earlier] = words.toReversed();
  const command = program.commands.find((one) => one.name() === earlier.at(-1));
  // bash makes three words of --flag=value.
  const flagName = /^(--[^=]+)=/.exec(current)?.[1] ?? earlier.find((word) => word.startsWith("-"));
  const flag = command?.options.find(({ long }) => long === flagName);
  const isJoined = current.startsWith(`${flagName}=`);
  const isNext = earlier.find((word) => word !== "=") === flagName;
  const isValue = flag?.required && (isJoined || (!current.startsWith("-") && (isNext || flag.variadic)));

  const expected = isValue ? flag.flags : current.startsWith("-") ? "" : (command?.usage() ?? "");
  if (pathName.test(expected)) return leftToShell;

  const { default: tab } = await import("@bomb.sh/tab/commander");
  const suggester = tab(program);
  suggester.commands.delete("complete");
  // The library knows only a flag's first value.
  const asked = isValue && !isJoined ? [...words.slice(0, 1), flagName ?? "", current] : [...words];
  return printedBy(() => suggester.parse(asked));
}

/** The library answers only through the console. */
export function printedBy(print: () => void): string {
  const { log } = console;
  let text = "";
  console.log = (line: string): void => void (text += `${line}\n`);
  try {
    print();
    return text;
  } finally {
    console.log = log;
  }
}
