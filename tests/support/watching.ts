// A fake site on which `computectl watch` runs. Call `useOwnClock` first.
import assert from "node:assert/strict";
import type { Ran } from "./computectl";
import { bmcConfig } from "./fake-bmcs";
import { stage } from "./fake-cloud";
import { FakeSite } from "./fake-site";

export class WatchedSite extends FakeSite {
  private readonly replicas: (() => Promise<Ran<unknown>>)[] = [];

  constructor(layout = ["default", "default", "default"], config: object = bmcConfig) {
    super(layout, config);
  }

  /** Starts a replica, and lets it hear each node. It gives a way to end it as Kubernetes would. */
  async watch(flags = ""): Promise<() => Promise<Ran<unknown>>> {
    const terminate = new AbortController();
    const ran = this.start(`watch ${flags}`, terminate.signal);
    const stop = (): Promise<Ran<unknown>> => this.cluster.run(() => (terminate.abort(), ran));
    this.replicas.push(stop);
    await this.pass(15);
    return stop;
  }

  async stopAll(): Promise<void> {
    for (const stop of this.replicas) await stop();
  }

  /** Such as `Fenced: It fell silent…`, the oldest first. */
  eventsOf(node: string): string[] {
    return this.cluster.events
      .filter(({ involvedObject }) => involvedObject.name === node)
      .map(({ reason, message }) => `${reason}: ${message}`);
  }

  reasonsOf(node: string): string[] {
    return this.eventsOf(node).map((line) => line.replace(/:.*/s, ""));
  }

  async untilEvent(node: string, like: RegExp, seconds = 600): Promise<void> {
    const end = Date.now() + seconds * 1000;
    const hasCome = (): boolean => this.eventsOf(node).some((line) => like.test(line));
    await this.cluster.run(async () => {
      while (!hasCome() && Date.now() < end) await stage(0.5);
    });
    assert.ok(hasCome(), `no ${String(like)} among:\n${this.eventsOf(node).join("\n")}`);
  }

  serversOn(node: string): string[] {
    return [...this.cloud.servers.values()].filter(({ host }) => host?.node === node).map(({ id }) => id);
  }
}
