import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { computectl } from "../../support/computectl";

/** The last word is the one under the cursor. A shell completes files if the answer is `:0`. */
async function suggested(line: string): Promise<string> {
  const { stdout } = await computectl(["complete", "--", ...line.split(" ")]);
  return stdout
    .replace(/\t.*|:4/g, "")
    .trim()
    .split("\n")
    .join(" ");
}

describe("shell completion", () => {
  for (const [line, expected] of Object.entries({
    re: "render resume retire",
    comp: "completion",
    "completion ": "bash zsh fish",
    "drain node1 --dr": "--dry-run",
    "verify --skip c": "console",
    "verify --skip console v": "volume",
    "verify --skip=n": "network",
    "verify --skip = n": "network",
    "verify --skip console --js": "--json",
    "drain --reason ": "",
    "drain ": "",
    "nothing --js": "",
    "doctor --config ": ":0",
    "doctor --kubeconfig=~/": ":0",
    "doctor --config a --js": "--json",
    "audit a.yaml ": ":0",
    "audit --only ": "",
  })) {
    it(`answers "${line}" with "${expected}"`, async () => assert.equal(await suggested(line), expected));
  }

  it("has a script for zsh and for fish, and refuses another shell", async () => {
    assert.match((await computectl(["completion", "zsh"])).stdout, /^#compdef computectl\n/);
    assert.match((await computectl(["completion", "fish"])).stdout, /^complete -c computectl /m);
    const { code, stderr } = await computectl(["completion", "csh"]);
    assert.equal(code, 2);
    assert.match(stderr, /bash, zsh, fish/);
  });

  it("works in bash, from the middle of a line, and runs nothing that was typed", async function () {
    this.timeout(60_000);
    const session = `
      computectl() { "$NODE" "$PROGRAM" "$@"; }
      ${(await computectl(["completion", "bash"])).stdout}
      COMP_WORDS=(computectl drain --reason '"$(echo ran >&3)"' --allow-r node1) COMP_CWORD=4
      _computectl 3>&1
      complete -p computectl
      echo "\${COMPREPLY[@]}"`;
    const env = { ...process.env, NODE: process.execPath, PROGRAM: resolve("cli/computectl.js") };
    const output = execFileSync("bash", ["--norc", "-c", session], { env, encoding: "utf8" });
    assert.equal(output, "complete -o default -F _computectl computectl\n--allow-reboot\n");
  });
});
