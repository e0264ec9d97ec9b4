// computectl as a process: its streams, its signals and its end.
import { run } from "./run";

const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
/** npx passes a Ctrl-C on, so the first arrives twice. */
const echoMilliseconds = 500;
const keyboard = new AbortController();

/** The first request to stop only fires the signal. A second ends the process, as usual. */
function catchInterrupt(): void {
  const stop = (): void => {
    keyboard.abort();
    setTimeout(() => signals.forEach((signal) => process.off(signal, stop)), echoMilliseconds).unref();
  };
  for (const signal of signals) process.on(signal, stop);
}

async function main(): Promise<void> {
  const { stdout, stderr } = process;
  for (const stream of [stdout, stderr]) {
    // A reader that has seen enough, such as `head`, or a terminal that has closed must not end a command halfway.
    stream.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE" && error.code !== "EIO") throw error;
    });
  }
  const io = { stdout, stderr, signal: keyboard.signal, catchInterrupt, startedAt: performance.timeOrigin };
  process.exitCode = await run(process.argv.slice(2), io);
  // What was cut short may still hold a connection or a timer.
  if (keyboard.signal.aborted) stdout.write("", () => stderr.write("", () => process.exit()));
}

void main();
