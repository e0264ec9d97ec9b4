import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { credentialsIn } from "../../../../lib/openstack/credentials";
import { sessionOf } from "../../../../lib/openstack/session";

describe("a service's endpoint", () => {
  let url, folder, listed, redirects;
  const server = createServer((request, response) => {
    const path = request.url;
    if (redirects[path]) response.writeHead(redirects[path][0], { location: redirects[path][1] }).end();
    else if (path.endsWith("/auth/tokens")) {
      const catalog = listed.map(([type, face, region_id, address, name]) => ({
        type,
        name,
        endpoints: [{ interface: face, region_id, url: address.startsWith("/") ? url + address : address }],
      }));
      response.writeHead(request.method === "POST" ? 201 : 405, { "x-subject-token": "t" });
      response.end(JSON.stringify({ token: { catalog, project: { id: "p" } } }));
    } else if (path === "/root/") response.writeHead(300).end(JSON.stringify({ versions: [] }));
    else response.end(JSON.stringify({ path }));
  });

  /** The path at which a request for `x` arrives. */
  const pathWith = async (keys = {}, env = {}, service = "compute") => {
    const file = join(folder, "clouds.json");
    const auth = { auth_url: url, username: "a", password: "b", project_name: "c" };
    writeFileSync(file, JSON.stringify({ clouds: { prod: { auth, ...keys } } }).replaceAll("URL/", `${url}/`));
    const credentials = await credentialsIn({ HOME: folder, OS_CLOUD: "prod", OS_CLIENT_CONFIG_FILE: file, ...env });
    return (await sessionOf(credentials)(service, "x")).path;
  };
  const nova = (...addresses: string[]) => addresses.map((address) => ["compute", "public", "North", address]);

  before(async () => {
    folder = mkdtempSync(join(tmpdir(), "openstack-compute-endpoints-"));
    await once(server.listen(0, "127.0.0.1"), "listening");
    url = `http://127.0.0.1:${server.address().port}`;
  });
  beforeEach(() => {
    redirects = {};
    listed = [
      ["compute", "public", "North", "/north/v2.1"],
      ["compute", "internal", "North", "/inner/v2.1"],
      ["compute", "public", "South", "/south/v2.1", "nova"],
      ["compute", "public", "South", "/second/v2.1", "other"],
      ["compute_next", "public", "North", "/next/v2.1"],
    ];
  });
  after(() => {
    server.close();
    rmSync(folder, { recursive: true });
  });

  const north = { region_name: "North" };
  const choices: [keys: object, root: string, env?: object][] = [
    [{ region_name: ["North", "South"] }, "north"],
    [{ region_name: ["South", "North"] }, "north", { OS_REGION_NAME: "North" }],
    [{ regions: [{ name: "North", values: { interface: "internal" } }] }, "inner"],
    [{ region_name: "South", compute_region_name: "North" }, "north"],
    [{ ...north, interface: ["admin", "internal"] }, "inner"],
    [{ ...north, endpoint_type: "internalURL" }, "inner"],
    [{ ...north, interface: "public", compute_interface: "internal" }, "inner"],
    [{ ...north, "compute-endpoint-type": "internal" }, "inner"],
    [{ ...north, compute_service_type: "compute_next" }, "next"],
    [{ region_name: "South", compute_service_name: "other" }, "second"],
    [{ compute_endpoint_override: "URL/own/v2.1" }, "own"],
    [{ ...north, compute_endpoint: "URL/{region_name}/v2.1" }, "North"],
    [{ compute_endpoint_override: "URL/root" }, "root"],
  ];
  for (const [keys, root, env] of choices) {
    it(`is chosen by ${JSON.stringify({ ...keys, ...env })}`, async () => {
      assert.equal(await pathWith(keys, env), `/${root}/v2.1/x`);
    });
  }

  it("is not chosen by a key that cannot be read", async () => {
    await assert.rejects(pathWith({ region_name: { name: "North" } }), /region_name is not text/);
  });

  it("is one, however often the catalogue has its address", async () => {
    listed = nova("/a/v2.1", "/a/v2.1", "/a/v2.1/", `${url.toUpperCase()}/a/v2.1`);
    assert.equal(await pathWith(), "/a/v2.1/x");
  });

  it("is not guessed among different addresses, which are named with the key that chooses", async () => {
    await assert.rejects(pathWith(), /north\/v2.1 in North, .*south\/v2.1 in South.* with region_name/);
    listed = nova("/a/v2.1", "/b/v2.1");
    await assert.rejects(pathWith(), /a\/v2.1 in North, .*b\/v2.1 in North; .* compute_endpoint_override/);
  });

  it("gets its version if it has none, unless a gateway adds that", async () => {
    listed = [...nova("/root"), ["volumev3", "public", "North", "/root/"]];
    assert.deepEqual([await pathWith(), await pathWith({}, {}, "block-storage")], ["/root/v2.1/x", "/root/v3/p/x"]);
    listed = nova("/gateway");
    assert.equal(await pathWith(), "/gateway/x");
  });

  for (const status of [301, 302, 307, 308]) {
    it(`is reached after a ${status}, from Keystone too`, async () => {
      redirects = {
        "/v3/auth/tokens": [status, "/identity/v3/auth/tokens"],
        "/north/v2.1/x": [status, `${url}/moved`],
      };
      assert.equal(await pathWith(north), "/moved");
    });
  }

  it("sends no credential where another host's name redirects it, and follows no circle", async () => {
    redirects = { "/v3/auth/tokens": [307, url.replace("127.0.0.1", "localhost")] };
    await assert.rejects(pathWith(north), /redirects to http:\/\/localhost.* no other origin/);
    redirects = { "/north/v2.1/x": [307, "x"] };
    await assert.rejects(pathWith(north), /redirects without end/);
  });
});
