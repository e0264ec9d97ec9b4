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

/** For Secrets whose metadata may not be read. */
export function unseenRotations(secrets: string[]): Finding[] {
  if (secrets.length === 0) return [];
  return [notChecked(`whether ${secrets.join(", ")} were rotated`, "this identity may read no Secret")];
}

/** Labels as `kubectl --selector` takes them. */
export function spell(labels: Record<string, string>): string {
  const pairs = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  return pairs.sort().join(",");
}
