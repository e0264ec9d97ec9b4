import type { Pools } from "../../lib/settings/pools";
import { SettingsError, under } from "../../lib/settings/problems";
import { accessFor } from "../../lib/workload/access";
import { daemonSet } from "../../lib/workload/daemon-set";
import { withExtraMounts } from "../../lib/workload/extras";
import type { Manifest } from "../../lib/workload/manifest";
import { gateFor, gateRules, hypervisorScripts, scriptsOf } from "../../lib/workload/snapshot";
import { confProblems } from "./conf-rules";
import { libvirtDaemon } from "./daemon";
import { drainGuard } from "./guard/manifests";
import { ownKeyLabel } from "./isolation";
import { libvirtPod } from "./pod";
import type { LibvirtSettings } from "./schema";
import { authoritiesManifest } from "./trust";

const agentRule = {
  apiGroups: ["cert-manager.io"],
  resources: ["certificaterequests"],
  verbs: ["create", "get", "delete"],
};

/** For scripts/older_nodes.py. */
const podsRule = { apiGroups: [""], resources: ["pods"], verbs: ["list"] };

export function libvirtManifests(pools: Pools<LibvirtSettings>): Manifest[] {
  const [fleet] = pools;
  const { namespace } = fleet;
  const gates = pools.flatMap((settings) => gateRules(gateFor(settings)));
  const rules = [agentRule, ...(fleet.security.qemuIsolation ? [podsRule] : []), ...gates];
  const needs = [...accessFor(libvirtDaemon, namespace, rules), authoritiesManifest(namespace, fleet.issuers)];
  const scripts = scriptsOf(libvirtDaemon, namespace, __dirname, hypervisorScripts);
  const daemonSets = pools.map((settings) => {
    const path = [...settings.pool.path, "libvirt"];
    const pod = libvirtPod(settings, scripts);
    const problems = confProblems(settings, withExtraMounts(pod.containers[0], { settings: settings.libvirt, path }));
    if (problems.length > 0) throw new SettingsError(under(path, problems));
    return daemonSet({
      daemon: libvirtDaemon,
      namespace,
      pool: settings.pool.name,
      images: settings.images,
      settings: { ...settings.libvirt, podLabels: { ...settings.libvirt.podLabels, ...ownKeyLabel } },
      path,
      needs,
      uuidFiles: /\.uuid$/,
      pod,
    });
  });
  return [...daemonSets, ...(fleet.nodes.drainGuard ? drainGuard(pools) : [])];
}
