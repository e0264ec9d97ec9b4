import type { KubernetesObject } from "@kubernetes/client-node";
import { groups } from "../../../lib/groups";
import { labels, product } from "../../../lib/labels";
import { few } from "../../../lib/settings/text";
import { error } from "../finding";
import type { Plan } from "../plan";
import type { Check } from "./check";

export function isOurs({ metadata }: KubernetesObject): boolean {
  return metadata?.labels?.[labels.partOf] === product;
}

/** Pulumi's provider may take over an object that exists, and would then delete it at a destroy. */
export function ownershipChecks({ manifests }: Plan): Check[] {
  return groups(manifests, ({ kind }) => kind).map(([{ apiVersion, kind, metadata }, ...others]) => {
    const names = [metadata.name, ...others.map((other) => other.metadata.name)];
    const advice = advices[kind] ?? "Delete it, or use another namespace.";
    return {
      what: `whether someone else owns ${kind} ${few(names)}`,
      run: async (reader) =>
        (await reader.metadata({ apiVersion, kind, namespace: metadata.namespace }))
          .filter((object) => names.includes(object.metadata?.name ?? ""))
          .flatMap((object) => {
            const subject = `${kind} ${object.metadata?.name ?? ""}`;
            if (!isOurs(object)) return error(`${subject} belongs to ${ownerOf(object)}. ${advice}`);
            // A destroy does not wait for pods. What is applied to their DaemonSet meanwhile would go with it.
            return object.metadata?.deletionTimestamp
              ? error(`${subject} is being deleted. Wait until it is gone.`)
              : [];
          }),
    };
  });
}

const useTheirIssuer = "To use the issuers that exist, name them in issuers.api and issuers.vnc.";
const advices: Record<string, string> = {
  Namespace: "Remove createNamespace.",
  Issuer: useTheirIssuer,
  Certificate: useTheirIssuer,
};

function ownerOf({ metadata }: KubernetesObject): string {
  const release = metadata?.annotations?.["meta.helm.sh/release-name"];
  const writer = metadata?.managedFields?.[0]?.manager;
  return release ? `the Helm release ${release}` : `someone else${writer ? ` (written by ${writer})` : ""}`;
}
