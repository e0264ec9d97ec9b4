// The Kubernetes provider that a ComputeStack is given, or inherits. It says where the stack goes, and makes no object.
import { resolve } from "node:path";
import type * as pulumi from "@pulumi/pulumi";
import { currentContext, isKubeconfigText, readContext } from "../../lib/kube/kubeconfig";
import type { Cluster, LiveCluster } from "../../lib/kube/schema";
import { stateOf } from "../../lib/workload/engine";

/** The provider's arguments that say where its objects go. */
export interface Destination {
  kubeconfig?: string;
  context?: string;
  /** Replaces the context's cluster. */
  cluster?: string;
  renderYamlToDirectory?: string;
}

const subject = "The Kubernetes provider of this ComputeStack";

/** In a preview it is unknown if any of it is. */
export function destinationOf(provider: pulumi.ProviderResource): pulumi.Output<Destination> {
  // The SDK gives a provider no outputs.
  const stated = provider.urn.apply(async (urn) => {
    const state = await stateOf(urn);
    return ["kubeconfig", "context", "cluster", "renderYamlToDirectory"].map((key) => [key, state[key]] as const);
  });
  // The provider also takes a kubeconfig as an object, which is what an EKS cluster gives.
  const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  return stated.apply((all) =>
    Object.fromEntries(all.flatMap(([key, value]) => (value ? [[key, asText(value)]] : []))),
  );
}

/** Throws unless the provider leads to one cluster, whatever `kubectl config use-context` has chosen. */
export async function addressIn(destination: Destination): Promise<LiveCluster> {
  const { kubeconfig, context, renderYamlToDirectory } = destination;
  if (renderYamlToDirectory)
    throw new Error(`${subject} only writes manifests. Name its directory in cluster.renderTo.`);
  if (!context && !(kubeconfig && isKubeconfigText(kubeconfig))) {
    throw new Error(
      `${subject} names no cluster, and kubectl's current context is never used. ` +
        "Give the provider a `context`, or a kubeconfig's text.",
    );
  }
  return presentAddress(destination);
}

/** Throws unless the provider leads where `cluster` does. The two may sign in differently. */
export async function assertAgree(cluster: Cluster, destination: Destination): Promise<void> {
  const { renderYamlToDirectory: directory } = destination;
  const agree =
    "renderTo" in cluster
      ? directory !== undefined && resolve(directory) === resolve(cluster.renderTo)
      : directory === undefined && (await isSameServer(cluster, await presentAddress(destination)));
  if (!agree) {
    throw new Error(`${subject} and its \`cluster\` lead to different places. Leave out the one that is wrong.`);
  }
}

async function presentAddress({ kubeconfig, context, cluster }: Destination): Promise<LiveCluster> {
  if (cluster)
    throw new Error(`${subject} sets \`cluster\`, which the checks cannot follow. Give it only a \`context\`.`);
  return { kubeconfig, context: context ?? (await currentContext(kubeconfig).catch(unreadable)) };
}

async function isSameServer(one: LiveCluster, other: LiveCluster): Promise<boolean> {
  if (one.context === other.context && one.kubeconfig === other.kubeconfig) return true;
  const routeOf = async (address: LiveCluster): Promise<string> => {
    const { cluster } = await readContext(address).catch(unreadable);
    // Private addresses repeat, so the proxy counts.
    return `${new URL(cluster.server).href} ${cluster["proxy-url"] ?? ""}`;
  };
  return (await routeOf(one)) === (await routeOf(other));
}

function unreadable(fault: unknown): never {
  throw new Error(`Cannot tell which cluster this ComputeStack is for: ${(fault as Error).message}.`);
}
