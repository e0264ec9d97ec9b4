// Where a stack goes. A cluster that the same program makes has its address as Outputs.
import type { ProviderArgs } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { isKubeconfigText } from "../../lib/kube/kubeconfig";
import type { Cluster, LiveCluster } from "../../lib/kube/schema";
import { product } from "../../lib/labels";
import { outputOf } from "../../lib/settings/credentials";
import { isOutput } from "../../lib/settings/late";
import { parseStack, type Settings } from "./schema";

/** The keys of `cluster` that were given as Outputs. */
type LateAddress = Partial<Record<keyof LiveCluster, pulumi.Output<string>>>;

export interface Target {
  provider: ProviderArgs;
  /** Unless the stack is rendered. In a preview it may stay unknown. */
  cluster?: pulumi.Output<LiveCluster>;
}

/** Settings are plain, so they hold a stand-in for each Output in the address. Only the target leads to the cluster. */
export function parseWithTarget(args: unknown): [Settings, Target] {
  const given = (args as { cluster?: Record<string, unknown> } | undefined)?.cluster;
  const late = lateAddress(given);
  const standIns = Object.keys(late).map((key) => [key, "later"] as const);
  const settings = parseStack(
    standIns.length > 0 ? { ...(args as object), cluster: { ...given, ...Object.fromEntries(standIns) } } : args,
  );
  const { cluster } = settings;
  const live = "context" in cluster ? pulumi.output({ ...cluster, ...late }) : undefined;
  return [settings, { provider: { ...providerArgs(cluster), ...late }, cluster: live }];
}

function lateAddress(given: Record<string, unknown> | undefined): LateAddress {
  // An empty one would lead to whichever cluster is the current one.
  const filled = z.string({ error: "must be text" }).min(1, "is empty; give it a value");
  const checked = (key: string): pulumi.Output<string> => outputOf(filled, `cluster.${key}`).parse(given?.[key]);
  if (isOutput(given)) return {};
  return {
    ...(isOutput(given?.context) && { context: checked("context") }),
    // It may be the file's text, with a token in it.
    ...(isOutput(given?.kubeconfig) && { kubeconfig: pulumi.secret(checked("kubeconfig")) }),
  };
}

function providerArgs(cluster: Cluster): ProviderArgs {
  return {
    // Left out, the SDK would put $KUBECONFIG into the state, where a list fails and a path outlives its file.
    // With an empty one the provider finds the files as kubectl does, and only then will it render.
    ...("context" in cluster
      ? { ...cluster, kubeconfig: secretIfText(cluster.kubeconfig ?? "") }
      : { renderYamlToDirectory: cluster.renderTo, kubeconfig: "", alwaysRender: true }),
    // Without these, a new route to the cluster would replace every object, and an edit would replace a ConfigMap.
    clusterIdentifier: product,
    enableConfigMapMutable: true,
    enableSecretMutable: true,
  };
}

/** One line of JSON passes for a plain setting, also where the stack file has it encrypted. */
function secretIfText(kubeconfig: string): pulumi.Input<string> {
  return isKubeconfigText(kubeconfig) ? pulumi.secret(kubeconfig) : kubeconfig;
}
