// Adds what the settings `extraMounts` and `env` say to a container.
import type { types } from "@pulumi/kubernetes";
import type { DaemonSettings } from "../settings/daemon-settings";
import { type Problem, SettingsError } from "../settings/problems";
import { sortedEntries } from "../settings/text";
import type { Container } from "./containers";
import type { Mount } from "./mounts";

/** How the name of each volume of `extraMounts` begins. */
export const extraPrefix = "extra-";

interface Extras {
  settings: DaemonSettings;
  /** Where `settings` are in the configuration, for messages. */
  path: string[];
}

type ExtraMount = DaemonSettings["extraMounts"][string];

export function withExtraMounts(container: Container, { settings, path }: Extras): Container {
  const mounts = [...container.mounts];
  for (const [name, extra] of sortedEntries(settings.extraMounts)) {
    if (!extra.containers.includes(container.name)) continue;
    const { mountPath, readOnly, key } = extra;
    const clash = mounts.find((mount) => clashes(mount, { mountPath, subPath: key }));
    if (clash) {
      const message = `clashes with the mount ${clash.mountPath} of the container ${container.name}; choose another path`;
      throw new SettingsError([{ path: [...path, "extraMounts", name, "mountPath"], message }]);
    }
    mounts.push({ volume: { name: extraPrefix + name, ...sourceOf(extra) }, mountPath, readOnly, subPath: key });
  }
  return { ...container, mounts };
}

function clashes(mount: Mount, extra: Pick<Mount, "mountPath" | "subPath">): boolean {
  // A mount below a Bidirectional one would leak to the node, and double there with each restart.
  // In a file, or in the read-only snapshot, the runtime cannot make the place to mount on.
  const takesNoneBelow =
    mount.mountPropagation === "Bidirectional" ||
    mount.subPath !== undefined ||
    (mount.readOnly === true && "emptyDir" in mount.volume);
  return (
    extra.mountPath === mount.mountPath ||
    (takesNoneBelow && extra.mountPath.startsWith(`${mount.mountPath}/`)) ||
    (extra.subPath !== undefined && mount.mountPath.startsWith(`${extra.mountPath}/`))
  );
}

function sourceOf({ hostPath, configMap, secret, key, executable }: ExtraMount): Omit<Mount["volume"], "name"> {
  if (hostPath) return { hostPath: { path: hostPath } };
  const defaultMode = executable ? 0o755 : undefined;
  if (key === undefined) {
    return secret ? { secret: { secretName: secret, defaultMode } } : { configMap: { name: configMap, defaultMode } };
  }
  // Projected, as is every file that a pod reads only at its start: the rollout then sees when its Secret is rotated.
  const file = { name: secret ?? configMap, items: [{ key, path: key }] };
  return { projected: { sources: [secret ? { secret: file } : { configMap: file }], defaultMode } };
}

export function withExtraVariables(container: Container, { settings, path }: Extras): Container {
  const extra = sortedEntries(settings.env).map(([name, value]) => ({ name, ...valueOf(value) }));
  if (extra.length === 0) return container;
  const own = container.env ?? [];
  const taken = extra.filter(({ name }) => own.some((variable) => variable.name === name));
  if (taken.length > 0) {
    const message = "is set by the program; remove it";
    throw new SettingsError(taken.map(({ name }) => ({ path: [...path, "env", name], message })));
  }
  return { ...container, env: [...own, ...extra] };
}

function valueOf(value: DaemonSettings["env"][string]): Omit<types.input.core.v1.EnvVar, "name"> {
  // The kubelet expands $(NAME), and reads $$ as one $.
  if (typeof value === "string") return { value: value.replaceAll("$", () => "$$") };
  return "secret" in value
    ? { valueFrom: { secretKeyRef: { name: value.secret, key: value.key } } }
    : { valueFrom: { configMapKeyRef: { name: value.configMap, key: value.key } } };
}

/** Whether a path is within one of the container's mounts. In the images, /var/run leads to /run. */
export function isMounted(path: string, container: Container): boolean {
  const real = (one: string): string => `${one}/`.replace(/^\/var\/run\//, "/run/");
  return container.mounts.some(({ mountPath }) => real(path).startsWith(real(mountPath)));
}

/** The extra mounts that would put a directory where an option, or the daemon by itself, expects a file. */
export function directoriesForFiles(
  { extraMounts }: DaemonSettings,
  container: Container,
  options: [name: string, value: unknown][],
  knownFiles: RegExp,
): Problem[] {
  const isFile = (path: string): boolean =>
    knownFiles.test(path) ||
    options.some(([name, value]) => value === path && (/file(_path)?$/.test(name) || /\.\w{2,}$/.test(path)));
  const message = "is missing, so a directory would be mounted where the daemon opens a file; name the key to mount";
  return sortedEntries(extraMounts)
    .filter(([, { hostPath, key, containers }]) => !hostPath && !key && containers.includes(container.name))
    .filter(([, { mountPath }]) => isFile(mountPath))
    .map(([name]) => ({ path: ["extraMounts", name, "key"], message }));
}
