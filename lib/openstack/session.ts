import type { Credentials } from "./credentials";
import { ask, type Question, Refusal } from "./http";

interface Dialect {
  /** Its other types in a catalogue. */
  aliases?: string[];
  /** The start of its paths, which a catalogue may or may not include. */
  version?: string;
  microversion?: string;
}

const services = {
  // The first in which a failed action says why.
  compute: { microversion: "compute 2.84" },
  // The first that shows a volume's key.
  "block-storage": { aliases: ["volumev3", "block-store"], microversion: "volume 3.64" },
  // The first that lists the whole tree of a provider.
  placement: { microversion: "placement 1.29" },
  network: { version: "v2.0" },
  image: { version: "v2" },
  "key-manager": { version: "v1" },
} satisfies Record<string, Dialect>;

type ServiceType = keyof typeof services;

export interface Request extends Question {
  method?: "GET" | "POST" | "PUT" | "DELETE";
  accept?: string;
}

/** Calls one of a cloud's services. */
export type Session = (service: ServiceType, path: string, request?: Request) => Promise<unknown>;

interface Ticket {
  token: string;
  catalog: { type: string; endpoints: { interface: string; region_id: string; url: string }[] }[];
}

/** It signs in at the first call, and again when the token expires, as it will in a long rollout. */
export function sessionOf(credentials: Credentials): Session {
  let current: Promise<Ticket> | undefined;
  const signInOnce = (): Promise<Ticket> =>
    (current ??= signIn(credentials).catch((error: unknown) => {
      current = undefined;
      throw error;
    }));

  return async (service, path, { method = "GET", accept, ...question } = {}) => {
    const { aliases = [], version, microversion }: Dialect = services[service];
    const send = async (ticket: Ticket): Promise<unknown> => {
      const root = endpointOf([service, ...aliases], ticket, credentials).replace(/\/+$/, "");
      const base = version && !root.endsWith(`/${version}`) ? `${root}/${version}` : root;
      const headers = {
        "x-auth-token": ticket.token,
        ...(microversion && { "openstack-api-version": microversion }),
        ...(accept && { accept }),
      };
      return (await ask(new URL(`${base}/${path}`), { ...credentials.tls, method, headers }, question)).body;
    };
    const held = signInOnce();
    return send(await held).catch(async (error: unknown) => {
      if (!(error instanceof Refusal) || error.status !== 401) throw error;
      // Another call may have renewed it meanwhile.
      if (current === held) current = undefined;
      return send(await signInOnce());
    });
  };
}

export function withQuery(path: string, fields: Record<string, string | undefined>): string {
  const given = Object.entries(fields).filter((field): field is [string, string] => field[1] !== undefined);
  return `${path}?${new URLSearchParams(given).toString()}`;
}

/** Every page of one of nova's, Cinder's or Neutron's lists. */
export async function list<T>(session: Session, service: ServiceType, key: string, path: string): Promise<T[]> {
  const items: T[] = [];
  for (let address = path; ;) {
    const page = (await session(service, address)) as Record<string, unknown>;
    items.push(...(page[key] as T[]));
    const next = (page[`${key}_links`] as { rel: string; href: string }[] | undefined)?.find(
      ({ rel }) => rel === "next",
    );
    if (!next) return items;
    // Behind a proxy the link may have an inner address, and the token must not go there.
    address = path.replace(/\?.*/, "") + new URL(next.href).search;
  }
}

async function signIn({ url, auth, tls }: Credentials): Promise<Ticket> {
  const tokens = new URL(url.replace(/(\/v3)?\/*$/, "/v3/auth/tokens"));
  const { headers, body } = await ask(tokens, { ...tls, method: "POST" }, { body: { auth } });
  const { token } = (body ?? {}) as { token?: Partial<Ticket> };
  if (!token) throw new Error(`${tokens.origin} does not answer as Keystone would; check auth_url`);
  return { token: String(headers["x-subject-token"]), catalog: token.catalog ?? [] };
}

function endpointOf(types: string[], { catalog }: Ticket, { endpoints, region, visibility }: Credentials): string {
  const listedAs = (type: string): string[] =>
    catalog
      .filter((service) => service.type === type)
      .flatMap((service) => service.endpoints)
      .filter((one) => one.interface === visibility && one.region_id === (region ?? one.region_id))
      .map(({ url }) => url);
  const own = types.map((type) => endpoints[type]).find(Boolean);
  const found = own ? [own] : (types.map(listedAs).find(({ length }) => length > 0) ?? []);
  if (found[0] && found.length === 1) return found[0];
  throw new Error(
    `Keystone lists ${found.length} ${visibility} ${types[0] ?? ""} endpoints; check the project, region_name and interface`,
  );
}
