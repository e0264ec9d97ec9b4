// One migration, followed to its end. nova reports on it in three places, none of which is enough alone.
import { isBusy, type Migration, type Nova, type Server } from "../../lib/openstack/nova";
import { type Patience, until } from "../../lib/wait";

/** A server and its last migration. */
export interface Standing {
  server?: Server;
  migration?: Migration;
}

/** `finished` is not among them: that is a cold migration or a resize that waits to be confirmed. */
const underWay = [
  ...["accepted", "queued", "preparing", "running"],
  ...["pre-migrating", "migrating", "post-migrating", "confirming", "reverting"],
];

/** For the cleaning up after a server's task has ended. A nova that died meanwhile never closes the record. */
const cleanupSeconds = 120;
/** For an action's last event, which nova writes after it has let go of the server. */
const eventSeconds = 10;

export const isOpen = ({ status }: Migration): boolean => underWay.includes(status) || status === "finished";

export async function standingOf(nova: Nova, id: string): Promise<Standing> {
  const server = await nova.server(id);
  return { server, migration: server && (await nova.lastMigration(id)) };
}

/** Waits until nova is doing nothing to a server, on any host. It outlasts an API that is away meanwhile. */
export function atRest(nova: Nova, id: string, patience: Patience): Promise<Standing> {
  let lastBusy = Date.now();
  const look = async (): Promise<Standing | string> => {
    const { server, migration } = await standingOf(nova, id);
    if (server && isBusy(server)) {
      lastBusy = Date.now();
      return `server ${id} is ${server.task ?? "building"}`;
    }
    // The server was read first, so it may be a step behind its migration.
    const isBehind = server?.status === "VERIFY_RESIZE" && migration?.status === "confirmed";
    const isCleaningUp = isBehind || underWay.includes(migration?.status ?? "");
    return isCleaningUp && Date.now() < lastBusy + cleanupSeconds * 1000
      ? `nova is cleaning up after server ${id}`
      : { server, migration };
  };
  return until(patience, () => look().catch((error: unknown) => (error as Error).message));
}

/** What nova says of the server's last action of a kind, and where to read more. */
export async function whyFailed(nova: Nova, id: string, kind: string): Promise<string> {
  const deadline = Date.now() + eventSeconds * 1000;
  const { action } = await until({ seconds: Infinity, report: () => undefined }, async () => {
    const last = await nova.lastAction(id, kind);
    return last?.events.some(({ result }) => !result) && Date.now() < deadline ? "unfinished" : { action: last };
  });
  const failure = action?.events.find(({ result }) => result === "Error")?.details;
  return `${failure ?? "nova rolled it back"} (look for ${action?.request_id ?? id} in nova's logs)`.replace(
    /\s+/g,
    " ",
  );
}
