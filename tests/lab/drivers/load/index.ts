// Ordinary members at work, while a scenario does something else. docs/lab.md describes it.
import { waitFor } from "../../../support/wait";
import { guestNetwork } from "../../cloud/neutron";
import type { Account } from "../../cloud/openstack-api";
import { connectCloud } from "../deployment";
import { ensureAccount } from "../tenant";
import { Dice } from "./dice";
import { clearProject, sweep } from "./leftovers";
import { type Errand, errands, Life } from "./life";
import { type Attempt, describeLoad, type Failure, type Outcome } from "./outcome";
import type { Request } from "./watch";

export interface Load {
  /** Fixes what each worker asks for, and in which order. How the workers interleave is up to the cloud. */
  seed: number;
  /** Each is a member of its own project, with one server at a time. The first of every four runs Linux. */
  workers?: number;
  /** The load goes on after the work until it has done so many operations. */
  atLeast?: number;
}

interface Shift {
  operations: Attempt[];
  over(): boolean;
}

/** A boot sector's life is short, so that builds are always in flight. */
const errandsPerLife = { linux: 6, ticker: 2 };

async function toil(owner: Account, guest: "linux" | "ticker", dice: Dice, shift: Shift): Promise<void> {
  const network = await guestNetwork();
  // Dealt from a deck, so that a short load has every operation too.
  const deck: Errand[] = [];
  const succeed = async (life: Life, requests: Request[]): Promise<boolean> => {
    for (const request of requests) {
      const attempt = await life.watch.attempt(request);
      shift.operations.push(attempt);
      if (attempt.fault) return false;
    }
    return true;
  };

  while (!shift.over()) {
    const life = new Life(owner, guest, network);
    // After a failure the server's state is anyone's guess, so its owner starts again with another.
    let sound = await succeed(life, [life.create()]);
    for (let done = 0; sound && done < errandsPerLife[guest] && !shift.over(); done++) {
      if (deck.length === 0) deck.push(...dice.shuffle(errands[guest]));
      sound = await succeed(life, deck.pop()?.(life) ?? []);
    }
    if (life.watch.server) await succeed(life, [life.delete()]);
  }
}

/**
 * Runs `work` once the load is under way, and prints and returns what the tenants met. Their failures do not throw:
 * see `assertUnnoticed`. The stack must be deployed, with two hypervisors or more.
 */
export async function underLoad<T>(
  { seed, workers = 4, atLeast = 0 }: Load,
  work: () => Promise<T>,
): Promise<Outcome & { result: T }> {
  const owners = Array.from({ length: workers }, (_, n) => ({ name: `member-${n}`, password: "lab-member-password" }));
  const [projects] = await Promise.all([
    Promise.all(owners.map((owner) => ensureAccount(owner, "member"))),
    connectCloud(),
  ]);

  const start = performance.now();
  const operations: Attempt[] = [];
  let enough = Infinity;
  const shift = { operations, over: () => operations.length >= enough };
  const toiling = owners.map((owner, n) => toil(owner, n % 4 ? "ticker" : "linux", new Dice(`${seed}/${n}`), shift));
  const working = waitFor("the load to be under way", () => operations.length >= workers, 300).then(work);
  working.then(
    () => (enough = atLeast),
    () => (enough = 0),
  );
  await Promise.allSettled([working, ...toiling]);

  const failures = operations.filter((attempt): attempt is Failure => attempt.fault !== undefined);
  const outcome: Outcome = { seed, seconds: (performance.now() - start) / 1000, operations, failures, leftovers: [] };
  try {
    outcome.leftovers = await sweep([...new Set(operations.map(({ server }) => server))].filter(Boolean));
    await Promise.all(projects.map(clearProject));
  } finally {
    console.log(describeLoad(outcome));
    // If the work failed, that explains more than a failure to clean up after it.
    await Promise.all([working, ...toiling]);
  }
  return { ...outcome, result: await working };
}
