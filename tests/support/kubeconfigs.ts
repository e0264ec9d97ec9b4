// Kubeconfigs that people have. The unit tier gives them to our client, and the engine tier to kubectl.
import assert from "node:assert/strict";
import { delimiter } from "node:path";
import { stringify } from "yaml";
import { StandInApi } from "./stand-in-api";

/** What the server must see. By default: the token "first", no certificate and no proxy. */
interface Seen {
  headers?: Record<string, string[] | undefined>;
  hasCertificate?: boolean;
  hops?: string[];
}

const bearer = (token: string): Seen => ({ headers: { authorization: [`Bearer ${token}`] } });
const byCertificate: Seen = { headers: { authorization: undefined }, hasCertificate: true };
const idToken = [{}, { exp: 2 ** 32 }, {}]
  .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
  .join(".");

/** Go sends no loopback address through the environment's proxy. This one is not, and still leads to this machine. */
const asIfRemote = (api: StandInApi) => api.config(undefined, { server: `https://0.0.0.0:${api.port}` });

const cases: Record<string, [arrange: (api: StandInApi) => unknown, Seen?]> = {
  "a token": [(api) => api.save(api.config())],
  "a BOM and CRLF": [(api) => api.save(`\uFEFF${stringify(api.config()).replaceAll("\n", "\r\n")}`)],
  "UTF-16, as PowerShell saves it": [(api) => api.save(Buffer.from(`\uFEFF${stringify(api.config())}`, "utf16le"))],
  "empty fields, and yes for true": [
    (api) => {
      const cluster = { "certificate-authority-data": "", "proxy-url": "", "insecure-skip-tls-verify": "yes" };
      api.save(api.config({ token: "first", exec: null, as: "" }, cluster));
    },
  ],
  "an unrelated entry that is empty": [
    (api) => {
      const config = api.config();
      api.save({
        ...config,
        clusters: [{ name: "old", cluster: { server: "" } }, ...config.clusters],
        contexts: [{ name: "old", context: { cluster: "", user: "" } }, ...config.contexts],
      });
    },
  ],
  "a list of files, one missing, in which the first of a name wins": [
    (api) => {
      const files = [api.save({ users: api.config().users }, "a"), api.save(api.config({ token: "second" }), "b")];
      process.env.KUBECONFIG = [`${api.home}/missing`, api.save("", "empty"), ...files].join(delimiter);
    },
  ],
  "a tokenFile beside it": [
    (api) => [api.save("from-file\n", ".kube/token"), api.save(api.config({ tokenFile: "token" }))],
    bearer("from-file"),
  ],
  "certificates in files beside it": [
    (api) => {
      api.save(api.cert, ".kube/cert");
      api.save(api.key, ".kube/key");
      const authority = { "certificate-authority": "cert", "certificate-authority-data": undefined };
      api.save(api.config({ "client-certificate": "cert", "client-key": "key" }, authority));
    },
    byCertificate,
  ],
  "certificates in it": [
    (api) => api.save(api.config({ "client-certificate-data": btoa(api.cert), "client-key-data": btoa(api.key) })),
    byCertificate,
  ],
  "a password": [
    (api) => api.save(api.config({ username: "me", password: "word" })),
    { headers: { authorization: [`Basic ${btoa("me:word")}`] } },
  ],
  "an OIDC auth-provider": [
    (api) => {
      const config = { "idp-issuer-url": `https://127.0.0.1:${api.port}`, "client-id": "c", "id-token": idToken };
      api.save(api.config({ "auth-provider": { name: "oidc", config } }));
    },
    bearer(idToken),
  ],
  "someone to impersonate": [
    (api) => {
      const other = { as: "you", "as-uid": "u-1", "as-groups": ["a", "b"], "as-user-extra": { "a.test/why": ["x"] } };
      api.save(api.config({ token: "first", ...other }));
    },
    {
      headers: {
        "impersonate-user": ["you"],
        "impersonate-uid": ["u-1"],
        "impersonate-group": ["a", "b"],
        "impersonate-extra-a.test%2fwhy": ["x"],
      },
    },
  ],
  "a plugin beside it, with arguments, variables and KUBERNETES_EXEC_INFO": [
    (api) => {
      const script = `case $KUBERNETES_EXEC_INFO in *'"server":"https://127.0.0.1:'*) issue '{"token":"'$1$B'"}'; esac`;
      const settings = { args: ["a"], env: [{ name: "B", value: "b" }], provideClusterInfo: true };
      api.save(api.config(api.plugin(script, settings)));
    },
    bearer("ab"),
  ],
  "a plugin that issues a certificate": [
    (api) => {
      const issued = api.save(JSON.stringify({ clientCertificateData: api.cert, clientKeyData: api.key }), "issued");
      api.save(api.config(api.plugin(`issue "$(cat ${issued})"`)));
    },
    byCertificate,
  ],
  "a token beside a plugin": [(api) => api.save(api.config({ token: "first", ...api.plugin("exit 1") }))],
  "a tls-server-name": [
    (api) =>
      api.save(api.config(undefined, { server: `https://localhost:${api.port}`, "tls-server-name": "api.test" })),
  ],
  "an HTTP proxy-url": [(api) => api.save(api.config(undefined, { "proxy-url": api.httpProxy })), { hops: ["http"] }],
  "a SOCKS proxy-url to an IP address": [
    (api) => api.save(api.config(undefined, { "proxy-url": api.socksProxy })),
    { hops: ["socks"] },
  ],
  HTTPS_PROXY: [(api) => [api.save(asIfRemote(api)), (process.env.HTTPS_PROXY = api.httpProxy)], { hops: ["http"] }],
  "HTTPS_PROXY, and its network in NO_PROXY": [
    (api) => [
      api.save(asIfRemote(api)),
      Object.assign(process.env, { HTTPS_PROXY: api.httpProxy, no_proxy: "0.0.0.0/8" }),
    ],
  ],
  "HTTPS_PROXY, and a server on loopback": [
    (api) => [api.save(api.config()), (process.env.HTTPS_PROXY = api.httpProxy)],
  ],
};

/** Call it inside `describe`. `getVersion` asks the cluster of the context `prod`, in this process's environment. */
export function itTakesEveryKubeconfig(getVersion: () => Promise<unknown>): void {
  const api = new StandInApi();
  for (const [what, [arrange, seen = {}]] of Object.entries(cases)) {
    it(`takes a kubeconfig with ${what}`, async () => {
      arrange(api);
      await getVersion();
      const { headers = bearer("first").headers ?? {}, hasCertificate = false, hops = [] } = seen;
      const [call] = api.calls;
      assert.ok(call);
      const shown = Object.fromEntries(Object.keys(headers).map((name) => [name, call.headers[name]]));
      assert.deepEqual([shown, call.hasCertificate, api.hops], [headers, hasCertificate, hops]);
    });
  }
}
