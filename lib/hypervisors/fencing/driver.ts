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
  /** Why its power cannot be cut, if that is known without trying. */
  flaw?: string;
}

/** Each call fails unless it has a certain answer. */
export interface BmcDriver {
  systems(endpoint: Endpoint, signal: AbortSignal): Promise<System[]>;
  power(endpoint: Endpoint, system: System, signal: AbortSignal): Promise<Power>;
  /** The command has been sent. The power may still be on. */
  powerOff(endpoint: Endpoint, system: System, signal: AbortSignal): Promise<void>;
}

/** What differs between the protocols, for the driver that runs the fence agents. */
export interface Dialect {
  agent: "fence_redfish" | "fence_ipmilan";
  /** For when the agent fails. */
  advice: string;
  systems: BmcDriver["systems"];
  /** Gives `work` the agent's options and environment, which hold until it ends. */
  withSettings<T>(
    endpoint: Endpoint,
    system: System,
    work: (settings: { options: Record<string, string>; env: Record<string, string> }) => Promise<T>,
  ): Promise<T>;
}
