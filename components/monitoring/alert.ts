export interface Alert {
  name: string;
  severity: "critical" | "warning";
  summary: string;
  expr: string;
  for?: string;
}
