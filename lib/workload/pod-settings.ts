import type { Site } from "../settings/site";
import type { Gate } from "./snapshot";

/** What the shared scripts read from settings.json. scripts/pod.py has the same type. */
export interface PodSettings {
  namespace: string;
  waitSeconds: number;
  gate: Gate;
  hostName: Site["nodes"]["hostName"];
  network: Pick<Site["network"], "address" | "migration">;
}
