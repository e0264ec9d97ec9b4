// What only a node knows. The rollout asks its pods, so that they need no right to write to the API.
import { type Ask, runsGuests } from "../daemon";
import type { Client } from "../kube/client";
import type { Member } from "./fleet";
import { askStatus } from "./status";

/** The guests that are leaving or reaching the node of these pods. */
export async function migratingGuests(client: Client, neighbours: Member[]): Promise<string[]> {
  const witness = neighbours.find((member) => runsGuests(member) && hasStarted(member));
  return (await witness?.daemon.migratingGuests?.(askOf(client, witness))) ?? [];
}

export async function holdsAddress(client: Client, member: Member): Promise<boolean> {
  return hasStarted(member) && (await member.daemon.holdsAddress?.(askOf(client, member))) === true;
}

/** Why the daemon's readiness probe fails right now, if it does. */
export async function failedProbe(client: Client, member: Member): Promise<string | undefined> {
  const { app, pod } = member;
  const command = pod.spec?.containers.find(({ name }) => name === app)?.readinessProbe?.exec?.command;
  if (!command || !hasStarted(member)) return undefined;
  try {
    await client.exec(pod, app, command);
    return undefined;
  } catch (error) {
    // The error has only the exit status. The container knows the cause.
    const status = await askStatus(client, pod, app).catch(() => undefined);
    if (!status) return (error as Error).message;
    return status.text || "it gave no reason";
  }
}

/** A daemon's own container has its name. Unready is not enough to pass it over: it may be at work all the same. */
function hasStarted({ app, pod }: Member): boolean {
  return pod.status?.containerStatuses?.some(({ name, started }) => name === app && started) ?? false;
}

export function askOf(client: Client, { app, pod }: Member): Ask {
  return (command) => client.exec(pod, app, command);
}
