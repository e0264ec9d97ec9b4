import assert from "node:assert/strict";
import * as http from "node:http";
import * as https from "node:https";
import { connect } from "node:net";
import { dirname } from "node:path";
import { openReader } from "../../../../lib/kube/reader";
import { credentialsIn } from "../../../../lib/openstack/credentials";
import { sessionOf } from "../../../../lib/openstack/session";
import { companyPki } from "../../../support/authorities";
import { StandInApi } from "../../../support/stand-in-api";

describe("a server with a certificate of a company's issuer", () => {
  const api = new StandInApi();
  let pki, port, url;
  const file = (name: string) => api.save(pki[name], `${name}/ca.pem`);

  before(async () => {
    pki = companyPki();
    const server = https.createServer(pki.server, (_, response) => {
      const catalog = [{ type: "compute", endpoints: [{ interface: "public", url: `${url}/v2.1` }] }];
      response.writeHead(200, { "x-subject-token": "t" }).end(JSON.stringify({ minor: "34", token: { catalog } }));
    });
    port = await api.listen(server);
    url = `https://127.0.0.1:${port}`;
  });

  describe("as a cluster", () => {
    const version = async (ca?: string, env = {}) => {
      Object.assign(process.env, env);
      const config = api.config(undefined, { server: url, "certificate-authority-data": ca && btoa(ca) });
      return (await (await openReader({ context: "prod", kubeconfig: api.save(config) })).version()).minor;
    };

    for (const name of ["root", "issuer", "leaf"]) {
      it(`is trusted by a kubeconfig with the ${name}`, async () => assert.equal(await version(pki[name]), "34"));
    }

    it("is trusted by SSL_CERT_FILE", async () => {
      assert.equal(await version(undefined, { SSL_CERT_FILE: file("root") }), "34");
    });

    it("is trusted by SSL_CERT_DIR", async () => {
      assert.equal(await version(undefined, { SSL_CERT_DIR: dirname(file("root")) }), "34");
    });

    it("is refused with the setting to use", () =>
      assert.rejects(version(), /certificate-authority, or in SSL_CERT_FILE/));

    it("is not trusted by the machine if the kubeconfig names another CA", async () => {
      await assert.rejects(
        version(pki.stranger, { SSL_CERT_FILE: file("root") }),
        /kubeconfig's certificate-authority$/,
      );
    });
  });

  describe("as a cloud", () => {
    const ask = async (env = {}, keys = {}) => {
      const auth = { auth_url: url, username: "a", password: "b", project_name: "c" };
      const clouds = api.save({ clouds: { prod: { auth, ...keys } } }, "clouds.yaml");
      const credentials = await credentialsIn({
        HOME: api.home,
        OS_CLOUD: "prod",
        OS_CLIENT_CONFIG_FILE: clouds,
        ...env,
      });
      return (await sessionOf(credentials)("compute", "servers")).minor;
    };

    for (const name of ["OS_CACERT", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"]) {
      it(`is trusted by ${name}`, async () => assert.equal(await ask({ [name]: file("root") }), "34"));
    }

    it("is trusted by cacert, by verify with a file or a folder, and with no check", async () => {
      const all = [
        { cacert: file("issuer") },
        { verify: file("root") },
        { verify: dirname(file("root")) },
        { verify: false },
        { insecure: true },
      ];
      for (const keys of all) assert.equal(await ask({}, keys), "34");
    });

    it("is refused with the setting to use", () => assert.rejects(ask(), /name its CA's file in cacert of the cloud/));

    it("is not trusted by the machine if the credentials name another CA", async () => {
      const asked = ask({ REQUESTS_CA_BUNDLE: file("root") }, { cacert: file("stranger") });
      await assert.rejects(asked, /its CA is not in .*stranger.*which cacert/);
    });

    it("is not asked with a CA's file that holds none", async () => {
      await assert.rejects(ask({ REQUESTS_CA_BUNDLE: api.save("text", "a") }), /REQUESTS_CA_BUNDLE .* no certificate/);
    });

    it("is reached through the environment's proxy, unless it is exempt", async () => {
      const tunnels: string[] = [];
      const proxy = http.createServer().on("connect", (request, socket) => {
        tunnels.push(request.url);
        socket.write("HTTP/1.1 200 OK\r\n\r\n");
        socket.pipe(connect(port, "127.0.0.1").on("error", () => socket.destroy())).pipe(socket);
      });
      const env = { OS_CACERT: file("root"), https_proxy: `http://127.0.0.1:${await api.listen(proxy)}` };
      await ask({ ...env, no_proxy: "127.0.0.0/8" });
      assert.deepEqual(tunnels, []);
      await ask(env);
      assert.deepEqual(tunnels, [`127.0.0.1:${port}`, `127.0.0.1:${port}`]);
    });

    it("is reached by a redirect from plain HTTP on the same host", async () => {
      const plain = http.createServer((request, response) =>
        response.writeHead(308, { location: url + request.url }).end(),
      );
      const auth = {
        auth_url: `http://127.0.0.1:${await api.listen(plain)}`,
        username: "a",
        password: "b",
        project_id: "c",
      };
      assert.equal(await ask({ OS_CACERT: file("root") }, { auth }), "34");
    });
  });
});
