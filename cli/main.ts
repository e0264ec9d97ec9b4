import { Command, type CommanderError } from "commander";
import { audit } from "./audit";
import { impact } from "./impact";
import { render } from "./render";

const wrongUsage = 2;

function exit(error: CommanderError): never {
  process.exit(error.exitCode === 0 ? 0 : wrongUsage);
}

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

const program = new Command("computectl").description("Works with openstack-compute stacks").exitOverride(exit);
for (const command of [render, audit, impact]) program.addCommand(command.exitOverride(exit));
void program.parseAsync();
