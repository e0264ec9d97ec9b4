import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pendingShutdown } from "../../../../lib/hypervisors/roll/reboot";

describe("a pending shutdown", () => {
  for (const [file, text, isPending] of [
    ["systemd/shutdown/scheduled", "USEC=1\nMODE=reboot\n", true],
    ["nologin", "System is going down. Unprivileged users are not permitted to log in anymore.\n", true],
    ["nologin", "System is booting up. Unprivileged users are not permitted to log in yet.\n", false],
    ["other", "", false],
  ] as const) {
    it(`is ${isPending ? "" : "not "}read from ${file} with "${text.slice(0, 20).split("\n")[0]}"`, () => {
      const run = mkdtempSync(join(tmpdir(), "run-"));
      try {
        mkdirSync(join(run, "systemd/shutdown"), { recursive: true });
        writeFileSync(join(run, file), text);
        const said = execFileSync("bash", ["-c", pendingShutdown.replace("/proc/1/root/run", '"$0"'), run]);
        assert.equal(said.length > 0, isPending);
      } finally {
        rmSync(run, { recursive: true });
      }
    });
  }
});
