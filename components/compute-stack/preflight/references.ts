import type { KubernetesObject, V1Deployment } from "@kubernetes/client-node";
import { type Group, groups } from "../../../lib/groups";
import { purposes } from "../../../lib/settings/signers";
import { few } from "../../../lib/settings/text";
import { didYouMean } from "../../../lib/suggest";
import type { Manifest } from "../../../lib/workload/manifest";
import { sourcesOf } from "../../issuers/schema";
import { copiedKeys, copier } from "../../nova-compute/transport-copier";
import { watchName } from "../../watch/access";
import { absence, type Finding, notChecked, warning } from "../finding";
import type { Plan } from "../plan";
import { type Reference, referencesOf } from "../pod-references";
import type { Check } from "./check";

/** One check, and so one list, for each kind that the stack refers to and does not make. */
export function referenceChecks(plan: Plan): Check[] {
  const made = new Set(plan.manifests.flatMap(namesMadeBy));
  const all = [
    ...plan.daemonSets.flatMap(referencesOf),
    ...issuerReferences(plan),
    ...copiedSecret(plan),
    ...watchReferences(plan),
    ...bmcSecret(plan),
    ...otherNamespaces(plan),
  ];
  const outside = all.filter(({ kind, name }) => !made.has(`${kind}/${name}`));
  return groups(outside, ({ apiVersion, kind }) => `${apiVersion}/${kind}`).map((references) => {
    const [{ apiVersion, kind, namespace }] = references;
    const what = `that ${kind} ${few(references.map(({ name }) => name))} can be found`;
    return {
      what,
      async run(reader) {
        if (apiVersion === unknownApi) return [notChecked(what, "it is an external issuer")];
        const objects = await reader.metadata({ apiVersion, kind, namespace });
        return groups(references, ({ name }) => name).flatMap((same) => resolve(same, objects));
      },
    };
  });
}

function namesMadeBy({ kind, metadata, spec }: Manifest): string[] {
  const issued = kind === "Certificate" ? [`Secret/${(spec as { secretName: string }).secretName}`] : [];
  // Kubernetes puts this one into every namespace.
  return [`${kind}/${metadata.name}`, ...issued, "ConfigMap/kube-root-ca.crt"];
}

function copiedSecret({ settings: { namespace }, hypervisors }: Plan): Reference[] {
  const keys = copiedKeys(hypervisors ?? []);
  const user = "controlPlane.transportUrl";
  return keys.length > 0 ? [{ apiVersion: "v1", kind: "Secret", namespace, name: copier.source, keys, user }] : [];
}

function watchReferences({ manifests }: Plan): Reference[] {
  const own = manifests.filter(({ kind, metadata }) => kind === "Deployment" && metadata.name === watchName);
  return (own as unknown as V1Deployment[]).flatMap(referencesOf);
}

/** It has no key that it must have, since each node may have a pair of its own. */
function bmcSecret({ settings: { namespace, bmc } }: Plan): Reference[] {
  return bmc ? [{ apiVersion: "v1", kind: "Secret", namespace, name: bmc.secret, keys: [], user: "bmc.secret" }] : [];
}

/** Those in which the pods wait for a network agent. `watch` has Roles in two that every cluster has. */
function otherNamespaces({ settings, manifests }: Plan): Reference[] {
  return manifests
    .filter(({ metadata }) => !metadata.name.startsWith(watchName))
    .flatMap(({ metadata: { namespace: name = settings.namespace } }) =>
      name === settings.namespace ? [] : { apiVersion: "v1", kind: "Namespace", name, keys: [], user: "network.agent" },
    );
}

/** A reference to an issuer names its group, but not a version by which to list it. */
const unknownApi = "";

function issuerReferences({ settings: { issuers, namespace } }: Plan): Reference[] {
  return purposes.flatMap((purpose) =>
    sourcesOf(issuers, purpose).flatMap(({ issuer }) => {
      if (issuer === "own") return [];
      return {
        apiVersion: issuer.group === "cert-manager.io" ? "cert-manager.io/v1" : unknownApi,
        kind: issuer.kind,
        namespace: issuer.kind === "ClusterIssuer" ? undefined : namespace,
        name: issuer.name,
        keys: [],
        user: issuer === issuers[purpose] ? `issuers.${purpose}` : `issuers.rotation.${purpose}.from`,
      };
    }),
  );
}

/** A pod that lacks a Secret or a ConfigMap names it, and starts when it comes, so those are warnings. */
function resolve(references: Group<Reference>, objects: KubernetesObject[]): Finding[] {
  const [{ kind, name, namespace }] = references;
  const needed = `It is needed by ${few(references.map(({ user }) => user))}`;
  const object = objects.find(({ metadata }) => metadata?.name === name);
  if (!object) {
    const fix = fixFor(
      name,
      objects.flatMap(({ metadata }) => metadata?.name ?? []),
    );
    // An update would wait for the pods of `watch`, and restart no other until it failed.
    const isAwaited = references.some(({ user }) => user === watchName);
    const finding = (kind === "Secret" || kind === "ConfigMap") && !isAwaited ? warning : absence;
    return [
      finding(`${kind} ${name} does not exist${namespace ? ` in namespace ${namespace}` : ""}. ${needed}; ${fix}`),
    ];
  }
  const wanted = [...new Set(references.flatMap(({ keys }) => keys))];
  if (wanted.length === 0) return [];
  const keys = keysOf(object);
  if (!keys) return [notChecked(`the keys of ${kind} ${name}`, "it has no managedFields, which would name them")];
  return wanted
    .filter((key) => !keys.includes(key))
    .map((key) => warning(`${kind} ${name} has no key ${key}. ${needed}; ${fixFor(key, keys)}`));
}

function fixFor(name: string, existing: string[]): string {
  const guess = didYouMean(name, existing);
  return guess ? `did you mean ${guess}?` : "create it, or correct the reference.";
}

/** The server's record of who wrote which field names every key, and holds no value. */
function keysOf({ metadata }: KubernetesObject): string[] | undefined {
  return metadata?.managedFields?.flatMap(({ fieldsV1 }) => {
    const fields = fieldsV1 as Record<string, object | undefined> | undefined;
    const names = Object.keys({ ...fields?.["f:data"], ...fields?.["f:stringData"], ...fields?.["f:binaryData"] });
    return names.flatMap((field) => /^f:(.*)/.exec(field)?.[1] ?? []);
  });
}
