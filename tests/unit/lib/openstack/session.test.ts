import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { credentialsIn } from "../../../../lib/openstack/credentials";
import { list, sessionOf } from "../../../../lib/openstack/session";

describe("a session with OpenStack", () => {
  let url, answers, asked, signIns;
  const server = createServer((request, response) => {
    if (request.url === "/v3/auth/tokens") {
      const paths = { compute: "/v2.1", volumev3: "/v3/project", network: "/", image: "/v2" };
      const catalog = Object.entries(paths).map(([type, path]) => ({
        type,
        endpoints: [{ interface: "public", region_id: "One", url: url + path }],
      }));
      response.writeHead(201, { "x-subject-token": `token-${++signIns}` }).end(JSON.stringify({ token: { catalog } }));
      return;
    }
    asked.push(request.url);
    const [status, body = {}, headers = {}] = answers.shift() ?? [200];
    if (status === "reset") request.socket.destroy();
    else response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  const session = async (env = {}) => {
    const user = { OS_USERNAME: "a", OS_PASSWORD: "b", OS_PROJECT_NAME: "c" };
    return sessionOf(await credentialsIn({ OS_AUTH_URL: url, ...user, ...env }));
  };

  before(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    url = `http://127.0.0.1:${server.address().port}`;
  });
  beforeEach(() => ([answers, asked, signIns] = [[], [], 0]));
  after(() => server.close());

  it("signs in once, and finds each service however the catalogue spells it", async () => {
    const call = await session({ OS_KEY_MANAGER_ENDPOINT_OVERRIDE: `${url}/barbican` });
    await Promise.all(["block-storage", "network", "image", "key-manager"].map((service) => call(service, "x")));
    assert.deepEqual([asked.sort(), signIns], [["/barbican/v1/x", "/v2.0/x", "/v2/x", "/v3/project/x"], 1]);
  });

  it("reads every page, at the catalogue's address whatever the link says", async () => {
    const servers_links = [{ rel: "next", href: `${url}/inner/servers?host=a&marker=2` }];
    answers.push([200, { servers: [1, 2], servers_links }], [200, { servers: [3] }]);
    assert.deepEqual(await list(await session(), "compute", "servers", "servers?host=a"), [1, 2, 3]);
    assert.deepEqual(asked, ["/v2.1/servers?host=a", "/v2.1/servers?host=a&marker=2"]);
  });

  it("rides out a 429 and a 503", async () => {
    answers.push([429, "slow down"], [503, "<html>"], [202, { done: true }]);
    assert.deepEqual(await (await session())("compute", "x", { method: "POST" }), { done: true });
  });

  it("asks before each attempt whether the request is still wanted", async () => {
    answers.push([503]);
    const check = async () => assert.deepEqual(asked, [], "no longer");
    await assert.rejects((await session())("compute", "x", { method: "POST", check }), /no longer/);
    assert.equal(asked.length, 1);
  });

  it("gives up at once when told to stay away for longer than it would wait", async () => {
    answers.push([429, { overLimit: { code: 429, message: 'Not "now"' } }, { "retry-after": "3600" }]);
    await assert.rejects((await session())("compute", "x"), /answers 429: Not "now"$/);
  });

  it("repeats a request that may have arrived only if that is harmless", async () => {
    const call = await session();
    for (const fault of [504, "reset"]) {
      answers.push([fault]);
      await assert.rejects(call("compute", "x", { method: "POST" }));
      answers.push([fault]);
      assert.deepEqual(await call("compute", "x"), {});
    }
  });
});
