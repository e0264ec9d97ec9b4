import assert from "node:assert";
import { setMaxListeners } from "node:events";
import { Command, CommanderError } from "commander";
import { UnreadableInput } from "../lib/input";
import { Frame, type Io } from "./frame";
import { suggestionsFor } from "./suggestions";

const wrongUsage = 2;

/** Each is exported under its name by the folder of that name. */
const commands = [
  "render",
  "images",
  "audit",
  "grants",
  "impact",
  "status",
  "doctor",
  "verify",
  "guests",
  "roll",
  "drain",
  "evacuate",
  "resume",
  "watch",
  "retire",
  "adopt",
  "completion",
];

/** Runs computectl with these arguments, and gives its exit code. */
export async function run(argv: string[], io: Io): Promise<number> {
  // Each wait listens to it, and Node would warn of a leak at the eleventh.
  setMaxListeners(0, io.signal);
  const frame = new Frame(io);
  try {
    const [first, second, ...words] = argv;
    if (first === "complete" && second === "--") io.stdout.write(await suggestionsFor(programFor(words, frame), words));
    else await programFor(argv, frame).parseAsync(argv, { from: "user" });
    return frame.exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : wrongUsage;
    frame.warn(io.signal.aborted && error === io.signal.reason ? "Interrupted." : messageOf(error));
    return error instanceof UnreadableInput ? wrongUsage : 1;
  }
}

function programFor([first]: string[], frame: Frame): Command {
  const linesIn = (text: string): string[] => text.replace(/\n$/, "").split("\n");
  const program = new Command("computectl")
    .description("Checks and operates the OpenStack hypervisors of an openstack-compute stack")
    .version(version(), "--version", "print the version of computectl")
    .exitOverride()
    .configureOutput({
      writeOut: (text) => frame.print("stdout", linesIn(text)),
      writeErr: (text) => frame.print("stderr", linesIn(text)),
    });
  const named = commands.filter((name) => name === first);
  const needed = named.length > 0 || first === "--version" ? named : commands;
  for (const name of needed) program.addCommand(load(name)(frame).copyInheritedSettings(program));
  return program;
}

function version(): string {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- an import would copy package.json into dist/
  return (require("#package") as { version: string }).version;
}

/** On demand, so that no command pays for another's start. */
function load(name: string): (frame: Frame) => Command {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- import() would pass by the TypeScript loader
  const command = (require(`./${name}`) as Record<string, ((frame: Frame) => Command) | undefined>)[name];
  assert(command);
  return command;
}

/** A stack helps only with a fault of computectl's own. */
function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const isBug = [TypeError, RangeError, ReferenceError, assert.AssertionError].some((kind) => error instanceof kind);
  return (isBug ? error.stack : undefined) ?? error.message;
}
