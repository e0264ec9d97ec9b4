/** What is going on just now, for a view that is redrawn. The lines of progress say all that matters without it. */
export interface Board {
  /** Without an activity, the work on the node has ended. */
  node(node: string, activity?: string): void;
  /** Without a move, the guest is at rest. */
  guest(node: string, server: { id: string; name: string }, move?: Progress): void;
  /** Of the nodes that the command works on. */
  count(ended: number, all: number): void;
}

export interface Progress {
  activity: string;
  /** How much of the guest has been sent, from 0 to 1. */
  share?: number;
}

/** For a command's work on each of `all` nodes. A node is on the board while its work runs, and is counted when that ends. */
export function onBoard<Item extends { node: string }, Result>(
  board: Board | undefined,
  { activity, all }: { activity: string; all: number },
  work: (item: Item) => Promise<Result>,
): (item: Item) => Promise<Result> {
  let ended = 0;
  board?.count(ended, all);
  return (item) => {
    board?.node(item.node, activity);
    return work(item).finally(() => {
      board?.node(item.node);
      board?.count(++ended, all);
    });
  };
}
