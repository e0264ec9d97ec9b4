import type { OutgoingHttpHeaders } from "node:http";
import { runPlugin } from "./credential-plugin";
import { contentOf, type Context, type UserEntry } from "./kubeconfig";

/** What a request shows the API server. */
export interface Credentials {
  headers: OutgoingHttpHeaders;
  cert?: Buffer | string;
  key?: Buffer | string;
  /** In milliseconds. Without it, they last until the server refuses them. */
  expires?: number;
}

export async function credentialsOf({ cluster, user }: Context): Promise<Credentials> {
  const [cert, key] = await Promise.all([contentOf(user, "client-certificate"), contentOf(user, "client-key")]);
  const authorization = await authorizationOf(user);
  const headers = (proof?: string): OutgoingHttpHeaders => ({
    ...impersonationOf(user),
    ...(proof && { authorization: proof }),
  });
  if (!user.exec || authorization || cert) return { headers: headers(authorization), cert, key };

  const issued = await runPlugin(user.exec, user.directory, cluster);
  return {
    headers: headers(issued.token && `Bearer ${issued.token}`),
    cert: issued.clientCertificateData,
    key: issued.clientKeyData,
    expires: Date.parse(issued.expirationTimestamp ?? "") || undefined,
  };
}

async function authorizationOf(user: UserEntry): Promise<string | undefined> {
  const token = (await contentOf(user, "tokenFile"))?.toString() ?? user.token ?? providersToken(user);
  if (token !== undefined) return `Bearer ${token.trim()}`;
  return user.username && `Basic ${Buffer.from(`${user.username}:${user.password ?? ""}`).toString("base64")}`;
}

/** kubectl renews an OIDC token, and writes the new one into the kubeconfig. */
function providersToken({ "auth-provider": provider }: UserEntry): string | undefined {
  if (!provider) return undefined;
  if (provider.name !== "oidc") throw new Error("the kubeconfig's auth-provider is not oidc; use an exec plugin");
  const token = provider.config?.["id-token"];
  if (!token) throw new Error("the kubeconfig's auth-provider has no id-token yet; run any kubectl command first");
  return token;
}

function impersonationOf(user: UserEntry): OutgoingHttpHeaders {
  const extra = Object.entries(user["as-user-extra"] ?? {});
  return {
    ...(user.as && { "impersonate-user": user.as }),
    ...(user["as-uid"] && { "impersonate-uid": user["as-uid"] }),
    ...(user["as-groups"] && { "impersonate-group": user["as-groups"] }),
    ...Object.fromEntries(extra.map(([name, values]) => [`impersonate-extra-${encodeURIComponent(name)}`, values])),
  };
}
