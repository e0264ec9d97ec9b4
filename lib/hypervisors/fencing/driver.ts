// How a BMC is spoken to.
import type { BmcSettings } from "../../settings/bmc";

export type Power = "on" | "off";

export interface Endpoint extends Pick<BmcSettings, "protocol" | "insecure"> {
  host: string;
  port: number;
  username: string;
  password: string;
  /** In PEM. Left out, the machine's own CAs. */
  ca?: string;
}

/** A machine that a BMC controls. */
export interface System {
  uuid: string;
  /** Redfish's for it. */
  path?: string;
}

/** Each call fails unless it has a certain answer. */
export interface BmcDriver {
  systems(endpoint: Endpoint, signal: AbortSignal): Promise<System[]>;
  power(endpoint: Endpoint, system: System, signal: AbortSignal): Promise<Power>;
  powerOff(endpoint: Endpoint, system: System, signal: AbortSignal): Promise<void>;
}
