// Linux guests that write to their disks and live-migrate from node to node, while a scenario does something else.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { nova } from "../cloud/openstack-api";
import type { Node } from "../machine/node";
import { isHeld } from "./hypervisors";
import type { Report } from "./linux-guest";
import type { Server } from "./server";

export interface Circuit {
  /** Waits until each guest has been to every node, in migrations that all begin after this call. */
  lap(): Promise<void>;
}

/**
 * Moves one guest after another to the next of `nodes`, until `work` ends. It fails if a migration does, or if a guest
 * restarts or does not read back what it wrote. Attach volumes first: the disks that count are those at the start.
 */
export async function whileMigrating<T>(
  servers: Server[],
  nodes: Node[],
  work: (circuit: Circuit) => Promise<T>,
): Promise<T> {
  const guests = await Promise.all(servers.map(async (server) => ({ server, before: await server.console.booted() })));
  const progress = new EventEmitter();
  const state = { moves: 0, isOver: false };

  const circulate = async (): Promise<void> => {
    while (!state.isOver) {
      const guest = guests[state.moves % guests.length];
      assert.ok(guest, "there is no guest to migrate");
      await moveOn(guest.server, guest.before, nodes);
      state.moves++;
      progress.emit("move");
    }
  };
  const circulating = circulate();
  const lap = async (): Promise<void> => {
    // One more, for the move that is under way.
    const goal = state.moves + 1 + guests.length * nodes.length;
    while (state.moves < goal && !state.isOver) await Promise.race([once(progress, "move"), circulating]);
  };
  const working = work({ lap }).finally(() => (state.isOver = true));

  await Promise.allSettled([circulating, working]);
  console.log(`lab: ${state.moves} live migrations succeeded`);
  await circulating;
  return working;
}

async function moveOn(server: Server, before: Report, nodes: Node[]): Promise<void> {
  const source = await server.node();
  const target = nodes[(nodes.indexOf(source) + 1) % nodes.length];
  assert.ok(target && target !== source, "there is no other node to migrate to");
  do await server.liveMigrate(target);
  while (await wasTooLate(server, target));
  // nova leaves a server ACTIVE where it was when its migration fails.
  assert.equal((await server.node()).name, target.name, `the migration of ${server.id} from ${source.name} failed`);
  await server.console.assertUndisturbed(before);
}

/** A rollout may hold the target just before the scheduler looks at it. No migration has begun then. */
async function wasTooLate({ id }: Server, target: Node): Promise<boolean> {
  const path = `/os-migrations?instance_uuid=${id}&limit=1`;
  const [latest] = (await nova.get<{ migrations: { dest_compute: string | null }[] }>(path)).migrations;
  return latest?.dest_compute === null && isHeld(target);
}
