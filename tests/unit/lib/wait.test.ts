import assert from "node:assert/strict";
import { mock } from "node:test";
import { setImmediate as yieldToPromises } from "node:timers/promises";
import { type Patience, Timeout, until } from "../../../lib/wait";
import { useOwnClock } from "../../support/fake-cluster";

async function pass(seconds: number): Promise<void> {
  for (let passed = 0; passed < seconds; passed++) {
    await yieldToPromises();
    mock.timers.tick(1000);
  }
  await yieldToPromises();
}

function start(patience: Partial<Patience>, look: () => Promise<object | string>) {
  const state: { said: string[]; ended?: unknown } = { said: [] };
  until({ seconds: 60, report: (message) => state.said.push(message), ...patience }, look).then(
    (value) => (state.ended = value),
    (error) => (state.ended = error),
  );
  return state;
}

describe("a wait", () => {
  useOwnClock();

  it("says again what it awaits, until its time is up", async () => {
    const wait = start({ seconds: 20 }, async () => "it is building");
    await pass(40);
    assert.deepEqual(wait.said, ["it is building", "it is building (8 s so far)", "it is building (16 s so far)"]);
    assert.ok(wait.ended instanceof Timeout);
    assert.equal(wait.ended.message, "after 20 s, it is building");
  });

  it("is not silent while a request hangs", async () => {
    const wait = start({}, () => new Promise(() => undefined));
    await pass(9);
    assert.deepEqual(wait.said, ["waiting for an answer (8 s so far)"]);
  });

  it("reports only changes when it is quiet", async () => {
    const wait = start({ quiet: true }, async () => "it is building");
    await pass(30);
    assert.deepEqual(wait.said, ["it is building"]);
  });

  it("outlasts only the failures that it is told to", async () => {
    const failures = [new Error("away"), new Error("refused")];
    const outlasts = (error: unknown) => error === failures[0];
    const queue = [...failures];
    const wait = start({ outlasts }, () => Promise.reject(queue.shift()));
    await pass(6);
    assert.deepEqual(wait, { said: ["away"], ended: failures[1] });

    const plain = start({}, () => Promise.reject(failures[0]));
    await pass(0);
    assert.equal(plain.ended, failures[0]);
  });

  it("ends at an abort, with no time passing", async () => {
    const stop = new AbortController();
    const wait = start({ signal: stop.signal }, async () => "it is building");
    await pass(0);
    stop.abort(new Error("interrupted"));
    await pass(0);
    assert.equal(wait.ended, stop.signal.reason);
  });
});
