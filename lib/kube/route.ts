// How a request reaches a cluster's API server, and knows it for the right one.
import * as http from "node:http";
import * as https from "node:https";
import { isIP } from "node:net";
import { checkServerIdentity } from "node:tls";
import { HttpsProxyAgent } from "https-proxy-agent";
import ipaddr from "ipaddr.js";
import { SocksProxyAgent } from "socks-proxy-agent";
import { type ClusterEntry, contentOf } from "./kubeconfig";

/** The options of one request. Its signal also ends a connection that a proxy has yet to complete. */
export type Route = (signal: AbortSignal) => https.RequestOptions;

/** A connection that was idle for longer may have been forgotten by a NAT on the way. */
const idleMilliseconds = 5000;

export async function routeTo(cluster: ClusterEntry): Promise<Route> {
  const server = new URL(cluster.server);
  const name = cluster["tls-server-name"] ?? hostOf(server);
  const tls: https.RequestOptions = {
    ca: await contentOf(cluster, "certificate-authority"),
    rejectUnauthorized: !cluster["insecure-skip-tls-verify"],
    servername: isIP(name) ? "" : name,
    // Behind a proxy, Node would check a server that has only an IP address against "localhost".
    checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
  };
  const proxy = proxyFor(server, cluster["proxy-url"], process.env);
  const direct = new (server.protocol === "http:" ? http : https).Agent({ keepAlive: true, timeout: idleMilliseconds });
  return (signal) => ({ ...tls, signal, agent: proxy ? agentThrough(proxy, signal) : direct });
}

function agentThrough(proxy: URL, signal: AbortSignal): http.Agent {
  if (proxy.protocol.startsWith("http")) return new HttpsProxyAgent(proxy, { signal });
  // With kubectl, the proxy always resolves the server's name.
  return new SocksProxyAgent(proxy.href.replace(/^socks5:/, "socks5h:"));
}

/** The kubeconfig's proxy, or else the environment's by the rules of Go, which kubectl and the provider follow. */
export function proxyFor(server: URL, own: string | undefined, env: NodeJS.ProcessEnv): URL | undefined {
  const variable = (name: string): string => [env[name], env[name.toLowerCase()]].find(Boolean) ?? "";
  const exceptions = ["127.0.0.0/8", "::1", ...variable("NO_PROXY").split(",")];
  const isDirect =
    server.hostname === "localhost" || exceptions.some((one) => covers(one.trim().toLowerCase(), server));
  const name = server.protocol === "http:" ? "HTTP_PROXY" : "HTTPS_PROXY";
  const address = own ?? (isDirect ? "" : variable(name));
  if (!address) return undefined;
  const url = address.includes("://") ? address : `http://${address}`;
  if (/^(https?|socks5h?):/i.test(url) && URL.canParse(url)) return new URL(url);
  throw new Error(`${own ? "the kubeconfig's proxy-url" : name} is not an http, https or socks5 URL`);
}

/** An entry of NO_PROXY is `*`, a network, or an address or a domain with an optional port. */
function covers(entry: string, server: URL): boolean {
  const host = hostOf(server);
  if (entry === "*") return true;
  if (ipaddr.isValidCIDR(entry)) {
    const network = ipaddr.parseCIDR(entry);
    return isIP(host) === (network[0].kind() === "ipv4" ? 4 : 6) && ipaddr.parse(host).match(network);
  }
  const [, name = entry, port] = /^\[(.*)\](?::(\d+))?$/.exec(entry) ?? /^([^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (server.port || (server.protocol === "http:" ? "80" : "443"))) return false;
  if (isIP(host)) return isIP(name) > 0 && ipaddr.parse(name).toString() === ipaddr.parse(host).toString();
  // With a leading dot, only the names below it.
  const domain = name.replace(/^\*\./, ".");
  return domain.startsWith(".") ? host.endsWith(domain) : `.${host}`.endsWith(`.${domain}`);
}

function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, "");
}
