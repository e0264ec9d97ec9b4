// Runs computectl from its arguments, in this process, against the fake cluster and the fake cloud.
import type { Io } from "../../cli/frame";
import { run } from "../../cli/run";
import type { FakeCloud } from "./fake-cloud";
import type { FakeCluster } from "./fake-cluster";

export interface World {
  /** With it, the command runs on the fake clock. Call `useOwnClock` first. */
  cluster?: FakeCluster;
  cloud?: FakeCloud;
  runCommand?: Io["runCommand"];
  bmcDriver?: Io["bmcDriver"];
  /** Fires for Ctrl-C or SIGTERM. */
  signal?: AbortSignal;
  /** Something else moves the clock on, as when several commands run together. */
  sharesClock?: boolean;
  /** Presses Ctrl-C, once. While the command catches it, this is asked at each tick and after each line, with standard error so far. */
  interruptWhen?: (stderr: string) => boolean;
}

export interface Ran<Json> {
  code: number;
  stdout: string;
  stderr: string;
  /** Standard output, parsed. */
  readonly json: Json;
}

/** A command on a cluster gets `--context test`, unless its arguments say where the cluster is. */
export async function computectl<Json = unknown>(args: string[], world: World = {}): Promise<Ran<Json>> {
  const { cluster, cloud, runCommand, bmcDriver, interruptWhen } = world;
  const said = { stdout: "", stderr: "" };
  const keyboard = new AbortController();
  world.signal?.addEventListener("abort", () => keyboard.abort());
  let isCaught = false;
  const watch = (): void => {
    if (isCaught && !keyboard.signal.aborted && interruptWhen?.(said.stderr)) keyboard.abort();
  };
  const stream = (name: keyof typeof said) => ({
    write(text: string): void {
      said[name] += text;
      queueMicrotask(watch);
    },
  });
  const lacksAddress = cluster && !args.some((word) => /^--(context|stack|config)\b/.test(word));
  const start = (): Promise<number> =>
    run(lacksAddress ? [...args, "--context", "test"] : args, {
      stdout: stream("stdout"),
      stderr: stream("stderr"),
      signal: keyboard.signal,
      catchInterrupt: () => void (isCaught = true),
      connect: cluster && (() => Promise.resolve(cluster)),
      session: cloud?.session,
      runCommand,
      bmcDriver,
    });
  const code = await (cluster && !world.sharesClock ? cluster.run(start, watch) : start());
  return {
    code,
    ...said,
    get json() {
      return JSON.parse(said.stdout) as Json;
    },
  };
}
