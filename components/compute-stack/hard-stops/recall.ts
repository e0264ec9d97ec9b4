import { type Facts, partsOf } from "./memory";

interface Known {
  /** The stack's memory, if it has one. */
  held?: Facts;
  /** What the preflight found in its place. */
  inherited: Facts;
  wanted: Facts;
}

/** The facts that were last applied. The cluster is read only where a stack takes over objects, or its memory has gaps. */
export async function recall({ held, inherited, wanted }: Known, readDeployed: () => Promise<Facts>): Promise<Facts> {
  if (!held) return "owner" in inherited ? { ...(await readDeployed()), ...inherited } : inherited;

  const gaps = new Set(Object.keys(wanted).filter((name) => !name.startsWith("pools.") && !(name in held)));
  if (gaps.size === 0) return held;
  // Release 0.1.0 remembered neither rights nor keepalived, which its first update may drop.
  if (!("rights" in held)) gaps.add("keepalived");
  const shown = Object.entries(await readDeployed()).filter(([name]) => gaps.has(partsOf(name).fact));
  return { ...Object.fromEntries(shown), ...held };
}
