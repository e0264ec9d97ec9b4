import type { Command } from "commander";
import { readGrants } from "../../lib/stack/grants";
import type { Frame } from "../frame";
import { findGrants, refusalOf, type StackOptions, withStackFlags } from "../stack-file";

export function grants(frame: Frame): Command {
  const command = frame.command("grants", async (options: StackOptions) => {
    try {
      const { name, exists } = readGrants(await findGrants(options));
      return { json: { file: exists ? name : null }, document: exists ? `${name}\n` : "", exitCode: 0 };
    } catch (error) {
      return refusalOf(error, frame, options);
    }
  });
  return withStackFlags(command)
    .description("check a stack's grants file and print its path, for --policy-pack-config; nothing if it has none")
    .option("--json", "print the path as JSON");
}
