// Linux guests on one node, and what must be true of them after a fault.
import assert from "node:assert/strict";
import { waitFor } from "../../support/wait";
import { services } from "../machine/host";
import type { Node } from "../machine/node";
import { parseConsole, type Report } from "./linux-guest";
import { Server } from "./server";
import { Volume } from "./volume";

export class Residents {
  private constructor(
    private readonly home: Node,
    private readonly reports: Map<Server, Report>,
  ) {}

  /** With `volume`, the first also writes to a volume of Cinder's. */
  static async boot(home: Node, length: number, { volume = false } = {}): Promise<Residents> {
    const servers = await Promise.all(Array.from({ length }, () => Server.bootLinux(home)));
    if (volume) await servers[0]?.attachVolume(await Volume.create());
    const reports = new Map<Server, Report>();
    for (const server of servers) reports.set(server, await server.console.booted());
    return new Residents(home, reports);
  }

  get servers(): Server[] {
    return [...this.reports.keys()];
  }

  /** None has been restarted, and each reads back all that it wrote. */
  async assertUndisturbed(): Promise<void> {
    await this.update((server, before) => server.console.assertUndisturbed(before));
  }

  /** Each has booted elsewhere, answers, and finds every write that was acknowledged. Call it before the node returns. */
  async assertRecovered(): Promise<void> {
    await this.update(async (server) => {
      const last = parseConsole(await server.consoleOn(this.home));
      assert.deepEqual(last.errors, []);
      await waitFor(`server ${server.id} to leave`, async () => (await server.node()) !== this.home, 300);
      const now = await assertRestartedWhole(server, last);
      const address = await server.address();
      await waitFor(`${address} to answer`, () => services.sh(`ping -c 1 -W 1 ${address}`));
      return now;
    });
  }

  /** Each has booted again, wherever that is, and finds what its console had told of by `noteWrites`. */
  async assertRestarted(): Promise<void> {
    await this.update(assertRestartedWhole);
  }

  async noteWrites(): Promise<void> {
    await this.update((server) => server.console.booted());
  }

  private async update(next: (server: Server, before: Report) => Promise<Report>): Promise<void> {
    await Promise.all([...this.reports].map(async ([one, before]) => this.reports.set(one, await next(one, before))));
  }
}

async function assertRestartedWhole(server: Server, last: Report): Promise<Report> {
  const now = await server.console.until(
    "the guest to boot again with all its disks",
    (report) => report.boot !== last.boot && report.disks.length === last.disks.length && report,
    300,
  );
  await server.settle("ACTIVE");
  for (const { serial, count } of last.disks) {
    const found = now.disks.find((disk) => disk.serial === serial)?.found ?? 0;
    assert.ok(found >= count, `block ${count} was acknowledged, and the disk now ends at ${found}`);
  }
  return now;
}
