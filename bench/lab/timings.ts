import { median } from "../median";

export const runs = 5;

/** Seconds, one for each run. */
export type Timings = Record<"ours" | "upstream", number[]>;

export function describe(seconds: number[]): string {
  return `${median(seconds).toFixed(2)} s (${Math.min(...seconds).toFixed(2)} to ${Math.max(...seconds).toFixed(2)})`;
}

/** Prints the medians and their ratio. A ratio above the goal makes the benchmark fail. */
export function report(what: string, { ours, upstream }: Timings, goal = Infinity, baseline = "upstream"): void {
  const ratio = median(ours) / median(upstream);
  const passes = ratio <= goal;
  console.log(
    `${passes ? "ok  " : "FAIL"} ${what}: ${describe(ours)}, ${baseline} ${describe(upstream)}, ratio ${ratio.toFixed(2)}`,
  );
  if (!passes) process.exitCode = 1;
}
