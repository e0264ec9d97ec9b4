import { eachPool } from "../../lib/settings/pools";
import { accessFor } from "../../lib/workload/access";
import { daemonSet } from "../../lib/workload/daemon-set";
import type { Manifest } from "../../lib/workload/manifest";
import { gateFor, gateRules, gateScripts, scriptsOf } from "../../lib/workload/snapshot";
import { libvirtPod } from "./pod";
import type { LibvirtSettings } from "./schema";

const agentRule = {
  apiGroups: ["cert-manager.io"],
  resources: ["certificaterequests"],
  verbs: ["create", "get", "delete"],
};

export function libvirtManifests(settings: LibvirtSettings): Manifest[] {
  const { namespace, network } = settings;
  const needs = accessFor("libvirt", namespace, [agentRule, ...gateRules(gateFor(network.backend))]);
  const scripts = scriptsOf("libvirt", namespace, __dirname, [...gateScripts, "node.py"]);
  return eachPool(settings).map(([pool, { libvirt }]) =>
    daemonSet({
      app: "libvirt",
      namespace,
      pool: pool.name,
      images: pool.images,
      settings: libvirt,
      path: [...pool.path, "libvirt"],
      needs,
      pod: libvirtPod(settings, pool, libvirt, scripts),
    }),
  );
}
