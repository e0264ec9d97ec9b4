// Which proxy the environment names for a server. kubectl follows Go's rules, and `openstack` those of Python's requests.
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

export function proxyAsGo(server: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const variable = (name: string): string => [env[name], env[name.toLowerCase()]].find(Boolean) ?? "";
  if (server.hostname === "localhost" || isExempt(server, `127.0.0.0/8,::1,${variable("NO_PROXY")}`)) return undefined;
  const name = server.protocol === "http:" ? "HTTP_PROXY" : "HTTPS_PROXY";
  return proxyAt(variable(name), name);
}

/** Lower case wins, ALL_PROXY counts, loopback is not exempt, and ".example.com" covers example.com too. */
export function proxyAsPython(server: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const variable = (name: string): string => env[name.toLowerCase()] ?? env[name] ?? "";
  if (isExempt(server, variable("NO_PROXY").replace(/(^|,)\s*\./g, "$1"))) return undefined;
  const name = [server.protocol === "http:" ? "HTTP_PROXY" : "HTTPS_PROXY", "ALL_PROXY"].find(variable);
  return name === undefined ? undefined : proxyAt(variable(name), name);
}

export function proxyAt(address: string, setting: string): URL | undefined {
  if (!address) return undefined;
  const url = address.includes("://") ? address : `http://${address}`;
  if (/^(https?|socks5h?):/i.test(url) && URL.canParse(url)) return new URL(url);
  throw new Error(`${setting} is not an http, https or socks5 URL`);
}

function isExempt(server: URL, noProxy: string): boolean {
  return noProxy.split(",").some((entry) => covers(entry.trim().toLowerCase(), server));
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

export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, "");
}
