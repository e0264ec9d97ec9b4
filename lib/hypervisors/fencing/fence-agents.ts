// The driver that runs the standard fence agents. It asks them for `status` and `off`, and for nothing else.
import type { BmcDriver, Endpoint, System } from "./driver";
import { ipmi } from "./ipmi";
import { type Outcome, runAgainst } from "./programs";
import { redfish } from "./redfish";

const dialects = { redfish, ipmi };

/** For `off` an agent reads the state, sends the command, and reads the state again for a while. */
const limitSeconds = { status: 30, off: 120 };

export const fenceAgents: BmcDriver = {
  systems: (endpoint, signal) => dialects[endpoint.protocol].systems(endpoint, signal),

  // Redfish's PoweringOff, PoweringOn and Paused are all "on" to the agent, and it fails if there is no state.
  async power(endpoint, system, signal) {
    const outcome = await runAgent("status", endpoint, system, signal);
    // The code alone would not do: Python ends with 2 as well, if it cannot read the agent.
    if (outcome.code === 2 && /^Status: OFF$/m.test(outcome.stdout)) return "off";
    if (outcome.code === 0 && /^Status: ON$/m.test(outcome.stdout)) return "on";
    throw failure("does not say whether the power is on", endpoint, outcome);
  },

  async powerOff(endpoint, system, signal) {
    const outcome = await runAgent("off", endpoint, system, signal);
    if (outcome.code === 0 || outcome.complaint.includes("Timed out waiting to power OFF")) return;
    throw failure("may not have cut the power", endpoint, outcome);
  },
};

function runAgent(action: "status" | "off", endpoint: Endpoint, system: System, signal: AbortSignal): Promise<Outcome> {
  const { protocol, host, port, username } = endpoint;
  const dialect = dialects[protocol];
  return dialect.withSettings(endpoint, system, ({ options, env }) => {
    const input = linesOf(host, { action, ip: host, ipport: String(port), username, power_wait: "0", ...options });
    return runAgainst(endpoint, { program: dialect.agent, input, env, seconds: limitSeconds[action] }, signal);
  });
}

/** An agent strips a value's spaces, and then one pair of quotes. */
function linesOf(host: string, options: Record<string, string>): string {
  const lines = Object.entries(options).map(([name, value]) => {
    // A second line would be an option of its own, such as action=reboot.
    if (/\p{Cc}/u.test(value)) throw new Error(`the BMC ${host}'s ${name} has a control character; remove it`);
    return `${name}="${value}"\n`;
  });
  return lines.join("");
}

function failure(fault: string, { protocol, host }: Endpoint, { complaint }: Outcome): Error {
  const { agent, advice } = dialects[protocol];
  return new Error(`the BMC ${host} ${fault}: ${agent}: ${complaint}; ${advice}`);
}
