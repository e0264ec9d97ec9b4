import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { prepareLogs, shellCommand } from "../../../../lib/hypervisors/roll/shell";
import { waitFor } from "../../../support/wait";

describe("the operator's command", () => {
  let directory: string;
  beforeEach(() => (directory = mkdtempSync(join(tmpdir(), "logs $(x) "))));
  afterEach(() => rmSync(directory, { recursive: true }));
  const target = { name: "node1", address: "192.0.2.1" };
  const inSeconds = (seconds: number) => new Date(Date.now() + seconds * 1000);
  const log = () => readFileSync(join(directory, "node1.log"), "utf8");

  it("gets the node as variables, and has its output kept for its owner alone", async () => {
    const command = shellCommand('echo "$NODE_NAME at $NODE_ADDRESS"; echo oops >&2; read -r line; exit 7', directory);
    assert.equal(await command.run({ ...target, address: "$(echo run); x" }, inSeconds(60)), 7);
    await command.run(target, inSeconds(60));
    assert.match(log(), /^=== .*\nnode1 at \$\(echo run\); x\noops\n=== .*\nnode1 at 192.0.2.1\noops\n$/);
    assert.equal(statSync(command.logOf("node1")).mode & 0o777, 0o600);
  });

  it("is ended at its time limit, with all that it has started", async () => {
    const command = shellCommand("sleep 600 & echo $!; wait", directory);
    assert.equal(await command.run(target, inSeconds(2)), undefined);
    const stat = `/proc/${log().split("\n")[1]}/stat`;
    assert.ok(!existsSync(stat) || / Z /.test(readFileSync(stat, "utf8")));
  }).timeout(30_000);

  it("tells a later run how that very attempt stands", async () => {
    const [end, deadline] = [join(directory, "end"), inSeconds(60)];
    const running = shellCommand(`until [ -e '${end}' ]; do sleep 0.05; done; exit 4`, directory).run(target, deadline);
    const { outcomeOf } = shellCommand("another", directory);
    await waitFor("the command to start", async () => (await outcomeOf("node1", deadline)) === "running");
    writeFileSync(end, "");
    await running;
    assert.deepEqual([await outcomeOf("node1", deadline), await outcomeOf("node1", inSeconds(99))], [4, undefined]);
  }).timeout(30_000);

  it("is refused a directory that cannot be made", async () => {
    writeFileSync(join(directory, "file"), "");
    await assert.rejects(prepareLogs(join(directory, "file/logs")), /--log-dir: cannot write there .* name another/);
  });
});
