// Kubernetes and nova may know a machine with or without its domain. A name is only ever a guess at who a host is.

export const shortName = (name: string): string => name.replace(/\..*/, "").toLowerCase();

/** Two names with different domains are two hosts. */
export function mayBeSame(a: string, b: string): boolean {
  if (a.includes(".") && b.includes(".")) return a.toLowerCase() === b.toLowerCase();
  return shortName(a) === shortName(b);
}
