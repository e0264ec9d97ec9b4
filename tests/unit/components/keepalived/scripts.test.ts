import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const up = "<BROADCAST,UP,LOWER_UP>";

/** Runs `node_settings` on a node whose br-ex has these flags and addresses. */
function nodeSettings({ flags = up, addresses = ["192.0.2.1/24"], peers = "-", password = undefined }) {
  const directory = mkdtempSync(join(tmpdir(), "keepalived-"));
  if (password !== undefined) writeFileSync(join(directory, "api"), password);
  const script = `
    set -euo pipefail
    source components/keepalived/scripts/instance.sh
    passwords=${directory}
    ip() {
      [[ $2 != link ]] || { [[ $FLAGS ]] && echo "2: br-ex: $FLAGS mtu 1500"; return; }
      for address in $ADDRESSES; do [[ $address == *:* ]] || echo "2: br-ex inet $address scope global"; done
    }
    node_settings api br-ex 4 192.0.2.10 ${peers} ${password === undefined ? "-" : "password"}`;
  const env = { ...process.env, FLAGS: flags, ADDRESSES: addresses.join(" ") };
  const result = spawnSync("bash", ["-c", script], { env, encoding: "utf8" });
  rmSync(directory, { recursive: true });
  return result;
}

describe("keepalived's start script", () => {
  const waits: [string, object, RegExp][] = [
    ["an absent interface", { flags: "" }, /br-ex does not exist.*keepalived.instances.api.interface/],
    ["one that is down", { flags: "<BROADCAST>" }, /br-ex is down/],
    ["one without a carrier", { flags: "<NO-CARRIER,BROADCAST,UP>" }, /no carrier/],
    ["one without an address", { addresses: [] }, /no IPv4 address of its own/],
    ["one with only the virtual address", { addresses: ["192.0.2.10/24"] }, /no IPv4 address of its own/],
    ["one with only the other family", { addresses: ["2001:db8::1/64"] }, /no IPv4 address of its own/],
    [
      "a node outside the peers",
      { peers: "192.0.2.11,192.0.2.2" },
      /192.0.2.1\) is not in keepalived.instances.api.peers/,
    ],
  ];
  for (const [what, node, reason] of waits) {
    it(`names ${what}`, () => {
      const { status, stderr } = nodeSettings(node);
      assert.equal(status, 1);
      assert.match(stderr, reason);
    });
  }

  it("sends from this node's address to the other peers, with the password", () => {
    const { stdout } = nodeSettings({ peers: "192.0.2.2,192.0.2.1", password: "a'b*c\n" });
    assert.equal(
      stdout,
      "unicast_src_ip 192.0.2.1\nunicast_peer {\n  192.0.2.2\n}\nauthentication {\n  auth_type PASS\n  auth_pass a'b*c\n}\n",
    );
  });

  it("refuses a password from a Secret that keepalived would cut short, without repeating it", () => {
    for (const password of ["marker789", "mark#er", "mark er", "mark\n}", "mark\\", ""]) {
      const { status, stdout, stderr } = nodeSettings({ password });
      assert.deepEqual([status, stdout], [1, ""]);
      assert.doesNotMatch(stderr, /mark/);
    }
  });
});

describe("keepalived's readiness probe", () => {
  /** Its verdict as an instance goes through these states. */
  function verdicts(states: string[], env = {}): boolean[] {
    const directory = mkdtempSync(join(tmpdir(), "keepalived-"));
    for (const name of ["probe.sh", "instance.sh"]) {
      const script = readFileSync(join("components/keepalived/scripts", name), "utf8");
      writeFileSync(join(directory, name), script.replace(/\/run\/keepalived|\/pod|(?=\/termination-log)/g, directory));
    }
    writeFileSync(join(directory, "instances"), "api lo 4 192.0.2.10 - -\n");
    const results = states.map((state) => {
      writeFileSync(join(directory, "api.state"), state);
      return (
        spawnSync("bash", [join(directory, "probe.sh"), "ready"], { env: { ...process.env, ...env } }).status === 0
      );
    });
    rmSync(directory, { recursive: true });
    return results;
  }

  it("fails in FAULT, but under a rolling update only until it has once passed", () => {
    const states = ["FAULT", "BACKUP", "FAULT"];
    assert.deepEqual(verdicts(states), [false, true, false]);
    assert.deepEqual(verdicts(states, { IGNORE_REMOTE_FAULTS: "true" }), [false, true, true]);
  });
});
