import { eachPool } from "../../lib/settings/pools";
import { accessFor } from "../../lib/workload/access";
import { daemonSet } from "../../lib/workload/daemon-set";
import type { Manifest } from "../../lib/workload/manifest";
import { gateRules, gateScripts, scriptsOf } from "../../lib/workload/snapshot";
import { novaGate } from "./conf";
import { novaPod } from "./pod";
import type { NovaComputeSettings } from "./schema";
import { sshKeys } from "./ssh";

export function novaComputeManifests(settings: NovaComputeSettings): Manifest[] {
  const { namespace } = settings;
  const keys = sshKeys(namespace, settings.ssh);
  const needs = [...accessFor("nova-compute", namespace, gateRules(novaGate(settings))), ...keys.manifests];
  const scripts = scriptsOf("nova-compute", namespace, __dirname, [...gateScripts, "node.py"]);
  return eachPool(settings).map(([pool, { nova }]) =>
    daemonSet({
      app: "nova-compute",
      namespace,
      pool: pool.name,
      images: pool.images,
      settings: nova,
      path: [...pool.path, "nova"],
      needs,
      pod: novaPod(settings, pool, nova, { scripts, keys }),
    }),
  );
}
