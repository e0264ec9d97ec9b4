// What emptying a host needs of a way to move guests. migrator.ts is the one for a live host, and evacuator.ts for a dead one.
import type { Server } from "../openstack/nova";
import type { Lease } from "../rollout/lease";
import type { Census, Guest } from "./census";
import type { Traveller } from "./placing";
import type { Fate, Move } from "./result";

/** How a guest can leave. */
export interface Way extends Pick<Traveller, "findsDisks" | "barred">, Pick<Fate, "losesDisks"> {
  move: Move;
  /** If it is refused, which is to be expected, the guest's next way counts, or else its reason to stay. */
  isTrial?: true;
}

export interface Prospect {
  /** To be tried in this order. */
  ways: Way[];
  /** Why it stays, if it has no way but a trial. */
  why?: string;
}

/** A move that nova refused or undid. The server is still on its host, and may be moved again. */
export interface Setback {
  setback: string;
  /** `host`: the destination was refused, so another is worth a try. `passing`: a request failed. `lasting`: neither helps. */
  kind: "host" | "passing" | "lasting";
}

/** `changed`: someone else has acted on the server, so it has to be looked at again. */
export type Attempt = Fate | Setback | "changed";

export interface Route {
  /** Without one, the scheduler chooses. */
  host?: string;
  isForced?: boolean;
}

export interface Mover {
  census(): Promise<Census>;
  /** For the guests of one census. It may ask the fleet about all of them at once. */
  assessor(census: Census, guests: Guest[]): Promise<(guest: Guest) => Promise<Prospect>>;
  /** nova is at work on a guest, so it has to be waited for. */
  isUnsettled(server: Server, census: Census): boolean;
  /** Waits for a guest or a server in transit. Gives nothing if it is then on the host, or has nothing to do with it. */
  settle(server: Server, census: Census): Promise<Fate | undefined>;
  /** What `settle` would give. */
  foresee(server: Server, census: Census): Fate | undefined;
  move(server: Server, way: Way, route: Route): Promise<Attempt>;
}

/** No further move may start. Those in flight are followed to their end. */
export class Halt extends Error {}

/** For a check before a request, when the server is no longer as it was assessed. */
export class Changed extends Error {}

/** A Lease that is lost ends the work. One that cannot be confirmed just now only delays it. */
export async function confirm(lease: Lease): Promise<void> {
  await lease.confirm().catch((error: unknown) => {
    throw lease.lost.aborted ? new Halt((error as Error).message, { cause: error }) : error;
  });
}
