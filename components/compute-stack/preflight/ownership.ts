import type { KubernetesObject } from "@kubernetes/client-node";
import { groups } from "../../../lib/groups";
import { labels, product } from "../../../lib/labels";
import { few } from "../../../lib/settings/text";
import { error, type Finding, warning } from "../finding";
import type { Plan } from "../plan";
import type { Check } from "./check";

export function isOurs({ metadata }: KubernetesObject): boolean {
  return metadata?.labels?.[labels.partOf] === product;
}

/** Pulumi's provider passes the preview of an object that exists. An update would then fail on it, or take it over. */
export function ownershipChecks({ manifests, settings }: Plan): Check[] {
  const lists = groups(manifests, ({ kind, metadata }) => `${kind}/${metadata.namespace ?? ""}`);
  return lists.map(([{ apiVersion, kind, metadata }, ...others]) => {
    const names = [metadata.name, ...others.map((other) => other.metadata.name)];
    const adviceOn = (name = ""): string =>
      kind === "Namespace" && name !== settings.namespace
        ? "Delete it, or set nodes.drainGuard to false."
        : (advices[kind] ?? "Delete it, or use another namespace.");
    return {
      what: `whether someone else owns ${kind} ${few(names)}`,
      run: async (reader) =>
        (await reader.metadata({ apiVersion, kind, namespace: metadata.namespace }))
          .filter((object) => names.includes(object.metadata?.name ?? ""))
          .flatMap((object) => {
            const subject = `${kind} ${object.metadata?.name ?? ""}`;
            if (!isOurs(object))
              return error(`${subject} belongs to ${ownerOf(object)}. ${adviceOn(object.metadata?.name)}`);
            // A destroy does not wait for pods. What is applied to their DaemonSet meanwhile would go with it.
            return object.metadata?.deletionTimestamp
              ? error(`${subject} is being deleted. Wait until it is gone.`)
              : editsByHand(subject, object);
          }),
    };
  });
}

/** The provider takes over the fields of every manager that is named like kubectl, and so reports no conflict. */
function editsByHand(subject: string, { metadata }: KubernetesObject): Finding[] {
  const edit = metadata?.managedFields?.find(
    ({ manager, subresource, fieldsV1 }: { manager?: string; subresource?: string; fieldsV1?: object }) =>
      manager?.startsWith("kubectl") && !subresource && Object.keys(fieldsV1 ?? {}).some((key) => key !== "f:metadata"),
  );
  if (!edit) return [];
  const advice = "Its next update reverts the edit. To keep the edit, make it in the stack file.";
  return [warning(`${subject} was edited by hand (${edit.manager ?? ""}). ${advice}`)];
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
