import assert from "node:assert/strict";
import { checkoutOf } from "../build/releases";
import {
  assertUnnoticed,
  cephUuid,
  connectCloud,
  describeFailure,
  discharge,
  enlist,
  type Failure,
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
import { assertRestarts, type Stop, stopsDuring } from "../drivers/turnover";

const oneAtATime = { rollout: { nodesAtOnce: 1 } };
const names = ["node1", "node2", "node3"];

/** The last look at an old nova's work is a little before its stop, and a request needs a moment to show there. */
const unseenSeconds = 5;
/** nova gives these no task state, so nobody can see them. They stop no guest. */
const taskless = /^(attach|detach|confirm) /;

function metTheStop({ operation, hosts, start, end }: Failure, { node, from, to }: Stop): boolean {
  const wasUnseen = taskless.test(operation) || start.getTime() >= from - unseenSeconds * 1000;
  const wasThere = hosts.length === 0 || hosts.some((host) => host.startsWith(node));
  return wasUnseen && wasThere && start.getTime() <= to && end.getTime() >= from;
}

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

  it("are upgraded with nothing replaced, no write lost, and no failure but in an old nova's stop", async () => {
    const uuid = await cephUuid();
    await useProgram();

    const { result, failures } = await underLoad({ seed: 2 }, () => {
      const upgrade = assertRestarts("nova-compute", names, () => up(oneAtATime));
      return Promise.all([upgrade, stopsDuring("nova-compute", upgrade)]);
    });

    const [{ changes }, stops] = result;
    for (const { node, from, to } of stops)
      console.log(`${node}'s old nova stopped at ${new Date(from).toISOString()}, in ${(to - from) / 1000} s`);
    assert.deepEqual(
      changes.filter(({ op }) => op !== "update" && op !== "create"),
      [],
    );
    assert.equal(await cephUuid(), uuid);
    await assertUndisturbed();
    const unexcused = failures.filter((failure) => !stops.some((stop) => metTheStop(failure, stop)));
    assert.deepEqual(unexcused.map(describeFailure), []);
  });

  it("then take a change that no tenant notices", async () => {
    const change = { ...oneAtATime, nova: { conf: { DEFAULT: { max_concurrent_builds: 9 } } } };

    const outcome = await underLoad({ seed: 3 }, () => assertRestarts("nova-compute", names, () => up(change)));

    assertUnnoticed(outcome);
    await assertUndisturbed();
  });
});
