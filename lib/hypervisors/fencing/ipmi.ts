// A BMC that speaks IPMI 2.0.
import type { Dialect, Endpoint, System } from "./driver";
import { runAgainst } from "./programs";

/** The lowest level that may cut the power. A user who lacks it cannot sign in, so that is found in time. */
const privilege = "operator";
/**
 * How long ipmitool first waits for an answer, as under the agent. All its tries take 14 s, and with more the agent
 * would give up on each BMC that ignores the question for its ciphers.
 */
const answerSeconds = "2";
const getSystemGuid = ["raw", "0x06", "0x37"];
const advice =
  "check `username` and `password` in the BMCs' Secret, that this user is an operator for IPMI over LAN, and the address";

export const ipmi: Dialect = {
  agent: "fence_ipmilan",
  advice,
  systems,
  // The agent would put a password into ipmitool's arguments. It splits the path at spaces, so that is relative.
  withSettings: ({ password }, _, work) =>
    work({
      options: { lanplus: "1", privlvl: privilege, ipmitool_path: "scripts/ipmitool.sh" },
      env: { IPMI_PASSWORD: password },
    }),
};

/** Raw, since `mc guid` guesses at the byte order. */
async function systems(endpoint: Endpoint, signal: AbortSignal): Promise<System[]> {
  const { host, port, username, password } = endpoint;
  const session = ["-I", "lanplus", "-H", host, "-p", String(port), "-U", username, "-E", "-L", privilege];
  // Only -v tells a wrong password from a silent BMC.
  const args = [...session, "-v", "-N", answerSeconds, ...getSystemGuid];
  const call = { program: "ipmitool", args, env: { IPMI_PASSWORD: password }, seconds: 30 } as const;
  const { code, stdout, complaint } = await runAgainst(endpoint, call, signal);
  if (code !== 0) {
    throw new Error(`the BMC ${host} does not say whose it is: ${complaint}; ${advice}`);
  }
  return [{ uuid: stdout.replace(/\s/g, "") }];
}
