import { accessFor } from "../shared/access";
import { daemonSet } from "../shared/daemon";
import type { Manifest } from "../shared/manifest";
import { eachPool } from "../shared/pools";
import { gateFor, gateRules, gateScripts, scriptsOf } from "../shared/snapshot";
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
