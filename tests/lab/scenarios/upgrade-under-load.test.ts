import assert from "node:assert/strict";
import { checkoutOf } from "../build/releases";
import {
  assertUnnoticed,
  cephUuid,
  connectCloud,
  discharge,
  enlist,
  node1,
  node2,
  node3,
  Server,
  underLoad,
  up,
  useProgram,
  Volume,
  wipe,
} from "../drivers";
import type { Report } from "../drivers/linux-guest";
import { assertRestarts } from "../drivers/turnover";

const oneAtATime = { rollout: { nodesAtOnce: 1 } };
const names = ["node1", "node2", "node3"];

// The second step goes on from the first.
describe("three nodes of release 0.2.0, with tenants at work and Linux guests that verify their disks", () => {
  const reports = new Map<Server, Report>();

  async function assertUndisturbed() {
    for (const [server, report] of reports) reports.set(server, await server.console.assertUndisturbed(report));
  }

  before(async () => {
    const [release] = await Promise.all([checkoutOf("0.2.0"), wipe()]);
    await useProgram(release);
    await up();
    await Promise.all([connectCloud(), enlist(node3)]);
    const [first, second, volume] = await Promise.all([
      Server.bootLinux(node1),
      Server.bootLinux(node2),
      Volume.create(),
    ]);
    await second.attachVolume(volume);
    for (const server of [first, second]) reports.set(server, await server.console.booted());
  });

  after(async () => {
    await useProgram();
    await Server.deleteAll();
    await Volume.deleteAll();
    await discharge(node3);
    await wipe();
  });

  // The old pods cannot go quiet, so what the tenants meet is printed and not judged.
  it("are upgraded with nothing replaced, and no guest loses a write", async () => {
    const uuid = await cephUuid();
    await useProgram();

    const { result } = await underLoad({ seed: 2 }, () => assertRestarts("nova-compute", names, () => up(oneAtATime)));

    assert.deepEqual(
      result.changes.filter(({ op }) => op !== "update" && op !== "create"),
      [],
    );
    assert.equal(await cephUuid(), uuid);
    await assertUndisturbed();
  });

  it("then take a change that no tenant notices", async () => {
    const change = { ...oneAtATime, nova: { conf: { DEFAULT: { max_concurrent_builds: 9 } } } };

    const outcome = await underLoad({ seed: 3 }, () => assertRestarts("nova-compute", names, () => up(change)));

    assertUnnoticed(outcome);
    await assertUndisturbed();
  });
});
