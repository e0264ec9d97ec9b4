import assert from "node:assert/strict";
import { get } from "node:http";
import { text } from "node:stream/consumers";
import { serve } from "../../../cli/watch/server";
import { Metrics } from "../../../lib/hypervisors/watch/metrics";
import { Refusal } from "../../../lib/http/refusal";
import { SignInRefused } from "../../../lib/openstack/session";
import { useOwnClock } from "../../support/fake-cluster";
import { WatchedSite } from "../../support/watching";

function ask(port: number, path: string): Promise<{ status: number; body: string }> {
  return new Promise((resolve, reject) => {
    get({ host: "127.0.0.1", port, path, agent: false }, (response) => {
      text(response).then((body) => resolve({ status: response.statusCode, body }), reject);
    }).on("error", reject);
  });
}

async function freePort(): Promise<number> {
  return (await import("get-port")).default();
}

describe("computectl watch, as a process", () => {
  let site: WatchedSite;
  // Before the clock is put back.
  afterEach(() => site.stopAll());
  useOwnClock();
  beforeEach(() => (site = new WatchedSite()));

  async function samples(port: number): Promise<string[]> {
    const lines = (await ask(port, "/metrics")).body.split("\n");
    return lines
      .filter((line) => /^computectl.* [1-9]/.test(line))
      .map((line) => line.replace("computectl_watch_", ""));
  }

  it("tells Prometheus who leads, what it has done and where it stands still", async () => {
    const [leader, standby] = [await freePort(), await freePort()];
    for (const node of ["node1", "node2"]) site.cloud.add(`on-${node}`, node);
    await site.watch(`--metrics-port ${leader}`);
    await site.watch(`--metrics-port ${standby}`);
    assert.deepEqual([await samples(leader), await samples(standby)], [["leader 1"], []]);

    for (const node of ["node1", "node2"]) site.cloud.cutPower(node);
    await site.pass(45);
    const blocked = ["node1", "node2"].map((node) => `blocked{node="${node}",reason="several-silent"} 1`);
    assert.deepEqual((await samples(leader)).sort(), [...blocked, "leader 1"]);

    void site.cloud.switchOn("node2", 0);
    await site.untilEvent("node1", /^Evacuated/);
    await site.pass(2);
    const done = ["fence", "evacuate"].map((action) => `actions_total{action="${action}"} 1`);
    assert.deepEqual(await samples(leader), ["leader 1", ...done]);
  });

  it("says that it is cut off, and stays healthy", async () => {
    const port = await freePort();
    await site.watch(`--metrics-port ${port}`);
    for (const machine of site.cluster.machines.values()) machine.silentSince = Date.now();
    await site.pass(30);
    assert.deepEqual(await samples(port), ["leader 1", "cut_off 1"]);
    assert.deepEqual([(await ask(port, "/healthz")).status, (await ask(port, "/other")).status], [200, 404]);
  });

  it("names a port that is taken", async () => {
    const port = await freePort();
    const other = await serve(new Metrics(), port);
    const { code, stderr } = await site.run(`watch --metrics-port ${port}`).finally(() => other.close());
    assert.match(stderr, /--metrics-port: cannot listen there \(.*EADDRINUSE/);
    assert.equal(code, 2);
  });

  it("ends when Keystone refuses its credentials, and gives its Lease back", async () => {
    setTimeout(() => {
      site.cloud.intercept = () => Promise.reject(new SignInRefused("the password is wrong"));
    }, 20_000);
    const { code, stderr } = await site.run("watch");
    assert.match(stderr, /the password is wrong/);
    assert.deepEqual([code, site.cluster.leaseNamed("compute-watch").holder], [1, undefined]);
  });

  it("ends without the right to its Lease, and names it", async () => {
    site.cluster.lease = () => Promise.reject(new Refusal(403, "forbidden"));
    const { code, stderr } = await site.run("watch");
    assert.match(stderr, /may not take the Lease compute-watch/);
    assert.equal(code, 1);
  });

  it("leads beside a dry run that came first", async () => {
    site.cloud.add("a", "node1");
    await site.watch("--dry-run");
    await site.watch();
    site.cloud.cutPower("node1");
    await site.untilEvent("node1", /^Evacuated/);
  });
});
