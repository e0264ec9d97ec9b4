import type { Pools } from "../../lib/settings/pools";
import { SettingsError, under } from "../../lib/settings/problems";
import { accessFor } from "../../lib/workload/access";
import { daemonSet } from "../../lib/workload/daemon-set";
import { withExtraMounts } from "../../lib/workload/extras";
import type { Manifest } from "../../lib/workload/manifest";
import { gateRules, hypervisorScripts, scriptsOf } from "../../lib/workload/snapshot";
import { confProblems } from "./conf-rules";
import { novaDaemon } from "./daemon";
import { novaPod } from "./pod";
import type { NovaComputeSettings } from "./schema";
import { novaGate } from "./script-settings";
import { sshKeys } from "./ssh";
import { transportCopier } from "./transport-copier";
import { watcherRules } from "./watchers";

export function novaComputeManifests(pools: Pools<NovaComputeSettings>): Manifest[] {
  const [{ namespace, ssh }] = pools;
  const keys = sshKeys(namespace, ssh);
  const rules = [...pools.map(novaGate).flatMap(gateRules), ...pools.flatMap(watcherRules)];
  const scripts = scriptsOf(novaDaemon, namespace, __dirname, [...hypervisorScripts, "kube_watch.py", "cordon.py"]);
  const needs = [...accessFor(novaDaemon, namespace, rules), ...keys.manifests, ...transportCopier(pools, scripts)];
  return pools.map((settings) => {
    const path = [...settings.pool.path, "nova"];
    const pod = novaPod(settings, { scripts, keys });
    const problems = confProblems(settings, withExtraMounts(pod.containers[0], { settings: settings.nova, path }));
    if (problems.length > 0) throw new SettingsError(under(path, problems));
    return daemonSet({
      daemon: novaDaemon,
      namespace,
      pool: settings.pool.name,
      images: settings.images,
      settings: settings.nova,
      path,
      needs,
      uuidFiles: /^(nova-ceph\.conf|ceph-successors\.json)$/,
      pod,
    });
  });
}
