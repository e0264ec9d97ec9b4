// Numbers that are the same for a seed on every machine.
import assert from "node:assert";
import { createHash } from "node:crypto";

export class Random {
  private block = Buffer.alloc(0);
  private offset = 0;
  private blocks = 0;

  constructor(private readonly seed: string) {}

  /** Never either end. */
  between(low = 0, high = 1): number {
    if (this.offset === this.block.length) {
      this.block = createHash("sha512").update(`${this.seed} ${this.blocks++}`).digest();
      this.offset = 0;
    }
    this.offset += 4;
    return low + ((high - low) * (this.block.readUInt32BE(this.offset - 4) + 0.5)) / 2 ** 32;
  }

  /** With both ends. */
  whole(low: number, high: number): number {
    return Math.floor(this.between(low, high + 1));
  }

  chance(share: number): boolean {
    return this.between() < share;
  }

  normal(mean: number, deviation: number): number {
    return mean + deviation * Math.sqrt(-2 * Math.log(this.between())) * Math.cos(this.between(0, 2 * Math.PI));
  }

  logNormal(median: number, sigma: number): number {
    return median * Math.exp(this.normal(0, sigma));
  }

  pareto(least: number, shape: number): number {
    return least / this.between() ** (1 / shape);
  }

  /** A key, as often as its weight says. */
  weighted(weights: Record<number, number>): number {
    let left = this.between() * Object.values(weights).reduce((sum, one) => sum + one, 0);
    return Number(Object.entries(weights).find(([, weight]) => (left -= weight) < 0)?.[0]);
  }

  among<T>(items: T[]): T {
    return items[this.whole(0, items.length - 1)] ?? assert.fail("there is nothing to choose from");
  }
}
