import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { lock } from "proper-lockfile";

export const cacheDirectory = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "openstack-compute");

/** A folder in the cache, named after everything that its content depends on. */
export class CacheEntry {
  readonly directory: string;
  private readonly marker: string;

  constructor(name: string, sources: unknown) {
    const digest = createHash("sha256").update(JSON.stringify(sources)).digest("hex");
    this.directory = join(cacheDirectory, `${name}-${digest.slice(0, 12)}`);
    this.marker = join(this.directory, ".complete");
  }

  get complete(): boolean {
    return existsSync(this.marker);
  }

  /** Has `create` make the folder, unless it is complete. Of several processes, one creates and the others wait. */
  async ensure(create: (directory: string) => Promise<unknown>): Promise<string> {
    if (!this.complete) {
      await mkdir(cacheDirectory, { recursive: true });
      const release = await this.lock();
      await this.createOnce(create).finally(release);
    }
    return this.directory;
  }

  private async createOnce(create: (directory: string) => Promise<unknown>): Promise<void> {
    if (this.complete) return;
    // Made in place, over what an interrupted attempt left: a conda environment cannot be moved.
    await rm(this.directory, { recursive: true, force: true });
    await create(this.directory);
    await writeFile(this.marker, "");
  }

  private async lock(): Promise<() => Promise<void>> {
    const options = { realpath: false, stale: 60_000 };
    return lock(this.directory, options).catch(() => {
      console.error(`Waiting, for up to an hour, for another process to finish ${this.directory}`);
      return lock(this.directory, { ...options, retries: { retries: 3600, factor: 1, minTimeout: 1000 } });
    });
  }
}
