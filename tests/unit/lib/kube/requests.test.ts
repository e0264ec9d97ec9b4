import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { WebSocket } from "ws";
import { connect } from "../../../../lib/kube/client";
import { openReader } from "../../../../lib/kube/reader";
import { json, StandInApi, status } from "../../../support/stand-in-api";

const pod = { metadata: { namespace: "openstack", name: "libvirt-1" } };
const send = (socket: WebSocket, channel: number, text: string | Buffer) =>
  socket.send(Buffer.concat([Buffer.from([channel]), Buffer.from(text)]));
const prints =
  (text: string, outcome: object = { status: "Success" }) =>
  (socket: WebSocket) => {
    for (const byte of Buffer.from(text)) send(socket, 1, Buffer.from([byte]));
    send(socket, 3, JSON.stringify(outcome));
    socket.close();
  };

describe("the API client's requests", () => {
  const api = new StandInApi();
  const open = (user?: object) => connect({ context: "prod", kubeconfig: api.save(api.config(user)) }, "openstack");
  const tokens = () => api.calls.map(({ headers }) => String(headers.authorization).replace("Bearer ", ""));
  const accept = (token: string) => {
    api.otherwise = (response, call) =>
      (String(call.headers.authorization) === `Bearer ${token}` ? json({ items: [] }) : status(401))(response, call);
  };

  it("give times as dates, and leave a user's text alone", async () => {
    const time = "2030-01-01T00:00:00Z";
    const metadata = { creationTimestamp: time, annotations: { restartedAt: time }, managedFields: [{ time }] };
    api.answers = [json({ metadata })];
    const date = new Date(time);
    const found = await (await open()).node("node1");
    assert.deepEqual({ ...found.metadata }, { ...metadata, creationTimestamp: date, managedFields: [{ time: date }] });
  });

  it("take an object that is gone or forbidden as an answer, and any other refusal as a failure, at once", async () => {
    const client = await open();
    api.answers = [status(404), status(404), status(403), status(403, {}, "pods is forbidden")];
    assert.equal(await client.node("gone"), undefined);
    await client.deletePod(pod);
    assert.equal(await client.metadataOf("Secret", "keys"), "forbidden");
    await assert.rejects(client.pods(), /403: pods is forbidden$/);
    assert.equal(api.calls.length, 4);
  });

  it("never delete a whole collection for a pod without a name", async () => {
    await assert.rejects((await open()).deletePod({}), /has no name/);
    assert.deepEqual(api.calls, []);
  });

  it("say so when something other than an API server answers", async () => {
    api.answers = [(response) => response.end("<html>")];
    await assert.rejects((await open()).nodes(), /does not answer in JSON/);
  });

  describe("after a passing fault", () => {
    const faults = {
      "a 429": status(429),
      "a 503": status(503),
      "a reset": (_, { socket }) => socket.destroy(),
      "half an answer": (response, { socket }) => response.write("{", () => socket.destroy()),
    };
    for (const [what, fault] of Object.entries(faults)) {
      it(`are repeated: ${what}`, async () => {
        const client = await open();
        api.answers = [fault, json({ metadata: { name: "n1" } }), fault];
        assert.equal((await client.node("n1"))?.metadata?.name, "n1");
        assert.equal((await (await openReader({ context: "prod" })).version()).minor, "34");
      });
    }

    it("report each retry, of a Lease and of a command too", async () => {
      const lines: string[] = [];
      const address = { context: "prod", kubeconfig: api.save(api.config()) };
      const client = await connect(address, "openstack", { report: (line) => lines.push(line) });
      for (const request of [() => client.nodes(), () => client.lease("a")]) {
        api.answers = [status(500, {}, "no leader")];
        await request();
      }
      api.answers = [status(429)];
      api.commands = [prints("")];
      await client.exec(pod, "libvirt", ["true"]);
      assert.deepEqual(
        lines.map((line) => /(\w+) answers (\d+).*; trying again/.exec(line)?.slice(1).join()),
        ["nodes,500", "a,500", "exec,429"],
      );
    });

    it("wait as long as Retry-After says", async () => {
      api.answers = [status(429, { "retry-after": "1" })];
      await (await open()).nodes();
      assert.ok(api.calls[1].at - api.calls[0].at >= 990);
    });

    it("are given up if it does not pass", async () => {
      api.otherwise = status(500, {}, "etcd is gone");
      await assert.rejects((await open()).nodes(), /500: etcd is gone$/);
      assert.equal(api.calls.length, 7);
    });
  });

  describe("in a pod", () => {
    it("pass each word as it is, and give all that was printed", async () => {
      api.commands = [prints("größe\n")];
      assert.equal(await (await open()).exec(pod, "libvirt", ["echo", "a b&c=+"]), "größe\n");
      const { pathname, searchParams } = new URL(api.calls[0].path, "https://api.test");
      assert.equal(pathname, "/api/v1/namespaces/openstack/pods/libvirt-1/exec");
      assert.deepEqual(searchParams.getAll("command"), ["echo", "a b&c=+"]);
    });

    it("are repeated after a 429 or a dropped connection, without the output of before", async () => {
      api.answers = [status(429)];
      api.commands = [(socket) => (send(socket, 1, "half"), socket.terminate()), prints("whole")];
      assert.equal(await (await open()).exec(pod, "libvirt", ["true"]), "whole");
    });

    it("fail with the command's or the server's own words, and are then not repeated", async () => {
      const client = await open();
      api.answers = [status(403, {}, "pods/exec is forbidden")];
      api.commands = [prints("", { status: "Failure", message: "exit code 1" })];
      await assert.rejects(
        client.exec(pod, "libvirt", ["false"]),
        /exec in libvirt-1: .*403: pods\/exec is forbidden$/,
      );
      await assert.rejects(client.exec(pod, "libvirt", ["false"]), /exec in libvirt-1: exit code 1$/);
      assert.equal(api.calls.length, 2);
    });
  });

  describe("with credentials that expire", () => {
    /** Issues the tokens 1, 2, 3 and so on. */
    const counting = (more = "") =>
      api.plugin(`echo >>"$HOME/runs"; issue '{"token":"'$(($(wc -l <"$HOME/runs")))'"${more}}'`);
    const runs = () => readFileSync(join(api.home, "runs"), "utf8").length;

    it("read the kubeconfig again when its token is refused", async () => {
      const client = await open();
      await client.nodes();
      api.save(api.config({ token: "second" }));
      accept("second");
      await client.nodes();
      await client.nodes();
      assert.deepEqual(tokens(), ["first", "first", "second", "second"]);
    });

    it("do so for a command too", async () => {
      const client = await open();
      api.save(api.config({ token: "second" }));
      [api.answers, api.commands] = [[status(401)], [prints("")]];
      await client.exec(pod, "libvirt", ["true"]);
      assert.deepEqual(tokens(), ["first", "second"]);
    });

    it("read a tokenFile again", async () => {
      const client = await open({ tokenFile: api.save("first", "token") });
      await client.nodes();
      api.save("second", "token");
      accept("second");
      await client.nodes();
      assert.equal(tokens().at(-1), "second");
    });

    it("take nothing from a kubeconfig that has come to mean another cluster", async () => {
      const client = await open();
      api.save(api.config({ token: "second" }, { server: `https://127.0.0.1:${api.port}/other` }));
      accept("second");
      await assert.rejects(client.nodes(), /401: it does not accept the kubeconfig's credentials$/);
      assert.deepEqual(tokens(), ["first", "first"]);
    });

    it("run a plugin once, and once more for all requests that are refused, even if the kubeconfig is gone", async () => {
      const client = await open(counting());
      await client.nodes();
      await Promise.all([client.nodes(), client.pods()]);
      assert.equal(runs(), 1);
      rmSync(join(api.home, ".kube/config"));
      accept("2");
      await Promise.all([client.nodes(), client.pods(), client.daemonSets()]);
      assert.equal(runs(), 2);
    });

    it("run a plugin once for all clients of one address, as the checks and the rollout are", async () => {
      await open(counting());
      const address = { context: "prod" };
      await Promise.all([1, 2].map(async () => (await connect(address, "openstack")).nodes()));
      assert.equal(runs(), 1);
    });

    it("never send a plugin's token past its time while the plugin has a newer one", async () => {
      // The first expires in the year 2000, and the second in 4000.
      const client = await open(
        counting(`,"expirationTimestamp":"'$(($(wc -l <"$HOME/runs") * 2000))'-01-01T00:00:00Z"`),
      );
      await client.nodes();
      await client.nodes();
      assert.deepEqual(tokens(), ["2", "2"]);
    });

    it("try a plugin again that failed", async () => {
      const client = await open(api.plugin(`test -e "$HOME/signed-in" && issue '{"token":"first"}'`));
      await assert.rejects(client.nodes());
      api.save("", "signed-in");
      await client.nodes();
      assert.deepEqual(tokens(), ["first"]);
    });
  });
});
