// A pod copies its config once, but reads the stack's Secrets and uses its account's rights at every start. An update
// changes those for all pods at once, also for the ones that its rollout leaves out.
import type { V1DaemonSet, V1Role } from "@kubernetes/client-node";
import { groups } from "../../../lib/groups";
import type { Manifest } from "../../../lib/workload/manifest";
import { drainAgentDaemon } from "../../libvirt/guard/daemon";
import { watchName } from "../../watch/access";
import { spellList } from "./memory";

/** Gives the names of the credentials that the stack's own Secrets hold for some DaemonSets. */
export function credentialsIn(manifests: Manifest[]): (daemonSets: V1DaemonSet[]) => string {
  const ownerOf = ({ metadata }: Manifest): string => metadata.name.replace(/\..*/, "");
  const secrets = manifests.filter(({ kind }) => kind === "Secret");
  const byOwner = new Map(groups(secrets, ownerOf).map((own) => [ownerOf(own[0]), own]));
  return (daemonSets) =>
    spellList(
      daemonSets
        .flatMap(({ metadata }) => byOwner.get(metadata?.name ?? "") ?? [])
        .flatMap(({ stringData = {} }) => Object.keys(stringData)),
    );
}

/** What each account may use, as `NAMESPACE/ROLE:RESOURCE`. A ClusterRole has no namespace. */
export function rightsIn(manifests: Manifest[]): string {
  // These leave no outdated pod behind that could miss a right.
  const exempt = [drainAgentDaemon.name, watchName];
  const roles = manifests.filter(
    ({ kind, metadata }) => /^(Cluster)?Role$/.test(kind) && !exempt.some((name) => metadata.name.startsWith(name)),
  ) as V1Role[];
  return spellList(
    roles.flatMap(({ metadata: { namespace = "", name = "" } = {}, rules = [] }) =>
      rules.flatMap(({ resources = [] }) => resources.map((resource) => `${namespace}/${name}:${resource}`)),
    ),
  );
}
