import type { V1Toleration } from "@kubernetes/client-node";
import { itemsIn, none } from "./memory";

export function spellTolerations(tolerations: V1Toleration[] = []): string {
  const each = tolerations.map(
    ({ key = "*", operator, value = "", effect = "*" }) => `${key}=${operator === "Exists" ? "*" : value}:${effect}`,
  );
  return each.sort().join(",") || none;
}

/** Whether one serialized list of tolerations tolerates every taint that another did. */
export function toleratesAll(current: string, old: string): boolean {
  const fieldsIn = (list: string): string[][] => itemsIn(list).map((one) => one.split(/[=:]/));
  const taken = fieldsIn(old).flatMap(([key, value, effect]) =>
    (effect === "*" ? ["NoSchedule", "PreferNoSchedule", "NoExecute"] : [effect]).map((one) => [key, value, one]),
  );
  const covers = (wide: string[], taint: unknown[]): boolean =>
    wide.every((field, index) => field === "*" || field === taint[index]);
  return taken.every((taint) => fieldsIn(current).some((wide) => covers(wide, taint)));
}
