// The board on a terminal: the work in progress, redrawn below the lines that scroll.
import truncate from "cli-truncate";
import { createLogUpdate } from "log-update";
import type { Board, Progress } from "../lib/board";
import { layoutOf, type NodeAtWork, type Work } from "./live-layout";
import { type Stream, textOf } from "./output";

const redrawMilliseconds = 250;
/** The rest is left to the lines of progress. */
const shareOfScreen = 2 / 3;
const leastHeight = 3;
/** A terminal may give a character more room than Unicode does. A line that wrapped would never be erased. */
const unwrapped = (text: string): string => `\u001b[?7l${text}\u001b[?7h`;

export class LiveView implements Board {
  private readonly work: Work = { since: Date.now(), nodes: new Map() };
  private readonly screen;
  private readonly timer = setInterval(() => this.draw(), redrawMilliseconds).unref();
  private redraw?: NodeJS.Immediate;
  private height = 0;

  constructor(private readonly terminal: Stream) {
    const write = (text: string): unknown => terminal.write(unwrapped(text));
    const stream = Object.create(terminal, { write: { value: write } }) as NodeJS.WritableStream;
    // A cursor that is never hidden needs no restoring, whichever signal ends or suspends the process.
    this.screen = createLogUpdate(stream, { showCursor: true });
  }

  get isShown(): boolean {
    return this.height > 0;
  }

  node(name: string, activity?: string): void {
    if (activity === undefined) this.work.nodes.delete(name);
    else this.nodeNamed(name).activity = activity;
  }

  guest(node: string, { id, name }: { id: string; name: string }, move?: Progress): void {
    const { guests, activity } = this.nodeNamed(node);
    if (move) guests.set(id, { ...move, name, since: guests.get(id)?.since ?? Date.now() });
    else guests.delete(id);
    if (activity === undefined && guests.size === 0) this.node(node);
  }

  count(ended: number, all: number): void {
    this.work.count = { ended, all };
  }

  /** For a line that is about to be printed. The view comes back below it, once for a whole burst of lines. */
  makeWay(): void {
    if (!this.isShown) return;
    this.erase();
    this.redraw = setImmediate(() => this.draw());
  }

  close(): void {
    clearInterval(this.timer);
    clearImmediate(this.redraw);
    this.erase();
  }

  private nodeNamed(name: string): NodeAtWork {
    const node = this.work.nodes.get(name) ?? { name, since: Date.now(), guests: new Map() };
    this.work.nodes.set(name, node);
    return node;
  }

  private erase(): void {
    if (this.isShown) this.screen.clear();
    this.height = 0;
  }

  private draw(): void {
    const { columns = 0, rows = 0 } = this.terminal;
    const room = Math.floor(rows * shareOfScreen);
    const lines = this.work.nodes.size > 0 && room >= leastHeight ? layoutOf(this.work, room) : [];
    // log-update rewrites only the lines that differ, and does not shift those after them.
    if (lines.length !== this.height) this.erase();
    if (lines.length === 0) return;
    const hasColours = this.terminal.hasColors?.();
    this.screen(lines.map((line) => truncate(textOf([line], hasColours).trimEnd(), columns - 1)).join("\n"));
    this.height = lines.length;
  }
}
