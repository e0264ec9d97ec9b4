/** How each kind of finding starts in Pulumi's output. `computectl impact` finds them by this. */
export const headings = {
  hardStop: "Hard stop: ",
  overridden: "Hard stop overridden: ",
  preflight: "Preflight: ",
  notChecked: "Not checked: ",
} as const;

export interface Finding {
  /** An error stops the run before anything changes. */
  severity: "error" | "warning";
  message: string;
}

export function error(message: string): Finding {
  return { severity: "error", message: headings.preflight + message };
}

export function warning(message: string): Finding {
  return { severity: "warning", message: headings.preflight + message };
}

export function notChecked(what: string, because: string): Finding {
  return { severity: "warning", message: `${headings.notChecked}${what}, because ${because}.` };
}

/** A list that stays short in a large fleet. */
export function few(names: string[], most = 5): string {
  const sorted = [...new Set(names)].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return sorted.slice(0, most).join(", ") + (sorted.length > most ? ` and ${sorted.length - most} more` : "");
}

/** Labels as `kubectl --selector` takes them. */
export function spell(labels: Record<string, string>): string {
  const pairs = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  return pairs.sort().join(",");
}
