import { createHash } from "node:crypto";

/** The same name always gives the same choices. */
export class Dice {
  private throws = 0;

  constructor(private readonly name: string) {}

  shuffle<T>(items: readonly T[]): T[] {
    const ranked = items.map((item) => ({ item, rank: this.next() }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
  }

  private next(): number {
    return createHash("sha256").update(`${this.name}/${this.throws++}`).digest().readUInt32BE();
  }
}
