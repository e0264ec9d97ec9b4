import type { Pools } from "../../lib/settings/pools";
import { accessFor } from "../../lib/workload/access";
import { daemonSet } from "../../lib/workload/daemon-set";
import type { Manifest } from "../../lib/workload/manifest";
import { gateRules, gateScripts, scriptsOf } from "../../lib/workload/snapshot";
import { novaGate } from "./conf";
import { novaDaemon } from "./daemon";
import { novaPod } from "./pod";
import type { NovaComputeSettings } from "./schema";
import { sshKeys } from "./ssh";

export function novaComputeManifests(pools: Pools<NovaComputeSettings>): Manifest[] {
  const [{ namespace, ssh }] = pools;
  const keys = sshKeys(namespace, ssh);
  const needs = [...accessFor(novaDaemon, namespace, pools.map(novaGate).flatMap(gateRules)), ...keys.manifests];
  const scripts = scriptsOf(novaDaemon, namespace, __dirname, [...gateScripts, "node.py"]);
  return pools.map((settings) =>
    daemonSet({
      daemon: novaDaemon,
      namespace,
      pool: settings.pool.name,
      images: settings.images,
      settings: settings.nova,
      path: [...settings.pool.path, "nova"],
      needs,
      pod: novaPod(settings, { scripts, keys }),
    }),
  );
}
