import { groups } from "../../lib/groups";
import type { ConfigSource } from "../../lib/rollout/fleet";

/** How each kind of finding starts in Pulumi's output. `computectl impact` finds them by this. */
export const headings = {
  hardStop: "Hard stop: ",
  overridden: "Hard stop overridden: ",
  caution: "Caution: ",
  preflight: "Preflight: ",
  notChecked: "Not checked: ",
} as const;

export interface Finding {
  /** An error stops the run before anything changes. */
  severity: "error" | "warning";
  message: string;
  /** It is about something that is not there, and that the same update may make. */
  absent?: true;
}

export function isError({ severity }: Finding): boolean {
  return severity === "error";
}

export function error(message: string): Finding {
  return { severity: "error", message: headings.preflight + message };
}

export function absence(message: string): Finding {
  return { ...error(message), absent: true };
}

export function warning(message: string): Finding {
  return { severity: "warning", message: headings.preflight + message };
}

export function notChecked(what: string, because: string): Finding {
  return { severity: "warning", message: `${headings.notChecked}${what}, because ${because}.` };
}

/** For Secrets and ConfigMaps whose metadata may not be read. */
export function unseenRotations(sources: ConfigSource[]): Finding[] {
  return groups(sources, ({ kind }) => kind).map((alike) => {
    const [{ kind }] = alike;
    const names = alike.map(({ name }) => name).join(", ");
    const what = `whether ${names} were ${kind === "Secret" ? "rotated" : "changed"}`;
    return notChecked(what, `this identity may read no ${kind}`);
  });
}

/** Labels as `kubectl --selector` takes them. */
export function spell(labels: Record<string, string>): string {
  const pairs = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  return pairs.sort().join(",");
}
