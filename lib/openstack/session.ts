import { type Answer, ask } from "../http/ask";
import { isRefusal } from "../http/refusal";
import type { Patience, Terms } from "../http/retries";
import { routeOf } from "../http/route";
import { type Method, type Transport, transportOver } from "../http/transport";
import type { Credentials } from "./credentials";
import { rootOf } from "./endpoints";
import { Keystone, type Token } from "./keystone";
import { type Dialect, services, type ServiceType } from "./services";

export { SignInRefused } from "./keystone";

export interface Request extends Patience, Pick<Terms, "check"> {
  method?: Method;
  body?: object;
  accept?: string;
  /** Such as "2.67", in place of the service's usual one. */
  microversion?: string;
  /** For a POST that only reads. */
  isRepeatable?: boolean;
}

/** Calls one of a cloud's services. */
export type Session = (service: ServiceType, path: string, request?: Request) => Promise<unknown>;

/** It signs in at the first call. */
export function sessionOf(
  credentials: Credentials,
  transport: Transport = transportOver(routeOf(credentials.route)),
): Session {
  const keystone = new Keystone(credentials, transport);
  const roots = new Map<ServiceType, string>();

  return async (service, path, request = {}) => {
    const { method = "GET", isRepeatable = method !== "POST", accept, seconds, signal, report } = request;
    const { microversion, errors }: Dialect = services[service];
    const patience = { seconds, signal, report };
    const send = async (token: Token): Promise<unknown> => {
      // Some list their versions as "300 Multiple Choices".
      const get = (url: URL): Promise<Answer> =>
        ask(transport, { ...patience, url, method: "GET", headers: {}, isRepeatable: true, errors, alsoStatus: 300 });
      const root = roots.get(service) ?? (await rootOf(service, token, credentials, get));
      roots.set(service, root);
      const headers = {
        "x-auth-token": token.id,
        ...(microversion && {
          "openstack-api-version": `${microversion.name} ${request.microversion ?? microversion.usual}`,
        }),
        ...(accept && { accept }),
      };
      const url = new URL(`${root}/${path}`);
      return (await ask(transport, { ...request, url, method, headers, isRepeatable, errors })).body;
    };
    const token = await keystone.token(patience);
    return send(token).catch(async (error: unknown) => {
      if (!isRefusal(error, 401)) throw error;
      keystone.forget(token);
      return send(await keystone.token(patience));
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
    const page = (await session(service, address)) as Record<string, unknown> | null | undefined;
    if (!Array.isArray(page?.[key])) throw new Error(`the ${service} service answers ${path} with no list of ${key}`);
    items.push(...(page[key] as T[]));
    const next = (page[`${key}_links`] as { rel: string; href: string }[] | undefined)?.find(
      ({ rel }) => rel === "next",
    );
    if (!next) return items;
    // Behind a proxy the link may have an inner address, and the token must not go there.
    address = path.replace(/\?.*/, "") + new URL(next.href).search;
  }
}
