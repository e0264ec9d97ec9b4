import type { Problem } from "../../lib/settings/problems";
import type { Container } from "../../lib/workload/containers";
import { logFileFault, socketFault } from "../../lib/workload/logs";
import type { LibvirtSection } from "./schema";

/** libvirtd runs as root. */
const ownFolders = ["/", "/root", "/run", "/tmp", "/var/log", "/var/tmp"];

/** libvirtd ends if it cannot open a log file, and drops in silence what it sends to a socket that is not there. */
export function logProblems({ conf, uncheckedConf, env }: LibvirtSection, container: Container): Problem[] {
  const logger = { container, section: "libvirt", ownFolders };
  const faultOf = (output: string): string | undefined => {
    const [, kind, path = ""] = output.split(":");
    if (kind === "file") return logFileFault(path, logger);
    if (kind === "syslog") return socketFault("syslog", logger);
    return kind === "journald" ? socketFault("journal", logger) : undefined;
  };
  const [key, { libvirtd }] =
    uncheckedConf.libvirtd.log_outputs === undefined ? ["conf", conf] : ["uncheckedConf", uncheckedConf];
  const settings: [path: string[], outputs: unknown][] = [
    [[key, "libvirtd", "log_outputs"], libvirtd.log_outputs],
    [["env", "LIBVIRT_LOG_OUTPUTS"], env.LIBVIRT_LOG_OUTPUTS],
  ];
  return settings.flatMap(([path, outputs]) => {
    const message = typeof outputs === "string" && outputs.split(" ").map(faultOf).find(Boolean);
    return message ? { path, message } : [];
  });
}
