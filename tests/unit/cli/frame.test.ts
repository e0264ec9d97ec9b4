import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { mock } from "node:test";
import { parseAllDocuments } from "yaml";
import { Frame, type Result } from "../../../cli/frame";
import { styled } from "../../../cli/output";
import { computectl } from "../../support/computectl";
import { baseConfig, FakeCluster, useOwnClock } from "../../support/fake-cluster";
import { inProject, stackFileOf } from "../../support/project";

/** Clears the screen, sets the title, goes back to the line's start, and turns the text around. */
const hostile = "a\u001b[2J\u009b2J\u001b]0;b\u0007\r\u202ec";
const steering = /[^\P{Cc}\n]|\p{Cf}/u;

/** Runs a command that does `work`. */
async function framed(work: (frame: Frame, press: () => void) => Result, flags: string[] = [], isTerminal = false) {
  const said = { stdout: "", stderr: "" };
  const stream = (name: keyof typeof said) => ({
    write: (text: string) => (said[name] += text),
    hasColors: () => isTerminal,
  });
  const keyboard = new AbortController();
  const frame = new Frame({
    stdout: stream("stdout"),
    stderr: stream("stderr"),
    signal: keyboard.signal,
    catchInterrupt: () => undefined,
  });
  const command = frame.command("test", () => work(frame, () => keyboard.abort())).option("--json");
  await command.parseAsync(flags, { from: "user" });
  return { ...said, code: frame.exitCode };
}

describe("computectl", () => {
  it("prints the package's version", async () => {
    const { code, stdout } = await computectl(["--version"]);
    assert.deepEqual([code, stdout], [0, `${JSON.parse(readFileSync("package.json", "utf8")).version}\n`]);
  });

  it("exits 0 for help, and 2 without a command or with a wrong one", async () => {
    const runs = [await computectl(["--help"]), await computectl([]), await computectl(["docter"])];
    assert.deepEqual(
      runs.map(({ code }) => code),
      [0, 2, 2],
    );
    assert.match(runs[2].stderr, /Did you mean doctor/);
  });

  describe("lets no text steer the terminal", () => {
    it("in results, progress and warnings, and has colours only on a terminal", async () => {
      const work = (frame: Frame): Result => {
        frame.report(`${hostile}\nforged`);
        frame.warn(`${hostile}\nmore`);
        return { text: [styled("red", hostile)], exitCode: 0 };
      };
      const plain = "a [2J 2J ]0;b   c";
      const { stdout, stderr } = await framed(work);
      assert.deepEqual([stdout, stderr], [`${plain}\n`, `${plain} forged\n${plain}\n  more\n`]);
      assert.equal((await framed(work, [], true)).stdout, `\u001b[31m${plain}\u001b[39m\n`);
    });

    it("in JSON, which keeps every character", async () => {
      const { stdout } = await framed(() => ({ json: { name: hostile }, exitCode: 0 }), ["--json"]);
      assert.doesNotMatch(stdout, steering);
      assert.deepEqual(JSON.parse(stdout), { name: hostile });
    });

    it("in YAML, which keeps every character", async () => {
      const podAnnotations = { joined: "a\u200db", turned: "a\u202eb" };
      const files = { "Pulumi.a.yaml": stackFileOf({ ...baseConfig, libvirt: { podAnnotations } }) };
      const { stdout, stderr } = await inProject(files, () => computectl(["render", "--stack=a"]));
      const libvirt = parseAllDocuments(stdout)
        .map((document) => document.toJS())
        .find(({ kind, metadata }) => kind === "DaemonSet" && metadata.name === "compute-libvirt-default");
      const { joined, turned } = libvirt?.spec.template.metadata.annotations ?? assert.fail(stderr);
      assert.deepEqual({ joined, turned }, podAnnotations);
      assert.doesNotMatch(stdout, steering);
    });

    it("in a message about its arguments", async () => {
      for (const args of [[hostile], ["doctor", `--${hostile}`], ["audit", hostile], ["render", "--config", hostile]]) {
        const { code, stderr } = await computectl(args);
        assert.equal(code, 2);
        assert.match(stderr, /\[2J/);
        assert.doesNotMatch(stderr, steering);
      }
    });
  });

  describe("at Ctrl-C", () => {
    it("ends at once, by that signal, if it changes nothing", async () => {
      const child = spawn(process.execPath, ["cli/computectl.js", "audit", "-"]);
      // A full pipe drains only when the command reads it.
      await new Promise((resolve) => child.stdin.write("#\n".repeat(2 ** 19), resolve));
      child.kill("SIGINT");
      assert.deepEqual(await once(child, "close"), [null, "SIGINT"]);
    });

    it("prints the result of a command that winds up, and does not exit 0", async () => {
      const ran = await framed((frame, press) => {
        const signal = frame.windUpOnInterrupt();
        press();
        return { text: [signal.aborted ? "one is left" : "done"], exitCode: 0 };
      });
      assert.deepEqual([ran.code, ran.stdout], [1, "one is left\n"]);
      assert.match(ran.stderr, /^Stopping, and cleaning up/);
    });
  });

  describe("on a slow cluster", () => {
    useOwnClock();

    it("counts the first silence from the start of the process", async () => {
      let said = "";
      const stream = { write: (text: string) => (said += text) };
      const frame = new Frame({
        stdout: stream,
        stderr: stream,
        signal: new AbortController().signal,
        catchInterrupt: () => undefined,
        startedAt: Date.now() - 2000,
      });
      mock.timers.tick(3000);

      await frame.command("slow", () => (mock.timers.tick(3000), { exitCode: 0 })).parseAsync([], { from: "user" });

      assert.equal(said, "still at work after 8 s: computectl slow\n");
    });

    it("says every 8 s how far the doctor is, however steadily it gets on", async () => {
      const cluster = new FakeCluster(Array<string>(320).fill("default"), 1);
      cluster.holders.add("node1");
      cluster.longestTick = 500;
      const answer = cluster.exec.bind(cluster);
      mock.method(cluster, "exec", async (pod, container, command) => {
        await new Promise((resolve) => setTimeout(resolve, 1000));
        return answer(pod, container, command);
      });

      const { code, stderr } = await computectl(["doctor"], { cluster });

      assert.equal(code, 0);
      assert.match(stderr, /^still at work after 8 s: examined \d+ of 320 nodes\nstill at work after 16 s: examined/);
    });
  });
});
