import { Command, type CommanderError } from "commander";
import { UnreadableInput } from "../lib/input";

const wrongUsage = 2;

/** Loaded on demand, so that no command pays for another's start. */
const commands = new Map<string, () => Promise<Command>>([
  ["render", async () => (await import("./render/index.js")).render],
  ["audit", async () => (await import("./audit/index.js")).audit],
  ["impact", async () => (await import("./impact/index.js")).impact],
  ["doctor", async () => (await import("./doctor/index.js")).doctor],
  ["roll", async () => (await import("./roll/index.js")).roll],
  ["adopt", async () => (await import("./adopt/index.js")).adopt],
]);

function exit(error: CommanderError): never {
  process.exit(error.exitCode === 0 ? 0 : wrongUsage);
}

async function main(): Promise<void> {
  const program = new Command("computectl").description("Works with openstack-compute stacks").exitOverride(exit);
  const named = commands.get(process.argv[2] ?? "");
  for (const load of named ? [named] : commands.values()) program.addCommand((await load()).exitOverride(exit));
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
