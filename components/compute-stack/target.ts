// Where a stack goes. A cluster that the same program makes has its address as Outputs.
import type { ProviderArgs } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { isKubeconfigText } from "../../lib/kube/kubeconfig";
import type { Cluster, LiveCluster } from "../../lib/kube/schema";
import { product } from "../../lib/labels";
import { outputOf } from "../../lib/settings/credentials";
import { isOutput } from "../../lib/settings/late";
import { Layered } from "../../lib/settings/layered";
import { SettingsError } from "../../lib/settings/problems";
import { isMocked, valueIfKnown } from "../../lib/workload/engine";
import { error, type Finding, notChecked } from "./finding";
import { addressIn, assertAgree, type Destination, destinationOf } from "./given-provider";
import { layersOf, parseStack, type Settings } from "./schema";

/** The keys of `cluster` that were given as Outputs. */
type LateAddress = Partial<Record<keyof LiveCluster, pulumi.Output<string>>>;

export interface Target {
  provider: ProviderArgs;
  /** Unless the stack is rendered. In a preview it may stay unknown. */
  cluster?: pulumi.Output<LiveCluster>;
  /** What speaks against going there. */
  objections?: Promise<Finding[]>;
}

/** Settings are plain, so they hold this for what is not known yet. Only the target leads to the cluster. */
const standIn = "later";

/** There is no target if a program's arguments leave the cluster to the provider. */
export function parseWithTarget(args: unknown): [Settings, Target | undefined] {
  if (args instanceof Layered) return withTarget(parseStack(args));
  const given = (args as { cluster?: Record<string, unknown> } | undefined)?.cluster;
  const late = lateAddress(given);
  const standIns = Object.keys(late).map((key) => [key, standIn] as const);
  const value =
    standIns.length > 0 ? { ...(args as object), cluster: { ...given, ...Object.fromEntries(standIns) } } : args;
  const layered = layersOf({ value, path: [] }, ".");
  if (layered.writerOf(["cluster"])) return withTarget(parseStack(layered), late);
  const lowest = { value: { cluster: { context: standIn } }, path: [] };
  return [parseStack(new Layered([lowest, ...layered.layers])), undefined];
}

function withTarget(settings: Settings, late: LateAddress = {}): [Settings, Target] {
  const { cluster } = settings;
  const live = "context" in cluster ? pulumi.output({ ...cluster, ...late }) : undefined;
  return [settings, { provider: { ...providerArgs(cluster), ...late }, cluster: live }];
}

/** The target of the settings, of the component's Kubernetes provider, or of both if they agree. */
export function targetOf(component: pulumi.Resource, { cluster }: Settings, stated?: Target): Target {
  const provider = component.getProvider("kubernetes:apps/v1:DaemonSet");
  if (!provider) {
    const message = "is missing; give the ComputeStack a Kubernetes provider, or set it to { context: NAME }";
    if (!stated) throw new SettingsError([{ path: ["cluster"], message }]);
    return stated;
  }
  const destination = destinationOf(provider);
  if (!stated) return providersTarget(destination);
  if (isMocked()) return stated;
  // After the component's dependencies, which may write a kubeconfig.
  const both = pulumi.all([stated.cluster ?? pulumi.output(cluster), destination, component.urn]);
  const compared = both.apply(([own, given]) => assertAgree(own, given).then(() => [], objection));
  const unknown = notChecked("whether the provider leads where `cluster` does", "one is not known before the update");
  return { ...stated, objections: valueIfKnown(compared).then((found) => found ?? [unknown]) };
}

function providersTarget(destination: pulumi.Output<Destination>): Target {
  // No provider is made of the stand-in, because the checks refuse first.
  const read = destination.apply((given) =>
    addressIn(given).then(
      (address) => ({ address, objections: [] }),
      (fault: unknown) => ({ address: { context: standIn }, objections: objection(fault) }),
    ),
  );
  const cluster = read.apply(({ address }): LiveCluster => address);
  return {
    provider: {
      ...providerArgs({ context: standIn }),
      context: cluster.context,
      kubeconfig: cluster.apply((address) => pulumi.output(kubeconfigOf(address))),
    },
    cluster,
    objections: valueIfKnown(read).then((known) => known?.objections ?? []),
  };
}

function objection(fault: unknown): Finding[] {
  return [error((fault as Error).message)];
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
      ? { ...cluster, kubeconfig: kubeconfigOf(cluster) }
      : { renderYamlToDirectory: cluster.renderTo, kubeconfig: "", alwaysRender: true }),
    // Without these, a new route to the cluster would replace every object, and an edit would replace a ConfigMap.
    clusterIdentifier: product,
    enableConfigMapMutable: true,
    enableSecretMutable: true,
  };
}

/** One line of JSON passes for a plain setting, also where the stack file has it encrypted. */
function kubeconfigOf({ kubeconfig = "" }: LiveCluster): pulumi.Input<string> {
  return isKubeconfigText(kubeconfig) ? pulumi.secret(kubeconfig) : kubeconfig;
}
