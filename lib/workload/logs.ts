// Whether a container has the places to which its daemon is told to log. Each function gives the fault and its fix.
import { posix } from "node:path";
import type { Container } from "./containers";
import { extraPrefix } from "./extras";
import type { Mount } from "./mounts";

export interface Logger {
  container: Container;
  /** The section of the settings that has its `extraMounts`. */
  section: string;
  /** The folders that every image has, and in which the daemon's user may write. */
  ownFolders: string[];
}

const journal = "/run/systemd/journal";
const streams = /^\/(dev\/(null|stdout|stderr)|(dev|proc\/self)\/fd\/[12])$/;

/** In the images, /var/run leads to /run. */
const real = (path: string): string => posix.resolve("/", path).replace(/^\/var\/run(?=\/|$)/, "/run");

function mountAt(path: string, { mounts }: Container): Mount | undefined {
  return mounts
    .filter(({ mountPath }) => `${path}/`.startsWith(`${real(mountPath)}/`))
    .sort((a, b) => real(b.mountPath).length - real(a.mountPath).length)[0];
}

/** No daemon makes the folder of its log. What lies below a directory of the node is not known, and so passes. */
export function logFileFault(file: string, { container, section, ownFolders }: Logger): string | undefined {
  const path = real(file);
  if (streams.test(path)) return undefined;
  const folder = posix.dirname(path);
  const mount = mountAt(path, container);
  const hostPath = mount?.volume.hostPath as { type?: string } | undefined;
  const fix = `remove it to log to the container's output, or add a hostPath with readOnly: false to ${section}.extraMounts`;
  const isFolder =
    ownFolders.includes(path) || (mount && real(mount.mountPath) === path && (!hostPath || hostPath.type));
  if (mount && (mount.readOnly || !(hostPath ?? mount.volume.emptyDir))) {
    return `leads into the mount ${mount.mountPath}, which is read-only; ${fix}`;
  }
  if (isFolder) return `names the folder ${path}; name a file in it`;
  const isThere = mount ? hostPath !== undefined || real(mount.mountPath) === folder : ownFolders.includes(folder);
  return isThere ? undefined : `leads to the folder ${folder}, which the pod lacks or cannot write; ${fix}`;
}

/** A file that the daemon only reads, such as the configuration of its log. */
export function missingFileFault(file: string, { container, section }: Logger): string | undefined {
  const path = real(file);
  const mount = mountAt(path, container);
  const isGiven =
    mount?.volume.name.startsWith(extraPrefix) && [path, posix.dirname(path)].includes(real(mount.mountPath));
  if (file.startsWith("/") && (isGiven || mount?.volume.hostPath)) return undefined;
  return `names a file that the pod does not have; remove it, or give the full path of a file of ${section}.extraMounts`;
}

export function socketFault(kind: "syslog" | "journal", { container, section }: Logger): string | undefined {
  const has = (path: string): boolean => mountAt(path, container)?.volume.hostPath !== undefined;
  const hasAlone = container.mounts.some(({ mountPath }) => mountPath === "/dev/log") && has("/dev/log");
  // The node's /dev/log is a link into the journal's folder.
  const isThere =
    kind === "journal" ? has(`${journal}/socket`) : hasAlone || (has("/dev/log") && has(`${journal}/dev-log`));
  const fix = `remove it to log to the container's output, or add the node's ${kind === "journal" ? journal : "/dev/log"}`;
  return isThere ? undefined : `needs the ${kind} socket, which the pod lacks; ${fix} to ${section}.extraMounts`;
}
