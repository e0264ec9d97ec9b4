import { Command, type CommanderError } from "commander";
import { adopt } from "./adopt";
import { audit } from "./audit";
import { doctor } from "./doctor";
import { impact } from "./impact";
import { render } from "./render";
import { roll } from "./roll";

const wrongUsage = 2;

function exit(error: CommanderError): never {
  process.exit(error.exitCode === 0 ? 0 : wrongUsage);
}

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

const program = new Command("computectl").description("Works with openstack-compute stacks").exitOverride(exit);
for (const command of [render, audit, impact, doctor, roll, adopt]) program.addCommand(command.exitOverride(exit));
void program.parseAsync();
