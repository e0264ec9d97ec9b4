const timeField = /^time(Added)?$|(Time|Timestamp|edAt)$/;

/** Their keys are the user's own, and their values always text. */
const freeMaps = new Set(["labels", "annotations", "data", "fieldsV1", "volumeAttributes"]);

/** Turns times into the Dates that @kubernetes/client-node's types promise, in place. */
export function withDates(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const fields = value as Record<string, unknown>;
  for (const [key, field] of Object.entries(fields)) {
    if (typeof field === "string" && timeField.test(key) && /^\d{4}-\d\d-\d\dT\d\d:/.test(field))
      fields[key] = new Date(field);
    else if (!freeMaps.has(key)) withDates(field);
  }
  return value;
}
