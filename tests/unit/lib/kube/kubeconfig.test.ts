import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { stringify } from "yaml";
import { connect } from "../../../../lib/kube/client";
import { openReader } from "../../../../lib/kube/reader";
import { checkout } from "../../../../tools/scratch-project";
import { itTakesEveryKubeconfig } from "../../../support/kubeconfigs";
import { StandInApi } from "../../../support/stand-in-api";

const getVersion = async (kubeconfig?: string) => (await openReader({ context: "prod", kubeconfig })).version();

describe("the API client", () => {
  describe("like kubectl", () => itTakesEveryKubeconfig(getVersion));

  describe("given cluster.kubeconfig", () => {
    const api = new StandInApi();
    const tokens = () => api.calls.map(({ headers }) => String(headers.authorization));

    it("expands ~/, as the provider does", async () => {
      api.save(api.config(), ".kube/prod");
      await getVersion("~/.kube/prod");
      await (await connect({ context: "prod", kubeconfig: "~/.kube/prod" }, "openstack")).nodes();
      assert.deepEqual(tokens(), ["Bearer first", "Bearer first"]);
    });

    it("takes the file's own text, as the provider does", async () => {
      await getVersion(stringify(api.config()));
      await getVersion(JSON.stringify(api.config({ token: "second" })));
      assert.deepEqual(tokens(), ["Bearer first", "Bearer second"]);
    });

    it("keeps the path of a server behind a gateway", async () => {
      await getVersion(api.save(api.config(undefined, { server: `https://127.0.0.1:${api.port}/clusters/c-1/` })));
      assert.equal(api.calls[0].path, "/clusters/c-1/version");
    });

    it("sends no credential without TLS", async () => {
      const server = createServer((_, response) => response.end("{}"));
      const plain = api.config(undefined, { server: `http://127.0.0.1:${await api.listen(server)}` });
      const [[request]] = await Promise.all([once(server, "request"), getVersion(api.save(plain))]);
      assert.equal(request.headers.authorization, undefined);
    });

    for (const route of ["direct", "httpProxy", "socksProxy"]) {
      it(`refuses a server with another name or CA: ${route}`, async () => {
        const through = (cluster: object) => api.save(api.config(undefined, { "proxy-url": api[route], ...cluster }));
        await assert.rejects(getVersion(through({ "tls-server-name": "other.test" })), /does not match/);
        await assert.rejects(getVersion(through({ "certificate-authority-data": undefined })), /self.signed/);
        assert.deepEqual(api.calls, []);
      });
    }
  });

  describe("says why not, and quotes nothing,", () => {
    const api = new StandInApi();
    const secret = "hunter2";
    const refusals: Record<string, [kubeconfig: () => string | object, RegExp]> = {
      "a YAML fault": [() => `users:\n- user:\n    token: ${secret}\n   name: [`, /not valid YAML, at line 4: /],
      "a repeated key": [() => `users:\n- user:\n    token: a\n    token: ${secret}\n`, /at line 4: repeats a key/],
      "a token that reads as an alias": [() => `users:\n- user:\n    token: *${secret}\n`, /not valid YAML/],
      "a token that reads as a map": [
        () => stringify(api.config()).replace("first", `{{${secret}}}`),
        /has a map or a list in place of a key/,
      ],
      "a file that holds only a token": [() => secret, /is not a YAML map$/],
      "a key in place of its path": [() => api.config({ "client-key": secret }), /client-key names a file that cannot/],
      "a server that is no URL": [() => api.config({}, { server: `https://me:${secret}@` }), /has no valid server$/],
      "a proxy that is no URL": [() => api.config({}, { "proxy-url": `ftp://me:${secret}@` }), /proxy-url is not/],
      "a user that is not there": [() => ({ ...api.config(), users: [] }), /lacks the user/],
      "a cluster that is not there": [() => ({ ...api.config(), clusters: [] }), /lacks the cluster/],
      "an auth-provider that kubectl has dropped": [
        () => api.config({ "auth-provider": { name: "gcp", config: { "access-token": secret } } }),
        /use an exec plugin$/,
      ],
      "a plugin that prints a bare token": [
        () => api.config(api.plugin(`echo ${secret}`)),
        /printed no ExecCredential/,
      ],
      "a plugin that fails": [() => api.config(api.plugin("exit 3", { args: [secret] })), /ended with exit code 3$/],
      "a plugin that is not there": [
        () => api.config(api.plugin("", { command: `./login --password ${secret}` })),
        /cannot be started \(ENOENT\)$/,
      ],
    };
    for (const [what, [kubeconfig, reason]] of Object.entries(refusals)) {
      it(`for ${what}`, async () => {
        const { message } = await getVersion(api.save(kubeconfig())).then(
          () => assert.fail("it was taken"),
          (error: Error) => error,
        );
        assert.match(message, reason);
        assert.ok(!message.includes(secret), message);
        assert.deepEqual(api.calls, []);
      });
    }

    it("for a kubeconfig in place of its path", async () => {
      await assert.rejects(getVersion(btoa(secret)), { message: "there is no kubeconfig at the path that was given" });
      process.env.KUBECONFIG = `token: ${secret}`;
      await assert.rejects(getVersion(), { message: "there is no kubeconfig at any path in $KUBECONFIG" });
    });

    const computectl = (command: string) => {
      const settings = { cluster: { context: "prod" }, controlPlane: { consoleUrl: "https://example.com/" } };
      const config = Object.fromEntries(
        Object.entries(settings).map(([key, one]) => [`openstack-compute:${key}`, one]),
      );
      const args = [join(checkout, "cli/computectl.js"), command, "--config", api.save({ config }, "stack.yaml")];
      return spawnSync(process.execPath, args, { encoding: "utf8" });
    };

    for (const command of ["doctor", "roll"]) {
      it(`on the terminal of ${command}`, () => {
        api.save(`users:\n- user:\n    token: {{${secret}}}\n   name: [`);
        const { status, stdout, stderr } = computectl(command);
        assert.equal(status, 2);
        assert.match(stderr, /is not valid YAML/);
        assert.doesNotMatch(stdout + stderr, new RegExp(secret));
      });
    }

    it("but shows a plugin's prompt", () => {
      api.save(api.config(api.plugin("echo 'Enter the code ABCD' >&2; exit 1")));
      assert.match(computectl("doctor").stderr, /^Enter the code ABCD\n.*exec plugin ended/);
    });
  });
});
