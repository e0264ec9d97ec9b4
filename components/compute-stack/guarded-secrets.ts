import type { V1DaemonSet } from "@kubernetes/client-node";
import { type Problem, SettingsError } from "../../lib/settings/problems";
import { few } from "../../lib/settings/text";
import { referencesOf } from "./pod-references";
import type { Settings } from "./schema";

/** A kubelet may read any Secret that one of its pods refers to, and any of the DaemonSets may run on a hypervisor. */
export function refuseSecretsOnNodes({ bmc, watch }: Settings, daemonSets: V1DaemonSet[]): void {
  const guarded = [
    { path: ["bmc", "secret"], secret: bmc?.secret, harm: "power the others off" },
    { path: ["watch", "credentials", "secret"], secret: watch.credentials?.secret, harm: "act as that administrator" },
  ];
  const references = daemonSets.flatMap(referencesOf).filter(({ kind }) => kind === "Secret");
  const problems = guarded.flatMap(({ path, secret, harm }): Problem[] => {
    const users = [...new Set(references.filter(({ name }) => name === secret).map(({ user }) => user))];
    const fault = `names a Secret that the pods of ${few(users)} use too, so each of their nodes could ${harm}`;
    return users.length > 0 ? [{ path, message: `${fault}; give it a Secret of its own` }] : [];
  });
  if (bmc && bmc.secret === watch.credentials?.secret) {
    const message =
      "is also watch.credentials.secret, whose keys become a pod's variables; give it a Secret of its own";
    problems.push({ path: ["bmc", "secret"], message });
  }
  if (problems.length > 0) throw new SettingsError(problems);
}
