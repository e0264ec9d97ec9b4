// Paces the looks at many migrations. Each look costs nova up to three requests, and a fleet moves hundreds of guests at
// once. So a crowd looks seldom, and one list of all that has changed says when a look is worth it. Nothing rests on that
// list: without it a migration's end is only seen later.
import { setTimeout as sleep } from "node:timers/promises";
import type { Migration, Nova } from "../openstack/nova";

/** Up to this many look as often as they like. */
const fewMigrations = 16;
const looksEachSecond = 8;
const longestPauseSeconds = 30;
const listSeconds = 1;
/** nova's times are whole seconds, and a record may be committed after a newer one. */
const overlapSeconds = 2;

export class MigrationWatch {
  /** How many migrations are being followed. */
  followers = 0;
  /** By migration. */
  private readonly sleepers = new Map<string, () => void>();
  /** The time of the last change that is known, by nova's clock. */
  private newest = 0;
  private isListing = false;

  constructor(
    private readonly nova: Nova,
    private readonly hasEnded: (migration: Migration) => boolean,
  ) {}

  get isCrowded(): boolean {
    return this.followers > fewMigrations;
  }

  /** Until the migration has ended, its turn has come, or the signal fires. */
  pause({ id, updatedAt }: Migration, mostSeconds: number, signal?: AbortSignal): Promise<void> {
    const seconds = Math.min(this.followers / looksEachSecond, longestPauseSeconds, mostSeconds);
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", wake);
        this.sleepers.delete(id);
        resolve();
      };
      const timer = setTimeout(wake, Math.round(seconds * 1000));
      signal?.addEventListener("abort", wake);
      this.sleepers.set(id, wake);
      if (signal?.aborted) wake();
      else if (!this.isListing) void this.keepListing(updatedAt);
    });
  }

  private async keepListing(since: number): Promise<void> {
    [this.isListing, this.newest] = [true, Math.max(this.newest, since)];
    for (;;) {
      await sleep(listSeconds * 1000);
      if (this.sleepers.size === 0) break;
      const changed = await this.nova.migrationsChangedSince(this.newest - overlapSeconds * 1000).catch(() => []);
      for (const migration of changed) {
        this.newest = Math.max(this.newest, migration.updatedAt);
        if (this.hasEnded(migration)) this.sleepers.get(migration.id)?.();
      }
    }
    this.isListing = false;
  }
}
