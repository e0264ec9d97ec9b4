// Where a service is: at the address that the credentials or the catalogue give, with the version that we speak.
import { z } from "zod";
import type { Answer } from "../http/ask";
import { isRefusal } from "../http/refusal";
import type { Credentials } from "./credentials";
import type { Token } from "./keystone";
import { type Dialect, services, type ServiceType } from "./services";

export async function rootOf(
  service: ServiceType,
  token: Token,
  credentials: Credentials,
  get: (url: URL) => Promise<Answer>,
): Promise<string> {
  const { version, microversion }: Dialect = services[service];
  const address = addressOf(service, token, credentials).replace(/\/+$/, "");
  if (!version || new URL(`${address}/`).pathname.includes(`/${version}/`)) return address;

  const project = token.project?.id ? `/${token.project.id}` : "";
  const bare = project && address.endsWith(project) ? address.slice(0, -project.length) : address;
  const unversioned = bare.replace(/(?<!\/)\/v\d+(\.\d+)?$/, "");
  // Before Yoga, Cinder has no paths without the project.
  const versioned = `${unversioned}/${version}${service === "block-storage" ? project : ""}`;
  if (!microversion || unversioned !== bare) return versioned;

  // nova and Cinder are usually listed with their version, so a gateway may be adding it. Only a true root lists them.
  const answer = await get(new URL(`${bare}/`)).catch((error: unknown) => {
    if (!isRefusal(error, 401, 403, 404)) throw error;
  });
  return z.object({ versions: z.array(z.unknown()) }).safeParse(answer?.body).success ? versioned : address;
}

function addressOf(service: ServiceType, { catalog, project }: Token, { choices }: Credentials): string {
  const { override, types, name, interfaces, region } = choices[service];
  if (override) return override.replace(/%\((project|tenant)_id\)s/, () => project?.id ?? "");

  const listedAs = (type: string): Token["catalog"][number]["endpoints"] =>
    catalog
      .filter((one) => one.type === type && one.name === (name ?? one.name))
      .flatMap(({ endpoints }) => endpoints)
      .filter((one) => region === undefined || (one.region_id ?? one.region) === region);
  const found = types
    .flatMap((type) => interfaces.map((wanted) => listedAs(type).filter((one) => one.interface === wanted)))
    .find(({ length }) => length > 0);
  const [address, ...others] = new Set(
    found?.map(({ url }) => (URL.canParse(url) ? new URL(url).href : url).replace(/\/+$/, "")),
  );
  if (address && others.length === 0) return address;

  const kind = `${interfaces.join(" or ")} ${types[0] ?? service}`;
  if (!found) {
    const where = `${name ? ` named ${name}` : ""}${region ? ` in the region ${region}` : ""}`;
    throw new Error(`Keystone lists no ${kind} endpoint${where}; check the project, region_name and interface`);
  }
  const listed = found.map((one) => `${one.url} in ${one.region_id ?? one.region ?? "no region"}`);
  const isByRegion = new Set(found.map((one) => one.region_id ?? one.region)).size > 1;
  const key = isByRegion ? "region_name" : `${service.replace("-", "_")}_endpoint_override`;
  throw new Error(
    `Keystone lists ${found.length} ${kind} endpoints: ${listed.join(", ")}; choose one with ${key} or OS_${key.toUpperCase()}`,
  );
}
