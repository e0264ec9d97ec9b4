/** What is going on just now, for a view that is redrawn. The lines of progress say all that matters without it. */
export interface Board {
  /** Without an activity, the work on the node has ended. */
  node(node: string, activity?: string): void;
  /** Without a move, the guest is at rest. `share` is how much of it has been sent, from 0 to 1. */
  guest(node: string, server: { id: string; name: string }, move?: { activity: string; share?: number }): void;
  /** Of the nodes that the command works on. */
  count(ended: number, all: number): void;
}
