// What the fake services' requests have in common.

export type Query = Partial<Record<string, string>>;

export interface Request<Body> {
  query: Query;
  body: Body;
  /** Such as 84 for 2.84. */
  microversion: number;
}

/** By a pattern such as `GET servers/(.+)`, whose groups follow the request. */
export type Routes<Body> = Record<string, (request: Request<Body>, ...parts: string[]) => unknown>;

export function page(
  key: string,
  items: { id?: string | number; uuid?: string }[],
  query: Query,
  size: number,
): object {
  const ids = items.map(({ id, uuid }) => uuid ?? String(id));
  const [start, limit] = [ids.indexOf(query.marker ?? "") + 1, Math.min(Number(query.limit ?? size), size)];
  const href = `http://inner/?${new URLSearchParams({ ...query, marker: ids[start + limit - 1] ?? "" }).toString()}`;
  const isFull = start + limit <= items.length;
  return { [key]: items.slice(start, start + limit), ...(isFull && { [`${key}_links`]: [{ rel: "next", href }] }) };
}
