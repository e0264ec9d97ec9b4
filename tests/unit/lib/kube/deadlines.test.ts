import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { Api } from "../../../../lib/kube/api";
import { runPlugin } from "../../../../lib/kube/credential-plugin";
import { StandInApi, status } from "../../../support/stand-in-api";

const pod = { metadata: { namespace: "openstack", name: "libvirt-1" } };
const closed = (socket: Socket) => new Promise((resolve) => socket.once("close", resolve));

// A connection that stays open would keep `pulumi up` from ending, and its stack locked.
describe("the API client leaves no connection open", () => {
  const server = new StandInApi();
  const open = (cluster?: object) =>
    Api.open({ context: "prod", kubeconfig: server.save(server.config(undefined, cluster)) });

  const request = (api: Api, patience: object) => api.request("/version", patience);
  const exec = (api: Api, patience: object) => api.exec(pod, "libvirt", ["true"], patience);

  /** Each falls silent, and then calls `silent` with the connection. */
  const silences = {
    "a request with no answer": [request, (silent) => server.answers.push((_, { socket }) => silent(socket))],
    "half an answer": [
      request,
      (silent) => server.answers.push((response, { socket }) => response.write("{", () => silent(socket))),
    ],
    "a command's handshake": [exec, (silent) => server.answers.push((_, { socket }) => silent(socket))],
    "a command that hangs": [exec, (silent) => server.commands.push(() => silent(server.calls[0].socket))],
  } as const;

  for (const [what, [call, arrange]] of Object.entries(silences)) {
    it(`when it is cancelled during ${what}`, async () => {
      const controller = new AbortController();
      const silence = new Promise<Socket>(arrange);
      const outcome = call(await open(), { signal: controller.signal });
      const ended = closed(await silence);
      controller.abort(new Error("cancelled"));
      await assert.rejects(outcome, /cancelled$/);
      await ended;
    });
  }

  for (const [what, field] of [
    ["a server", "server"],
    ["a proxy", "proxy-url"],
  ]) {
    it(`at the deadline, with ${what} that says nothing`, async () => {
      const mute = createServer((socket) => socket.resume());
      const api = await open({
        [field]: `${field === "server" ? "https" : "http"}://127.0.0.1:${await server.listen(mute)}`,
      });
      for (const call of [request, exec]) {
        const ended = once(mute, "connection").then(([socket]) => closed(socket));
        await assert.rejects(call(api, { seconds: 1 }), /no answer in 1 s$/);
        await ended;
      }
    });
  }

  for (const retryAfter of ["3600", new Date(Date.now() + 86_400_000).toUTCString()]) {
    it(`and does not ask again before the deadline, when Retry-After is a later ${+retryAfter ? "delay" : "date"}`, async () => {
      const api = await open();
      await api.request("/version");
      server.otherwise = status(429, { "retry-after": retryAfter }, "too many requests");
      await assert.rejects(request(api, { seconds: 2 }), /429: too many requests$/);
      assert.equal(server.calls.length, 2);
    });
  }

  it("and ends a plugin that waits for ever", async () => {
    const { exec: plugin } = server.plugin("exec sleep 600");
    await assert.rejects(runPlugin(plugin, join(server.home, ".kube"), {}, 0.1), /did not finish in 0.1 s$/);
  });
});
