import type { Credentials } from "./credentials";
import { ask, Refusal } from "./http";

interface Token {
  catalog?: { type: string; endpoints: { interface: string; region_id: string; url: string }[] }[];
}

interface Ticket {
  token: string;
  endpoint: string;
}

export type Call = (method: string, path: string, body?: object) => Promise<unknown>;

/** Calls to the compute API. It signs in at the first, and again when the token expires, as it will in a long rollout. */
export function sessionOf(credentials: Credentials, microversion: string): Call {
  let ticket: Ticket | undefined;
  const attempt: Call = async (method, path, body) => {
    const { token, endpoint } = (ticket ??= await signIn(credentials));
    const headers = { "x-auth-token": token, "openstack-api-version": microversion };
    return (await ask(new URL(`${endpoint}/${path}`), { ...credentials.tls, method, headers }, body)).body;
  };
  return (...request) =>
    attempt(...request).catch((error: unknown) => {
      if (!ticket || !(error instanceof Refusal) || error.status !== 401) throw error;
      ticket = undefined;
      return attempt(...request);
    });
}

async function signIn({ url, auth, tls, region, visibility }: Credentials): Promise<Ticket> {
  const tokens = new URL(url.replace(/(\/v3)?\/*$/, "/v3/auth/tokens"));
  const { headers, body } = await ask(tokens, { ...tls, method: "POST" }, { auth });
  const endpoints = ((body as { token: Token }).token.catalog ?? [])
    .filter(({ type }) => type === "compute")
    .flatMap((service) => service.endpoints)
    .filter((one) => one.interface === visibility && one.region_id === (region ?? one.region_id));
  const [endpoint] = endpoints;
  if (!endpoint || endpoints.length > 1) {
    throw new Error(
      `Keystone lists ${endpoints.length} ${visibility} compute endpoints; check the project, region_name and interface`,
    );
  }
  return { token: String(headers["x-subject-token"]), endpoint: endpoint.url.replace(/\/+$/, "") };
}
