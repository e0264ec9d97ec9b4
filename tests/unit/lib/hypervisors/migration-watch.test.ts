import assert from "node:assert/strict";
import { mock } from "node:test";
import { setImmediate as yieldToPromises } from "node:timers/promises";
import { atRest } from "../../../../lib/hypervisors/migration";
import { Nova } from "../../../../lib/openstack/nova";
import type { Session } from "../../../../lib/openstack/session";
import { useOwnClock } from "../../../support/fake-cluster";

/** nova's clock is not the operator's. */
const skew = -3_600_000;

/** Follows migrations that end between 100 and 110 s. Gives how late the last end was seen, and the requests. */
async function follow(count: number, { listFails = false } = {}): Promise<{ lateSeconds: number; asked: string[] }> {
  const began = Date.now();
  const endOf = (id: number): number => began + 100_000 + (id % 10) * 1000;
  const isOver = (id: number): boolean => Date.now() >= endOf(id);
  const writtenAt = (id: number): number => Math.min(Date.now(), endOf(id)) + skew;
  const recordOf = (id: number): object => ({
    uuid: `migration-${id}`,
    status: isOver(id) ? "completed" : "running",
    updated_at: new Date(writtenAt(id)).toISOString().replace("Z", ""),
  });
  const ids = Array.from({ length: count }, (_, id) => id);
  const asked: string[] = [];
  const session: Session = async (_, path) => {
    asked.push(path);
    await Promise.resolve();
    const query = new URLSearchParams(path.split("?")[1]);
    const since = query.get("changes-since");
    if (since && listFails) throw new Error("nova answers 403");
    if (since) return { migrations: ids.filter((id) => writtenAt(id) >= Date.parse(since)).map(recordOf) };
    if (query.has("instance_uuid")) return { migrations: [recordOf(Number(query.get("instance_uuid")))] };
    if (path.endsWith("/migrations")) return { migrations: [{ id: 1, memory_processed_bytes: Date.now() }] };
    const task = isOver(Number(path.split("/")[1])) ? null : "migrating";
    const fields = { "OS-EXT-SRV-ATTR:host": "kvm1", "os-extended-volumes:volumes_attached": [], flavor: {} };
    return { server: { ...fields, "OS-EXT-STS:task_state": task } };
  };

  const nova = new Nova(session);
  const late: number[] = [];
  for (const id of ids) {
    void atRest(nova, String(id), { seconds: 900, report: () => undefined }).then(({ migration }) =>
      late.push(migration?.status === "completed" ? (Date.now() - endOf(id)) / 1000 : NaN),
    );
  }
  while (late.length < count) {
    assert.ok(Date.now() - began < 300_000, "a migration's end was never seen");
    await yieldToPromises();
    mock.timers.tick(250);
  }
  return { lateSeconds: Math.max(...late), asked };
}

describe("following many migrations", () => {
  useOwnClock();

  it("asks nova little, and still sees each end soon", async () => {
    const { lateSeconds, asked } = await follow(400);
    assert.ok(asked.length / 110 < 50, `${asked.length} requests in 110 s`);
    assert.ok(lateSeconds <= 5, `an end was seen after ${lateSeconds} s`);
  });

  it("sees each end without the list of changes too", async () => {
    const { lateSeconds } = await follow(400, { listFails: true });
    assert.ok(lateSeconds > 5 && lateSeconds <= 31, `an end was seen after ${lateSeconds} s`);
  });

  it("asks for no list of the whole cloud for one host's migrations", async () => {
    const { asked } = await follow(4);
    assert.ok(!asked.some((path) => path.includes("changes-since")));
  });
});
