// Each random fleet is worked on three times: in a dry run, without a fault, and anew with one fault at a random request.
import assert from "node:assert/strict";
import fc from "fast-check";
import { type Fault, faults } from "../../support/fake-cloud";
import { useOwnClock } from "../../support/fake-cluster";
import type { FakeSite } from "../../support/fake-site";
import { type Fleet, randomFleets, siteOf } from "../../support/random-fleets";

const runs = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 20) };
const change = { libvirt: { conf: { libvirtd: { max_workers: 7 } } } };

interface Command {
  lines: string[];
  /** Gives a check that the work is done. */
  prepare(site: FakeSite): () => unknown;
  guestsIn(json): { id: string; outcome: string; move?: string; losesDisks?: true }[];
}

const serversOn = ({ cloud }: FakeSite, node: string) =>
  [...cloud.servers.values()].filter(({ host }) => host.node === node).map(({ id }) => id);

const commands: Record<string, Command> = {
  drain: {
    lines: ["drain node1", "drain node1 --allow-reboot --allow-unplug", "drain node1 --guests-at-once 1"],
    prepare: (site) => () => {
      const { domains, allocations, disabled } = site.cloud.host("node1");
      assert.deepEqual([serversOn(site, "node1"), domains.size, allocations.size, disabled], [[], 0, 0, true]);
    },
    guestsIn: ({ nodes }) => nodes.flatMap(({ guests }) => guests),
  },
  evacuate: {
    lines: ["evacuate node1", "evacuate node1 --allow-disk-loss"],
    prepare(site) {
      site.cloud.powerOff("node1");
      const ids = serversOn(site, "node1");
      const ran = ids.map((id) => site.cloud.server(id).state === "ACTIVE");
      return () => {
        assert.deepEqual([serversOn(site, "node1"), site.cloud.host("node1").disabled], [[], true]);
        assert.deepEqual(
          ids.map((id) => site.cloud.runnersOf(id).length),
          ran.map(Number),
        );
      };
    },
    guestsIn: ({ guests }) => guests,
  },
  "roll --drain": {
    lines: ["roll --drain --node node1", "roll --drain"],
    prepare(site) {
      const { cloud, cluster } = site;
      site.apply(change);
      // Nobody can foretell whether a node's own hold outlasts its restart.
      for (const host of cloud.hosts) if (host.shunned) Object.assign(host, { disabled: true, reason: "a fan" });
      const reasons = () => cloud.hosts.map(({ reason }) => reason);
      const [before, underRestart] = [reasons(), []];
      cluster.onDelete = (node) => underRestart.push(...serversOn(site, node));
      return async () => {
        const { steps } = (await site.run("roll --node node1 --dry-run --json")).json;
        assert.deepEqual([underRestart, reasons(), steps], [[], before, []]);
      };
    },
    guestsIn: ({ steps }) => steps.flatMap(({ guests = [] }) => guests),
  },
};

/** Runs a command, and holds what must be so however it ends. */
async function carryOut(site: FakeSite, line: string, command: Command, assertDone: () => unknown) {
  const { cloud } = site;
  const running = [...cloud.servers.keys()].filter((id) => cloud.runnersOf(id).length > 0);
  const states = () => [...cloud.servers.values()].map(({ state, task }) => task ?? state.replace("ERROR", "SHUTOFF"));
  const before = states();
  const { code, stdout, stderr } = await site.run(`${line} --json`);
  const guests = stdout ? command.guestsIn(JSON.parse(stdout)) : [];
  cloud.faultAt = () => undefined;
  try {
    await site.pass(15);
    const givenUp = guests.filter(({ losesDisks }) => losesDisks).map(({ id }) => `${id} has new disks`);
    const harm = cloud.harm.filter(
      (one) => !(line.includes("--allow-disk-loss") && givenUp.some((lost) => one.startsWith(lost))),
    );
    assert.deepEqual([harm, cloud.guarded], [[], []]);
    assert.deepEqual(
      running.filter((id) => cloud.runnersOf(id).length !== 1),
      [],
      "these no longer run",
    );
    if (code === 0) assert.deepEqual(states(), before);
    if (code === 0) await assertDone();
  } catch (error) {
    throw new Error(`${error.message}\n${stderr}${stdout}`, { cause: error });
  }
  return { code, log: stderr + stdout, outcomes: Object.fromEntries(guests.map((one) => [one.id, outcomeOf(one)])) };
}

const outcomeOf = ({ outcome, move, losesDisks }) => [outcome, move, losesDisks && "with new disks"].join(" ").trim();

describe("on random fleets", () => {
  useOwnClock();

  for (const [name, command] of Object.entries(commands)) {
    it(`${name} harms no guest, exits with 0 only when it is done, and does as its dry run foretold`, async function () {
      this.timeout(runs.numRuns * 10_000);
      const check = async (fleet: Fleet, line: string, fault: Fault, share: number) => {
        const sound = siteOf(fleet);
        const assertDone = command.prepare(sound);
        const dry = await sound.run(`${line} --dry-run --json`);
        assert.deepEqual(sound.cloud.changes, []);
        sound.cloud.requests.length = 0;
        const real = await carryOut(sound, line, command, assertDone);
        const foretold = Object.fromEntries(command.guestsIn(dry.json).map((one) => [one.id, outcomeOf(one)]));
        const say = (...logs: string[]) => logs.join("\n----\n");
        assert.deepEqual([real.code, real.outcomes], [dry.code, foretold], say(dry.stdout, real.log));

        const faulty = siteOf(fleet);
        const at = Math.ceil(share * sound.cloud.requests.length);
        faulty.cloud.faultAt = (_, number) => (number === at ? fault : undefined);
        const { code, log } = await carryOut(faulty, line, command, command.prepare(faulty));
        // A wrong address looks like a gateway's 404, so that one is not tried again.
        if (real.code === 0 && fault !== "gateway's 404")
          assert.equal(code, 0, say(`at ${faulty.cloud.requests[at - 1]}`, log));
      };
      const share = fc.noBias(fc.integer({ min: 1, max: 1000 })).map((thousandths) => thousandths / 1000);
      const property = fc.asyncProperty(
        randomFleets,
        fc.constantFrom(...command.lines),
        fc.constantFrom(...faults),
        share,
        check,
      );
      await fc.assert(property, { ...runs, includeErrorInReport: true });
    });
  }
});
