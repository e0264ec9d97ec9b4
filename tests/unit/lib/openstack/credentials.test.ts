import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { credentialsIn } from "../../../../lib/openstack/credentials";
import { Nova } from "../../../../lib/openstack/nova";
import { sessionOf } from "../../../../lib/openstack/session";

describe("OpenStack's credentials", () => {
  let folder: string;
  const saved = (name: string, content: string) => (writeFileSync(join(folder, name), content), join(folder, name));
  const variables = { OS_AUTH_URL: "https://keystone.example.com", OS_USERNAME: "admin", OS_PROJECT_NAME: "admin" };
  const inCloud = (clouds: string, secure = "", env = {}) =>
    credentialsIn({
      ...env,
      OS_CLOUD: "prod",
      OS_CLIENT_CONFIG_FILE: saved("clouds.yaml", clouds),
      OS_CLIENT_SECURE_FILE: saved("secure.yaml", secure),
    });

  before(() => (folder = mkdtempSync(join(tmpdir(), "openstack-compute-clouds-"))));
  after(() => rmSync(folder, { recursive: true }));

  it("are the same from variables as from clouds.yaml and secure.yaml, saved with a BOM and CRLF", async () => {
    const auth = "auth_url: https://keystone.example.com\r\n      username: admin\r\n      project_name: admin";
    const same = (a, b) => assert.deepEqual([a.url, a.auth, a.choices], [b.url, b.auth, b.choices]);
    same(
      await inCloud(
        `\uFEFFclouds:\r\n  prod:\r\n    interface: internal\r\n    auth:\r\n      ${auth}\r\n`,
        "clouds: { prod: { cacert: null, auth: { password: 007 } } }",
      ),
      await credentialsIn({ ...variables, OS_PASSWORD: "007", OS_ENDPOINT_TYPE: "internalURL", OS_REGION_NAME: "" }),
    );
  });

  it("are found in the current directory, and a password that reads as a map is not printed in a warning", () => {
    saved("clouds.yaml", "clouds:\n  prod:\n    auth_url: https://keystone.example.com\n    password: {{marker}}\n");
    const script = `require(${JSON.stringify(require.resolve("../../../../lib/openstack/credentials"))})
      .credentialsIn({ OS_CLOUD: "prod", OS_CLIENT_SECURE_FILE: "clouds.yaml" }).catch(({ message }) => console.error(message))`;
    const args = ["--require", require.resolve("tsx/cjs"), "--eval", script];
    const { stderr } = spawnSync(process.execPath, args, { cwd: folder, encoding: "utf8" });
    assert.match(stderr, /^clouds.yaml:4: .* Quote text/);
    assert.doesNotMatch(stderr, /marker/);
  });

  it("may be an application credential, which brings its own scope", async () => {
    const { auth } = await credentialsIn({
      ...variables,
      OS_APPLICATION_CREDENTIAL_ID: "a",
      OS_APPLICATION_CREDENTIAL_SECRET: "b",
    });
    assert.deepEqual(auth, {
      identity: { methods: ["application_credential"], application_credential: { id: "a", secret: "b" } },
    });
  });

  it("may be a token, or an application credential by name", async () => {
    const { auth } = await credentialsIn({ ...variables, OS_AUTH_TYPE: "v3token", OS_TOKEN: "t" });
    assert.deepEqual(auth.identity, { methods: ["token"], token: { id: "t" } });
    const byName = { OS_APPLICATION_CREDENTIAL_NAME: "a", OS_APPLICATION_CREDENTIAL_SECRET: "b" };
    assert.deepEqual((await credentialsIn({ ...variables, ...byName })).auth.identity.application_credential, {
      name: "a",
      secret: "b",
      user: { name: "admin", domain: { id: "default" } },
    });
  });

  it("come from clouds.json in the home folder, with a profile, old spellings and a CA under ~", async () => {
    mkdirSync(join(folder, "home/.config/openstack"), { recursive: true });
    const ca = "-----BEGIN CERTIFICATE-----\nours\n-----END CERTIFICATE-----";
    saved("home/ca.pem", ca);
    const profile = "auth: { auth_url: 'https://{region_name}.example.com' }, region_name: One";
    saved("home/.config/openstack/clouds-public.yaml", `public-clouds: { ours: { ${profile} } }`);
    const auth = { username: "admin", password: "p", "tenant-name": "ops", "user-domain-name": "staff" };
    const prod = { profile: "ours", cacert: "~/ca.pem", auth };
    saved("home/.config/openstack/clouds.json", JSON.stringify({ clouds: { prod } }, undefined, "\t"));

    const found = await credentialsIn({ OS_CLOUD: "prod", HOME: join(folder, "home"), XDG_CONFIG_HOME: folder });

    assert.deepEqual([found.url, found.route.ca], ["https://One.example.com", ca]);
    assert.equal(found.auth.scope.project.name, "ops");
    assert.deepEqual(found.auth.identity.password.user.domain, { name: "staff" });
  });

  it("take a password and a region from beside OS_CLOUD, but no other cloud's address or project", async () => {
    const clouds = `clouds:
      prod:
        auth: { auth_url: "https://prod.example.com", username: admin, project_name: admin }
        regions: [One, { name: Two, values: { interface: internal } }]`;
    const env = { OS_PASSWORD: "typed", OS_AUTH_URL: "https://other.example.com", OS_PROJECT_ID: "other" };

    const { url, auth, choices } = await inCloud(clouds, "", env);
    assert.deepEqual(
      [url, choices.compute.region, ...choices.compute.interfaces],
      ["https://prod.example.com", "One", "public"],
    );
    assert.deepEqual([auth.identity.password.user.password, auth.scope.project.name], ["typed", "admin"]);

    const second = await inCloud(clouds, "", { ...env, OS_REGION_NAME: "Two" });
    assert.deepEqual([second.choices.compute.region, ...second.choices.compute.interfaces], ["Two", "internal"]);
    await assert.rejects(inCloud(clouds, "", { OS_REGION_NAME: "two" }), /no region "two"; .* one of One, Two/);
  });

  it("are refused with the name of what is missing, and never with a password", async () => {
    await assert.rejects(credentialsIn(variables), /^Error: OS_PASSWORD is not set/);
    await assert.rejects(credentialsIn({ ...variables, OS_AUTH_TYPE: "v3oidcpassword" }), /OS_AUTH_TYPE is not supp/);
    await assert.rejects(inCloud("clouds: { prdo: {} }"), /has no cloud "prod"; did you mean "prdo"/);
    await assert.rejects(inCloud("clouds:\n  prod:\n"), /auth_url of the cloud "prod" is not set/);
    for (const password of ["*marker", "@marker", "marker: x"]) {
      const refusal = ({ message }) => /clouds.yaml.*not valid YAML/.test(message) && !message.includes("marker");
      await assert.rejects(inCloud(`clouds:\n  prod:\n    password: ${password}\n`), refusal);
    }
  });

  describe("at a Keystone with a private CA", () => {
    let server, env, url;
    let [issued, valid] = [0, ""];

    before(async () => {
      const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
      const request =
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
      execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
      server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (incoming, outgoing) => {
        void text(incoming).then((body) => {
          const endpoints = ["One", "Two"].map((region_id) => ({
            interface: "public",
            region_id,
            url: `${url}/${region_id}/`,
          }));
          if (body.includes("marker")) outgoing.writeHead(400).end(JSON.stringify({ error: { message: body } }));
          else if (incoming.url === "/v3/auth/tokens") {
            outgoing.writeHead(201, { "x-subject-token": (valid = `token-${++issued}`) });
            outgoing.end(JSON.stringify({ token: { catalog: [{ type: "compute", endpoints }] } }));
          } else if (incoming.headers["x-auth-token"] !== valid) outgoing.writeHead(401).end();
          else outgoing.end(JSON.stringify({ services: [{ host: incoming.url }] }));
        });
      });
      await once(server.listen(0, "127.0.0.1"), "listening");
      url = `https://127.0.0.1:${server.address().port}`;
      env = { ...variables, OS_AUTH_URL: `${url}/v3/`, OS_PASSWORD: "right", OS_CACERT: cert, OS_REGION_NAME: "Two" };
    });

    after(() => server.close());

    const servicesWith = async (changes) => new Nova(sessionOf(await credentialsIn({ ...env, ...changes }))).services();

    it("reach the region's nova, and sign in again when the token has expired", async () => {
      const nova = new Nova(sessionOf(await credentialsIn(env)));
      await nova.services();
      valid = "";
      assert.equal((await nova.services())[0].host, "/Two/os-services?binary=nova-compute");
      assert.equal(issued, 2);
    });

    it("trust no other CA, and guess no region", async () => {
      await assert.rejects(servicesWith({ OS_CACERT: "" }), /cannot be reached: self-signed/);
      await assert.rejects(servicesWith({ OS_REGION_NAME: "" }), /lists 2 public compute endpoints/);
    });

    it("are not repeated from Keystone's complaint", async () => {
      await assert.rejects(servicesWith({ OS_PASSWORD: "marker" }), /answers 400: Bad Request; check/);
    });
  });
});
