import assert from "node:assert/strict";
import { mock } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { Frame } from "../../../cli/frame";
import { run } from "../../../cli/run";
import type { Board } from "../../../lib/board";
import { toLiveMigration } from "../../../lib/openstack/nova-answers";
import { useOwnClock } from "../../support/fake-cluster";
import { FakeSite } from "../../support/fake-site";

/** It knows the sequences that a view needs, and fails for any other. */
class Terminal {
  readonly lines = [""];
  /** Each state of the screen. */
  readonly history: string[] = [];
  private row = 0;

  constructor(
    readonly columns = 80,
    readonly rows = 24,
  ) {}

  write(text: string): void {
    // eslint-disable-next-line no-control-regex -- that is what a terminal reads
    for (const [token, count, code] of text.matchAll(/\u001b\[([?\d]*)(\w)|[^]/gu)) {
      if (token === "\n") this.lines[++this.row] ??= "";
      else if (code === "A" || code === "B") this.row += Number(count) * (code === "A" ? -1 : 1);
      else if (code === "K" && count === "2") this.lines[this.row] = "";
      else if (code) assert.match(count + code, /^(G|K|\?7[hl])$/);
      else this.lines[this.row] += /\p{Cc}|\p{Cf}/u.test(token) ? assert.fail(JSON.stringify(token)) : token;
    }
    this.history.push(this.screen);
  }

  get screen(): string {
    return this.lines.join("\n").trimEnd();
  }
}

const io = { signal: new AbortController().signal, catchInterrupt: () => undefined };
const redraw = (): void => mock.timers.tick(250);

describe("the live view", () => {
  useOwnClock();
  const environment = process.env;
  beforeEach(() => void (process.env = { ...environment, CI: "", TERM: "xterm" }));
  afterEach(() => void (process.env = environment));

  /** Gives standard output. */
  async function during(terminal: Terminal, work: (board: Board, frame: Frame) => void): Promise<string> {
    let stdout = "";
    const frame = new Frame({ ...io, stdout: { write: (text) => (stdout += text) }, stderr: terminal });
    const command = frame.command("test", () => (work(frame.board, frame), { json: { done: true }, exitCode: 0 }));
    await command.option("--json").parseAsync(["--json"], { from: "user" });
    return stdout;
  }

  it("stays below the lines of progress, and leaves only them", async () => {
    const terminal = new Terminal();
    const stdout = await during(terminal, (board, frame) => {
      board.count(1, 3);
      board.node("node1", "emptying");
      board.node("node10", "rebooting");
      redraw();
      frame.report("first");
      board.guest("node1", { id: "a", name: "web" }, { activity: "migrating", share: 0.5 });
      mock.timers.tick(65_000);
      assert.deepEqual(terminal.screen.split("\n"), [
        "first",
        "After 1:05. Nodes: 2 at work, 1 of 3 ended. Guests: 1 at work.",
        "node1    1:05  emptying",
        "  [======      ]  50%   1:05  migrating: web",
        "node10   1:05  rebooting",
      ]);
      board.guest("node1", { id: "a", name: "web" });
      redraw();
      assert.deepEqual(terminal.screen.split("\n").slice(2), ["node1    1:05  emptying", "node10   1:05  rebooting"]);
    });
    redraw();
    assert.deepEqual([terminal.screen, JSON.parse(stdout)], ["first", { done: true }]);
  });

  for (const [columns, rows, last] of [
    [80, 24, /^and 86 more nodes$/],
    [20, 5, /^and 99 more nodes$/],
    [120, 180, /^node99 .* 25% of 4 guests {2}emptying$/],
  ] as const) {
    it(`fits 100 hosts and 400 migrations into ${columns} by ${rows}`, async () => {
      const terminal = new Terminal(columns, rows);
      await during(terminal, (board) => {
        for (let nth = 0; nth < 400; nth++) {
          board.node(`node${nth % 100}`, "emptying");
          board.guest(`node${nth % 100}`, { id: `${nth}`, name: "n".repeat(255) }, { activity: "moving", share: 0.25 });
        }
        redraw();
        const lines = terminal.screen.split("\n");
        assert.ok(lines.length <= (rows * 2) / 3 && lines.every(({ length }) => length < columns), terminal.screen);
        assert.match(lines.at(-1), last);
      });
    });
  }

  it("lets no tenant's name steer it, or take a second line", async () => {
    const terminal = new Terminal(60);
    await during(terminal, (board) => {
      board.guest("node1", { id: "a", name: `\u001b[2J\r\n\u202ea${"漢".repeat(40)}` }, { activity: "moving" });
      redraw();
      assert.deepEqual(terminal.screen.split("\n").slice(2), [
        `  [            ]        0:00  moving:  [2J   a${"漢".repeat(6)}…`,
      ]);
    });
  });

  it("is not there for a pipe, a dumb terminal or a CI job", () => {
    const boardOn = (stderr: { write: (text: string) => void }) => new Frame({ ...io, stdout: stderr, stderr }).board;
    assert.equal(boardOn({ write: () => undefined }), undefined);
    for (const variables of [
      { TERM: "dumb", CI: "" },
      { TERM: "xterm", CI: "true" },
    ]) {
      Object.assign(process.env, variables);
      assert.equal(boardOn(new Terminal()), undefined);
    }
  });

  /** Gives all that the screen has shown. */
  async function watch(site: FakeSite, line: string): Promise<string> {
    const [terminal, stdout] = [new Terminal(120), new Terminal()];
    const world = { connect: () => Promise.resolve(site.cluster), session: site.cloud.session };
    const args = [...line.split(" "), "--context=test"];
    assert.equal(await site.cluster.run(() => run(args, { ...io, ...world, stdout, stderr: terminal })), 0);
    assert.doesNotMatch(terminal.screen, /^After /m);
    return stripVTControlCharacters(terminal.history.join("\n"));
  }

  it("shows a drain's migration with its share, and then the resume", async () => {
    const site = new FakeSite(["default", "default"]);
    site.cloud.add("web", "node1", { seconds: 20 });
    const { session } = site.cloud;
    const counting = async (...args: Parameters<typeof session>) => {
      const answer = await session(...args);
      if (args[1] === "servers/web/migrations")
        for (const one of answer.migrations) Object.assign(one, { memory_total_bytes: 8, memory_remaining_bytes: 2 });
      return answer;
    };
    Object.defineProperty(site.cloud, "session", { value: counting });
    assert.match(
      await watch(site, "drain node1"),
      /^node1 .*\n {2}\[=+ +\] {2}75% +0:\d\d {2}migrating to kvm2: web$/m,
    );
    site.cloud.delaySeconds = 1;
    assert.match(await watch(site, "resume node1"), /0 of 1 ended.*\nnode1 .* resuming$/m);
  });

  it("shows an evacuation, and the step of a verification", async () => {
    const site = new FakeSite();
    site.cloud.add("web", "node1");
    site.cloud.powerOff("node1");
    assert.match(await watch(site, "evacuate node1"), /^node1 .* evacuating\n.* being rebuilt.*: web$/m);
    const verify = "verify node2 --image=cirros --flavor=tiny --network=guests";
    assert.match(await watch(site, verify), /^node2 .* verifying: boot$/m);
  });
});

describe("a live migration", () => {
  useOwnClock();

  it("has its share from what remains of memory and disks, and none before nova has counted", () => {
    const memory = { memory_total_bytes: 60, memory_processed_bytes: 500, memory_remaining_bytes: 20 };
    const disk = { disk_total_bytes: 40, disk_processed_bytes: 35, disk_remaining_bytes: 5 };
    assert.deepEqual(toLiveMigration({ id: 1, ...memory, ...disk }), { number: 1, bytesSent: 535, share: 0.75 });
    assert.equal(toLiveMigration({ id: 1, memory_total_bytes: null, disk_total_bytes: 0 }).share, undefined);
  });

  it("is looked at each second at first, and every five in the end", async () => {
    const site = new FakeSite(["default", "default"]);
    site.cloud.add("web", "node1", { seconds: 120 });
    const looks: number[] = [];
    site.cloud.intercept = (request) =>
      request === "compute GET servers/web" && site.cloud.server("web").task === "migrating" && looks.push(Date.now());
    assert.equal((await site.run("drain node1")).code, 0);
    const pauses = looks.slice(1).map((at, nth) => Math.round((at - looks[nth]) / 1000));
    assert.deepEqual([pauses[0], pauses.at(-1), Math.max(...pauses)], [1, 5, 5]);
  });
});
