import assert from "node:assert/strict";
import type { V1Volume } from "@kubernetes/client-node";
import { render } from "../../../components/compute-stack/plan";
import { parseStack } from "../../../components/compute-stack/schema";
import { formatPath, SettingsError } from "../../../lib/settings/problems";

export const volumes = {
  user: "cinder",
  key: { secret: "cinder-key", key: "key" },
  conf: { configMap: "ceph-etc", key: "ceph.conf" },
};

export const vip = { interface: "br-ex", routerId: 51, addresses: ["192.0.2.10/24"] };

export const controlPlane = { consoleUrl: "https://console.example.com/vnc_lite.html" };

/** The least that makes hypervisors, with `changes` in place of whole keys. */
export function stack(changes = {}) {
  return { cluster: { context: "test" }, controlPlane, ...changes };
}

/** Each problem's message, by its path. */
export function problemsOf(config: object): Record<string, string> {
  try {
    render(parseStack(config));
    return {};
  } catch (error) {
    if (!(error instanceof SettingsError)) throw error;
    return Object.fromEntries(error.problems.map(({ path, message }) => [formatPath(path), message]));
  }
}

/** A rendered stack, with short ways to its parts. */
export function rendered(changes = {}) {
  const objects = render(parseStack(stack(changes)));
  const find = (kind: string, name: string) =>
    objects.find((object) => object.kind === kind && object.metadata.name === name);
  const get = (kind: string, name: string) => {
    const object = find(kind, name);
    assert.ok(object, `there is no ${kind} ${name}`);
    return JSON.parse(JSON.stringify(object));
  };
  const daemonSets = objects
    .filter(({ kind }) => kind === "DaemonSet")
    .map(({ metadata }) => get("DaemonSet", metadata.name));
  const pod = (name: string) => get("DaemonSet", name).spec.template.spec;
  return {
    objects,
    daemonSets,
    find,
    get,
    pod,
    file: (name: string, file: string) => get("ConfigMap", name).data[file],
    hostPaths: (name: string) => pod(name).volumes.flatMap((volume: V1Volume) => volume.hostPath?.path ?? []),
  };
}

/** The DaemonSets whose pods a change makes outdated. */
export function outdatedBy(before: object, after: object) {
  const [old, current] = [rendered(before), rendered(after)];
  return current.daemonSets
    .filter(({ metadata, spec }) => {
      const previous = old.daemonSets.find((other) => other.metadata.name === metadata.name);
      return previous && JSON.stringify(previous.spec) !== JSON.stringify(spec);
    })
    .map(({ metadata }) => metadata.name);
}

/** Recovers a dead host by itself. */
export const unattended = {
  bmc: { protocol: "redfish", host: "{node}-bmc.example.com", secret: "bmcs" },
  watch: { enabled: true, credentials: { secret: "admin" } },
  images: { watch: "registry.example.com/watch:1" },
};
