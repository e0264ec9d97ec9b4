import assert from "node:assert";
import { Command, type CommanderError } from "commander";
import { UnreadableInput } from "../lib/input";

const wrongUsage = 2;

/** Each is exported under its name by the folder of that name. */
const commands = [
  "render",
  "images",
  "audit",
  "impact",
  "doctor",
  "verify",
  "guests",
  "roll",
  "drain",
  "evacuate",
  "resume",
  "retire",
  "adopt",
];

/** On demand, so that no command pays for another's start. */
function load(name: string): Command {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- import() would pass by the TypeScript loader
  const command = (require(`./${name}`) as Record<string, Command | undefined>)[name];
  assert(command);
  return command;
}

function exit(error: CommanderError): never {
  process.exit(error.exitCode === 0 ? 0 : wrongUsage);
}

async function main(): Promise<void> {
  const program = new Command("computectl")
    .description("Checks and operates the OpenStack hypervisors of an openstack-compute stack")
    .exitOverride(exit);
  const named = commands.find((name) => name === process.argv[2]);
  for (const name of named ? [named] : commands) program.addCommand(load(name).exitOverride(exit));
  await program.parseAsync();
}

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

main().catch((error: unknown) => {
  if (!(error instanceof UnreadableInput)) throw error;
  console.error(error.message);
  process.exitCode = wrongUsage;
});
