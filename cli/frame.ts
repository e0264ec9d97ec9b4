// What every command runs in: its two streams, its progress, and the operator's Ctrl-C.
import { Command } from "commander";
import type { Board } from "../lib/board";
import type { BmcDriver } from "../lib/hypervisors/fencing/driver";
import type { connect } from "../lib/kube/client";
import type { Session } from "../lib/openstack/session";
import type { LiveView } from "./live-view";
import { documentOf, type Line, linesOf, type Stream, textOf } from "./output";

/** All that a run takes of its process, but for files and the environment. */
export interface Io {
  stdout: Stream;
  stderr: Stream;
  /** The operator has asked to stop. */
  signal: AbortSignal;
  /** Until this is called, Ctrl-C ends the process, and fires no signal. */
  catchInterrupt: () => void;
  /** When the process began, if not just now. */
  startedAt?: number;
  /** In place of the real cluster, the real cloud and the fence agents. */
  connect?: typeof connect;
  session?: Session;
  bmcDriver?: BmcDriver;
  /** In place of the shell that runs the operator's command for a node. It gives the exit code. */
  runCommand?: (node: { name: string; address: string }) => Promise<number>;
}

/** What a command gives. */
export interface Result {
  /** For `--json`. */
  json?: object;
  text?: Line[];
  /** In place of `text`, for a program to read. */
  document?: string;
  /** Done; findings or a refusal; wrong usage or unreadable input. */
  exitCode: 0 | 1 | 2;
}

const quietSeconds = 8;

/** One run of one command. */
export class Frame {
  exitCode = 0;
  private view?: LiveView;
  private windsUp = false;
  private isEndless = false;
  private status = "";
  private reportedAt: number;
  private reminder?: NodeJS.Timeout;

  constructor(readonly io: Io) {
    this.reportedAt = io.startedAt ?? Date.now();
  }

  /** Only on a terminal. It is shown until the command's work ends. */
  get board(): Board | undefined {
    return (this.view ??= viewOn(this.io.stderr));
  }

  /** `work` gets the command's flags and its arguments. */
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- commander's flags have no types
  command<Options>(name: string, work: (options: Options, args: string[]) => Result | Promise<Result>): Command {
    const command = new Command(name);
    return command.action(async () => {
      const options = command.opts();
      this.waitFor(`computectl ${name}`);
      const { json, text = [], document, exitCode } = await this.attend(() => work(options as Options, command.args));
      const exact = options.json && json ? `${JSON.stringify(json, undefined, 2)}\n` : document;
      if (exact === undefined) this.print("stdout", text);
      else this.io.stdout.write(documentOf(exact));
      this.exitCode = exitCode || Number(this.io.signal.aborted && !this.isEndless);
    });
  }

  print(name: "stdout" | "stderr", lines: Line[]): void {
    const stream = this.io[name];
    this.view?.makeWay();
    stream.write(textOf(lines, stream.hasColors?.()));
  }

  /** One line of progress. */
  readonly report = (line: string): void => {
    this.print("stderr", [line]);
    [this.status, this.reportedAt] = [line, Date.now()];
    if (this.reminder) this.remind();
  };

  /** A message of the product's own, which may have several lines. */
  readonly warn = (message: string): void => this.print("stderr", linesOf(message));

  /** What to say if the wait is long. */
  readonly waitFor = (status: string): void => {
    this.status = status;
  };

  /** For a command that is about to change something. From now on Ctrl-C only fires this signal, and waits for its result. */
  windUpOnInterrupt(): AbortSignal {
    const { signal, catchInterrupt } = this.io;
    if (this.windsUp) return signal;
    this.windsUp = true;
    signal.addEventListener("abort", () => this.report("Stopping, and cleaning up. Interrupt again to end at once."));
    catchInterrupt();
    return signal;
  }

  /** For a command that has no end of its own. Its silence is no delay, and an interrupt no failure. */
  runUntilInterrupt(): void {
    this.isEndless = true;
    this.stopReminding();
    this.windUpOnInterrupt();
  }

  private stopReminding(): void {
    clearTimeout(this.reminder);
    this.reminder = undefined;
  }

  private async attend(work: () => Result | Promise<Result>): Promise<Result> {
    // The operator has waited since before any code was loaded.
    this.remind(Date.now() - this.reportedAt);
    try {
      return await work();
    } finally {
      this.stopReminding();
      this.view?.close();
    }
  }

  private remind(silentMilliseconds = 0): void {
    clearTimeout(this.reminder);
    this.reminder = setTimeout(
      () => {
        const seconds = Math.round((Date.now() - this.reportedAt) / 1000);
        if (!this.view?.isShown) this.print("stderr", [`still at work after ${seconds} s: ${this.status}`]);
        this.remind();
      },
      quietSeconds * 1000 - silentMilliseconds,
    );
  }
}

/** A job's log may pass for a terminal, but keeps every redrawn line. */
function viewOn(stream: Stream): LiveView | undefined {
  const { TERM, CI } = process.env;
  // Its libraries are ES modules, which Node 21 and 22 before 22.12 cannot require.
  if (!stream.columns || TERM === "dumb" || CI || !process.features.require_module) return undefined;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- import() would pass by the TypeScript loader
  const loaded = require("./live-view") as { LiveView: typeof LiveView };
  return new loaded.LiveView(stream);
}
