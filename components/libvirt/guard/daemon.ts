import type { Daemon } from "../../../lib/daemon";

export const drainAgentDaemon: Daemon = {
  app: "drain-agent",
  name: "compute-drain-agent",
  role: "auxiliary",
  pooled: true,
  restartOrder: 25,
  critical: false,
  judgedLast: true,
};
