import type { Pools } from "../../lib/settings/pools";
import { accessFor } from "../../lib/workload/access";
import { daemonSet } from "../../lib/workload/daemon-set";
import type { Manifest } from "../../lib/workload/manifest";
import { gateFor, gateRules, gateScripts, scriptsOf } from "../../lib/workload/snapshot";
import { libvirtDaemon } from "./daemon";
import { libvirtPod } from "./pod";
import type { LibvirtSettings } from "./schema";

const agentRule = {
  apiGroups: ["cert-manager.io"],
  resources: ["certificaterequests"],
  verbs: ["create", "get", "delete"],
};

export function libvirtManifests(pools: Pools<LibvirtSettings>): Manifest[] {
  const [{ namespace }] = pools;
  const gates = pools.flatMap((settings) => gateRules(gateFor(settings)));
  const needs = accessFor(libvirtDaemon, namespace, [agentRule, ...gates]);
  const scripts = scriptsOf(libvirtDaemon, namespace, __dirname, [
    ...gateScripts,
    "node.py",
    "checks.py",
    "ceph_keys.py",
  ]);
  return pools.map((settings) =>
    daemonSet({
      daemon: libvirtDaemon,
      namespace,
      pool: settings.pool.name,
      images: settings.images,
      settings: settings.libvirt,
      path: [...settings.pool.path, "libvirt"],
      needs,
      pod: libvirtPod(settings, scripts),
    }),
  );
}
