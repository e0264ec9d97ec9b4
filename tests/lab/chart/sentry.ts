import { readdirSync, readFileSync } from "node:fs";
import type { Node } from "../machine/node";

/** Looks at nodes twenty times a second, through the machine's /proc, which costs no process. */
export class Sentry {
  /** Each different thing that it has seen, such as "the address is on node1". */
  readonly seen = new Set<string>();
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly nodes: Node[],
    private readonly address: string,
  ) {
    this.timer = setInterval(() => {
      this.look();
    }, 50);
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private look(): void {
    // Looking twice keeps an address that moves between two glances from counting on both nodes.
    const holders = this.nodes.filter((node) => this.holds(node)).filter((node) => this.holds(node));
    if (holders.length > 0) this.seen.add(`the address is on ${holders.map(({ name }) => name).join(" and ")}`);
    for (const node of this.nodes) {
      const daemons = libvirtdsOn(node);
      if (daemons.length > 0) this.seen.add(`${node.name} runs ${daemons.join(" and ")}`);
    }
  }

  private holds(node: Node): boolean {
    return readFileSync(`/proc/${node.pid}/net/fib_trie`, "utf8").includes(`-- ${this.address}\n`);
  }
}

/** Whose they are. Only the stack's names a pid file, and a child that one has just forked is not a second. */
function libvirtdsOn(node: Node): string[] {
  const proc = `/proc/${node.pid}/root/proc`;
  const read = (pid: string, file: string): string => {
    try {
      return readFileSync(`${proc}/${pid}/${file}`, "utf8");
    } catch {
      return ""; // It has just ended.
    }
  };
  const commands = readdirSync(proc)
    .filter((pid) => /^\d+$/.test(pid) && read(pid, "comm") === "libvirtd\n")
    .map((pid) => read(pid, "cmdline"))
    .filter((command) => command.includes("--listen"));
  return [
    ...new Set(commands.map((command) => `the ${command.includes("--pid-file") ? "stack" : "chart"}'s libvirtd`)),
  ];
}
