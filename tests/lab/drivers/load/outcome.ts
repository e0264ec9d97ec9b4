// What a load did, and how to print and judge it.
import assert from "node:assert/strict";

export type OperationName =
  | "create"
  | "delete"
  | "resize"
  | "confirm resize"
  | "revert resize"
  | "snapshot"
  | "rebuild"
  | "soft reboot"
  | "hard reboot"
  | "stop"
  | "start"
  | "attach volume"
  | "detach volume"
  | "attach port"
  | "detach port";

export interface Fault {
  kind: "refused" | "ERROR" | "action failed" | "wrong end state" | "dropped" | "timeout";
  /** In nova's words, where it has any. */
  reason: string;
}

export interface Attempt {
  operation: OperationName;
  /** Empty if nova refused to create it. */
  server: string;
  /** Each host that the server was seen on, in order. */
  hosts: string[];
  start: Date;
  end: Date;
  fault?: Fault;
}

export type Failure = Attempt & { fault: Fault };

/** What remains of a server that its owner has deleted. */
export interface Leftover {
  kind: "server" | "domain" | "folder" | "disk";
  /** A node's name, "nova" or "Ceph". */
  place: string;
  name: string;
}

export interface Outcome {
  seed: number;
  seconds: number;
  operations: Attempt[];
  failures: Failure[];
  leftovers: Leftover[];
}

export function describeFailure({ operation, server, hosts, start, end, fault }: Failure): string {
  const [from, to] = [start, end].map((time) => time.toISOString().slice(11, 19));
  const where = hosts.join(" and ") || "no host";
  return `${from} to ${to}, ${operation} of ${server || "a server"} on ${where}: ${fault.kind}: ${fault.reason}`;
}

function describeLeftover({ kind, place, name }: Leftover): string {
  return `left behind: ${kind} ${name} (${place})`;
}

/** The counts by operation, and then each failure and leftover. */
export function describeLoad({ seed, seconds, operations, failures, leftovers }: Outcome): string {
  const rows = [...new Set(operations.map(({ operation }) => operation))].sort().map((name) => {
    const own = operations.filter(({ operation }) => operation === name);
    const longest = Math.max(...own.map(({ start, end }) => end.getTime() - start.getTime())) / 1000;
    const counts = [own.length, own.filter(({ fault }) => fault).length, `${longest.toFixed(0)} s`];
    return name.padEnd(16) + counts.map((count) => String(count).padStart(9)).join("");
  });
  return [
    `${operations.length} operations in ${seconds.toFixed(0)} s with seed ${seed}, of which ${failures.length} failed`,
    `${"".padEnd(16)}    tried   failed  longest`,
    ...rows,
    ...failures.map(describeFailure),
    ...leftovers.map(describeLeftover),
  ].join("\n");
}

/** Nothing is left behind, and nothing failed but what `unavoidable` accepts. */
export function assertUnnoticed(outcome: Outcome, unavoidable: (failure: Failure) => boolean = () => false): void {
  const failures = outcome.failures.filter((failure) => !unavoidable(failure));
  assert.deepEqual([...failures.map(describeFailure), ...outcome.leftovers.map(describeLeftover)], []);
}
