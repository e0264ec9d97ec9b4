export interface Collection {
  apiVersion: string;
  kind: string;
  /** All namespaces, if left out. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  /** What else a list or a watch is asked, such as `limit`. */
  parameters?: Record<string, string>;
}

export function pluralOf(kind: string): string {
  return `${kind.toLowerCase().replace(/y$/, "ie").replace(/s$/, "se")}s`;
}

/** The path of a collection, or of its object of that name. */
export function pathOf(
  { apiVersion, kind, namespace, labelSelector, fieldSelector, parameters }: Collection,
  name?: string,
): string {
  const scope = namespace ? `/namespaces/${encodeURIComponent(namespace)}` : "";
  const path = `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}${scope}/${pluralOf(kind)}`;
  if (name === "") throw new Error(`a ${kind} has no name`);
  if (name !== undefined) return `${path}/${encodeURIComponent(name)}`;
  const query = new URLSearchParams({
    ...(labelSelector && { labelSelector }),
    ...(fieldSelector && { fieldSelector }),
    ...parameters,
  });
  return query.size > 0 ? `${path}?${query.toString()}` : path;
}
