// How a request reaches a server, and knows it for the right one.
import * as http from "node:http";
import * as https from "node:https";
import { isIP } from "node:net";
import { checkServerIdentity, createSecureContext } from "node:tls";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { SocksProxyAgent } from "socks-proxy-agent";
import { hostOf } from "./proxy";
import { Unreachable } from "./refusal";

export interface RouteSettings {
  /** In PEM. Any of them may end a chain, be it a root or not. Left out, Node's own. */
  ca?: string;
  cert?: Buffer | string;
  key?: Buffer | string;
  isInsecure?: boolean;
  /** What the server's certificate must name, if not its host. */
  serverName?: string;
  /** Names the setting to use when a server's certificate is not trusted. */
  trustAdvice: string;
  proxyFor: (server: URL) => URL | undefined;
}

export interface Route {
  /** The signal also ends a connection that a proxy has yet to complete. */
  options(url: URL, signal: AbortSignal, how?: { isFresh: boolean }): https.RequestOptions;
  failure(url: URL, cause: unknown, wasSent: boolean): Unreachable;
}

/** A connection that was idle for longer may have been forgotten by a NAT, or closed by Apache, which waits 5 s. */
const keptAlive = { keepAlive: true, timeout: 4000 };
const untrusted =
  /^(UNABLE_TO_(GET_ISSUER|VERIFY)|(DEPTH_ZERO_)?SELF_SIGNED_CERT|CERT_(UNTRUSTED|SIGNATURE)|INVALID_CA)/;

export function routeOf({ ca, cert, key, isInsecure, serverName, trustAdvice, proxyFor }: RouteSettings): Route {
  // Made once, since a machine's bundle takes longer to parse than a request takes.
  const secureContext = createSecureContext({ ca, cert, key, allowPartialTrustChain: true });
  const [plain, secure] = [new http.Agent(keptAlive), new https.Agent(keptAlive)];
  return {
    options(url, signal, { isFresh } = { isFresh: false }) {
      const [name, proxy] = [serverName ?? hostOf(url), proxyFor(url)];
      const kept = url.protocol === "http:" ? plain : secure;
      return {
        signal,
        agent: proxy ? agentThrough(proxy, url, signal) : !isFresh && kept,
        secureContext,
        rejectUnauthorized: !isInsecure,
        servername: isIP(name) ? "" : name,
        // Behind a proxy, Node would check a server that has only an IP address against "localhost".
        checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
      };
    },
    failure(url, cause, wasSent) {
      // A host with several addresses fails with an error for each, and no message of its own.
      const { message, code = "" } = (
        cause instanceof AggregateError ? cause.errors[0] : cause
      ) as NodeJS.ErrnoException;
      const proxy = proxyFor(url);
      const fault = `${url.origin} cannot be reached${proxy ? ` through the proxy ${proxy.host}` : ""}: ${message.trim()}`;
      return new Unreachable(untrusted.test(code) ? `${fault}; ${trustAdvice}` : fault, { code, wasSent });
    },
  };
}

function agentThrough(proxy: URL, server: URL, signal: AbortSignal): http.Agent {
  // With kubectl, the proxy always resolves the server's name.
  if (proxy.protocol.startsWith("socks")) return new SocksProxyAgent(proxy.href.replace(/^socks5:/, "socks5h:"));
  return server.protocol === "http:" ? new HttpProxyAgent(proxy, { signal }) : new HttpsProxyAgent(proxy, { signal });
}
