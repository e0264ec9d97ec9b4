// Is a host empty sooner with several migrations at a time, and does a fleet's drain move a guest more often than it must?
import assert from "node:assert/strict";
import {
  computectl,
  discharge,
  enlist,
  ensureDeployed,
  type Node,
  node1,
  node2,
  node3,
  nodes,
  nova,
  Server,
} from "../../tests/lab/drivers";

const guests = 8;
const mostShareOfTime = 0.5;
const guestsOnEachNode = 2;

async function run(...words: string[]): Promise<void> {
  const { code, stdout, stderr } = await computectl([...words, "--stack=lab"]);
  assert.equal(code, 0, stderr + stdout);
}

const bootOn = (node: Node, length: number): Promise<Server[]> =>
  Promise.all(Array.from({ length }, () => Server.boot(node)));

function judge(passes: boolean, line: string): void {
  console.log(`${passes ? "ok  " : "FAIL"} ${line}`);
  if (!passes) process.exitCode = 1;
}

/** The whole command, with its start. */
async function secondsToEmpty({ name }: Node, ...flags: string[]): Promise<number> {
  const started = performance.now();
  try {
    await run("drain", name, ...flags);
    return (performance.now() - started) / 1000;
  } finally {
    await run("resume", name);
  }
}

export async function measureDrain(): Promise<void> {
  await ensureDeployed();
  try {
    await bootOn(node2, guests);
    // Ours goes first, and so pays for whatever the destination does only once.
    const together = await secondsToEmpty(node2, "--to", node1.name);
    const oneByOne = await secondsToEmpty(node1, "--to", node2.name, "--guests-at-once=1");
    const ratio = together / oneByOne;
    const times = `${together.toFixed(1)} s, one by one ${oneByOne.toFixed(1)} s, ratio ${ratio.toFixed(2)}`;
    judge(ratio <= mostShareOfTime, `a host with ${guests} guests is empty: ${times}`);
  } finally {
    await Server.deleteAll();
  }
}

export async function countFleetMigrations(): Promise<void> {
  await ensureDeployed();
  await enlist(node3);
  try {
    const ids = (await Promise.all(nodes.map((node) => bootOn(node, guestsOnEachNode)))).flat().map(({ id }) => id);
    await run("roll", "--drain", "--node", ...nodes.map(({ name }) => name));
    const { migrations } = await nova.get<{ migrations: { instance_uuid: string }[] }>("/os-migrations");
    const [made, most] = [
      migrations.filter((one) => ids.includes(one.instance_uuid)).length,
      ids.length + guestsOnEachNode,
    ];
    judge(
      made <= most,
      `a drain of ${nodes.length} hosts with ${ids.length} guests: ${made} migrations, at most ${most}`,
    );
  } finally {
    await Server.deleteAll();
    await discharge(node3);
  }
}
