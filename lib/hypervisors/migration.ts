// One migration, followed to its end. nova reports on it in three places, none of which is enough alone.
import { setTimeout as sleep } from "node:timers/promises";
import type { Progress } from "../board";
import { isBusy, type Migration, type Nova, type Server } from "../openstack/nova";
import { SignInRefused } from "../openstack/session";
import { type Patience, Timeout, until } from "../wait";
import { MigrationWatch } from "./migration-watch";

/** A server and its last migration. */
export interface ServerState {
  server?: Server;
  migration?: Migration;
}

export interface Following extends Patience {
  /** A live migration from this host is aborted when it makes no progress. */
  abortsFrom?: string;
  /** Shared by one host's migrations, since one that is queued gets nearer whenever another makes progress. */
  queue?: { movedAt: number };
  /** For an evacuation, whose record may be missing from a list, or stay open because nova has used an older one. */
  evacuatesFrom?: string;
  /** For the board. */
  show?: (server: Server, move?: Progress) => void;
}

/** `finished` is not among them: that is a cold migration or a resize that waits to be confirmed. */
const underWay = [
  ...["accepted", "queued", "preparing", "running", "running (post-copy)"],
  ...["pre-migrating", "migrating", "post-migrating", "confirming", "reverting"],
];

/** For the cleaning up after a server's task has ended. A nova that died meanwhile never closes the record. */
const cleanupSeconds = 120;
/** With room for two machines' clocks to differ. */
const staleSeconds = 900;
/** For an action's last event, which nova writes after it has let go of the server. */
const eventSeconds = 10;
/** nova writes a live migration's counters every 5 s. */
const counterSeconds = 5;
/** A cold migration shows no progress while it copies disks. This allows for 50 MiB/s. */
const copySecondsPerGiB = 20;

/** The pause between two looks is a share of the time so far, within these limits. */
const pauses = { share: 0.1, leastSeconds: 1, mostSeconds: 5 };

/** All that one command follows share one. */
const watches = new WeakMap<Nova, MigrationWatch>();

export const isOpen = ({ status }: Migration): boolean => underWay.includes(status) || status === "finished";

/** As far as its record says. One whose server has a task may be so although this is false. */
export function isUnderWay({ status, updatedAt }: Migration): boolean {
  return underWay.includes(status) && !(Date.now() - updatedAt > staleSeconds * 1000);
}

export async function stateOfServer(nova: Nova, id: string): Promise<ServerState> {
  const server = await nova.server(id);
  return { server, migration: server && (await nova.lastMigration(id)) };
}

/**
 * Waits until nova is doing nothing to a server, on any host. `seconds` counts from the last progress. It outlasts an
 * API that is away meanwhile.
 */
export async function atRest(
  nova: Nova,
  id: string,
  following: Following,
): Promise<ServerState & { wasAborted?: true }> {
  const { seconds, abortsFrom, evacuatesFrom, queue = { movedAt: 0 }, report, show, signal } = following;
  const startedAt = Date.now();
  const progress = { stage: "", at: Date.now(), bytes: 0, countedAt: Date.now(), copySeconds: 0 };
  let lastBusy = Date.now();
  let wasAborted: true | undefined;
  let shown: Server | undefined;
  let share: number | undefined;
  let record: Migration | undefined;
  const isStalled = (): boolean => Date.now() - progress.at > (seconds + progress.copySeconds) * 1000;

  const look = async (): Promise<ServerState | string> => {
    const { server, migration } = await stateOfServer(nova, id);
    record = migration;
    const stage = `${server?.task ?? ""} ${migration?.status ?? ""}`;
    if (stage !== progress.stage) Object.assign(progress, { stage, at: Date.now() });
    if (!server || !isBusy(server)) {
      // The server was read first, so it may be a step behind its migration. A slow cell hides that altogether.
      const isBehind = server?.status === "VERIFY_RESIZE" && (!migration || migration.status === "confirmed");
      const isCleaningUp = evacuatesFrom
        ? server?.host === evacuatesFrom && (!migration || isUnderWay(migration))
        : isBehind || (migration !== undefined && isUnderWay(migration));
      const mayLast = isCleaningUp && Date.now() < lastBusy + cleanupSeconds * 1000;
      progress.at = Date.now();
      if (server && mayLast) show?.((shown = server), { activity: "being cleaned up" });
      return mayLast ? `nova is cleaning up after server ${server?.name ?? id}` : { server, migration };
    }

    lastBusy = Date.now();
    progress.copySeconds = server.task === "resize_migrating" ? server.flavor.diskGiB * copySecondsPerGiB : 0;
    if (server.task === "migrating" && Date.now() - progress.countedAt >= counterSeconds * 1000) {
      const live = await nova.liveMigrationOf(id);
      if (live && live.bytesSent > progress.bytes) Object.assign(progress, { bytes: live.bytesSent, at: Date.now() });
      progress.countedAt = Date.now();
      share = live?.share ?? share;
      queue.movedAt = Math.max(queue.movedAt, progress.at);
      if (migration?.status === "queued") progress.at = queue.movedAt;
      if (live && isStalled() && server.host === abortsFrom && !wasAborted) {
        report(`the migration of server ${server.name} has made no progress in ${seconds} s; aborting it`);
        await nova.abortLiveMigration(id, live.number);
        [wasAborted, progress.at] = [true, Date.now()];
      }
    }
    show?.((shown = server), { activity: activityOf(server, migration), share });
    return `server ${server.name} is ${describeTask(server)}`;
  };

  const watch = watches.get(nova) ?? new MigrationWatch(nova, ({ status }) => !underWay.includes(status));
  watches.set(nova, watch);
  // It looks several times before it calls a migration stalled.
  const pause = (): Promise<unknown> =>
    watch.isCrowded && record && underWay.includes(record.status)
      ? watch.pause(record, seconds / 4, signal)
      : pauseAfter(Date.now() - startedAt, signal);
  watch.followers++;
  const state = await until({ seconds: Infinity, report, signal, pause, quiet: true }, async () => {
    const found = await look().catch((error: unknown) => {
      if (error instanceof SignInRefused || signal?.aborted) throw error;
      return (error as Error).message;
    });
    // Later than the abort, which comes at the next count.
    const isOver = Date.now() - progress.at > (seconds + progress.copySeconds + 2 * counterSeconds) * 1000;
    if (typeof found === "string" && isOver) throw new Timeout(`after ${seconds} s without progress, ${found}`);
    return found;
  }).finally(() => {
    watch.followers--;
    if (shown) show?.(shown);
  });
  return { ...state, ...(wasAborted && { wasAborted }) };
}

function pauseAfter(milliseconds: number, signal?: AbortSignal): Promise<unknown> {
  const { share, leastSeconds, mostSeconds } = pauses;
  const length = Math.min(Math.max(milliseconds * share, leastSeconds * 1000), mostSeconds * 1000);
  return sleep(Math.round(length), undefined, { signal }).catch(() => undefined);
}

/** A server's last migration may be long over, and have nothing to do with its task. */
function activityOf(server: Server, migration?: Migration): string {
  const { status, destination } = migration && isOpen(migration) ? migration : {};
  return `${status === "queued" ? status : describeTask(server)}${destination ? ` to ${destination}` : ""}`;
}

export function describeTask({ task }: Server): string {
  if (task?.startsWith("resize_")) return task === "resize_confirming" ? "being confirmed" : "moving cold";
  return task?.startsWith("rebuild") ? "being rebuilt" : (task?.replaceAll("_", " ") ?? "building");
}

/** What nova says of the server's last action of a kind, and where to read more. */
export async function whyFailed(nova: Nova, id: string, kind: string): Promise<string> {
  const deadline = Date.now() + eventSeconds * 1000;
  const { action } = await until({ seconds: Infinity, report: () => undefined, quiet: true }, async () => {
    const last = await nova.lastAction(id, kind);
    return last?.events.some(({ result }) => !result) && Date.now() < deadline ? "unfinished" : { action: last };
  });
  const failure = action?.events.find(({ result }) => result === "Error")?.details;
  return `${failure ?? "nova rolled it back"} (look for ${action?.request_id ?? id} in nova's logs)`.replace(
    /\s+/g,
    " ",
  );
}
