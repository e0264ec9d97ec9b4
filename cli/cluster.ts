// What the commands on a deployed stack start with. They take from a stack file only where the cluster is.
import { type Command, Option } from "commander";
import { z } from "zod";
import { daemons } from "../components/compute-stack/offline";
import { type Deployed, deployedOf, readRecord, recordNames, type StackKind } from "../lib/hypervisors/deployed";
import { UnreadableInput } from "../lib/input";
import { type Client, connect } from "../lib/kube/client";
import { isKubeconfigText } from "../lib/kube/kubeconfig";
import { isRefusal } from "../lib/http/refusal";
import { cluster as clusterSetting, type LiveCluster } from "../lib/kube/schema";
import type { Layered } from "../lib/settings/layered";
import { parseOrThrow, SettingsError } from "../lib/settings/problems";
import { site } from "../lib/settings/site";
import { commandLine } from "../lib/shell";
import { checkNamespace, filled } from "./flags";
import type { Frame, Result } from "./frame";
import { fileIn, readStack, refusalOf, type StackOptions, withStackFlags } from "./stack-file";
import { unappliedIn } from "./unapplied";

export interface ClusterOptions extends StackOptions {
  context?: string;
  namespace?: string;
  kubeconfig?: string;
}

/** Where a stack is. */
interface Address {
  cluster: LiveCluster;
  namespace: string;
  /** Which of the namespace's stacks may be meant, the likeliest first. */
  kinds: StackKind[];
  /** The stack file that gave this address. */
  layers?: Layered;
}

const anyKind: StackKind[] = ["hypervisors", "addresses"];

export interface Cluster {
  client: Client;
  namespace: string;
  deployed: Deployed;
  /** Each gives a whole command line that leads to the same cluster, whichever context is the current one. */
  typed: (...words: string[]) => string;
  kubectl: (...words: string[]) => string;
  /** Runs a command's first requests. Their failure is one of its input, and has changed nothing. */
  reading: <T>(read: () => Promise<T>) => Promise<T>;
  /** For a command that an operator may expect to apply the stack file. */
  warnOfUnapplied: () => Promise<void>;
}

/** `needs` is for a command that works on one kind of stack alone. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- commander's flags have no types
export function clusterCommand<Options>(
  frame: Frame,
  name: string,
  work: (cluster: Cluster, options: Options, args: string[]) => Promise<Result>,
  needs?: StackKind,
): Command {
  const command = frame.command(name, async (options: Options & ClusterOptions, args) => {
    let address: Address;
    try {
      address = addressInFlags(options) ?? (await addressInFile(options));
    } catch (error) {
      return refusalOf(error, frame, options);
    }
    return work(await open(frame, needs ? { ...address, kinds: [needs] } : address, options), options, args);
  });
  const flag = (flags: string, description: string, parse = filled): Option =>
    new Option(flags, description).argParser(parse).conflicts(["stack", "config"]);
  return withStackFlags(command)
    .addOption(flag("--context <name>", "the kubeconfig context of the cluster, instead of --stack; needs no file"))
    .addOption(
      flag("--namespace <name>", "with --context, the stack's namespace; openstack by default", checkNamespace),
    )
    .addOption(flag("--kubeconfig <file>", "with --context, the kubeconfig; $KUBECONFIG or ~/.kube/config by default"));
}

function addressInFlags({ stack, config, context, kubeconfig, namespace }: ClusterOptions): Address | undefined {
  if (stack ?? config) return undefined;
  if (!context) throw new UnreadableInput("error: give --stack <name>, --config <file> or --context <name>");
  return { cluster: { context, kubeconfig }, namespace: site.namespace.parse(namespace), kinds: anyKind };
}

const addressSettings = z.object({
  cluster: clusterSetting,
  namespace: site.namespace,
  controlPlane: z.unknown().optional(),
  keepalived: z.unknown().optional(),
});

async function addressInFile(options: StackOptions): Promise<Address> {
  const layers = await readStack(fileIn(options), options.stack);
  return layers.locating(() => {
    const { cluster, namespace, controlPlane, keepalived } = parseOrThrow(addressSettings, layers.fleet());
    const kinds: StackKind[] = controlPlane ? ["hypervisors"] : keepalived ? ["addresses"] : anyKind;
    if ("context" in cluster) return { cluster, namespace, kinds, layers };
    const message = "names no cluster to look at; set it to { context: NAME }, or give --context instead of this file";
    throw new SettingsError([{ path: ["cluster"], message }]);
  });
}

async function open(frame: Frame, address: Address, options: StackOptions): Promise<Cluster> {
  const { cluster, namespace, kinds, layers } = address;
  const reading = async <T>(read: () => Promise<T>): Promise<T> => {
    frame.waitFor(`reading the cluster ${cluster.context}`);
    try {
      return await read();
    } catch (error) {
      throw new UnreadableInput(`cannot read the cluster ${cluster.context}: ${(error as Error).message}`);
    }
  };
  const client = await reading(() => (frame.io.connect ?? connect)(cluster, namespace, { report: frame.report }));
  const deployed = await reading(() => deployedIn(client, namespace, kinds));

  // A kubeconfig's text holds a credential.
  const { context, kubeconfig = "" } = cluster;
  const route = [
    ...(kubeconfig && !isKubeconfigText(kubeconfig) ? ["--kubeconfig", kubeconfig] : []),
    "--context",
    context,
  ];
  const again = sameFile(options) ?? [...route, "--namespace", namespace];
  return {
    client,
    namespace,
    deployed,
    typed: (...words) => commandLine(["computectl", ...words, ...again]),
    kubectl: (...words) => commandLine(["kubectl", ...route, "-n", namespace, ...words]),
    reading,
    async warnOfUnapplied() {
      const fault = layers && unappliedIn(layers, deployed.record, await reading(() => client.daemonSets()));
      if (fault)
        frame.warn(
          `warning: ${fileIn(options)} ${fault}. Only \`pulumi up\` applies it; this goes by what is deployed.`,
        );
    },
  };
}

/** Standard input cannot be named again. */
function sameFile({ stack, config = "-" }: StackOptions): string[] | undefined {
  if (stack) return ["--stack", stack];
  return config === "-" ? undefined : ["--config", config];
}

async function deployedIn(client: Client, namespace: string, kinds: StackKind[]): Promise<Deployed> {
  const names = kinds.map((kind) => recordNames[kind]);
  const record = await readRecord(client, kinds).catch((error: unknown) => {
    if (!isRefusal(error, 403)) throw error;
    const rights = names.map((name) => `get configmaps/${name}`).join(" or ");
    throw new Error(`this identity may not ${rights}; grant that in the namespace ${namespace}.`);
  });
  if (record) return deployedOf(record, daemons);
  const stack = kinds.includes("addresses") ? "stack" : "stack with hypervisors";
  throw new Error(
    `the namespace ${namespace} has no ConfigMap ${names[0] ?? ""}, which says what is deployed. Either no ${stack} is ` +
      "there, or it has had no complete update since release 0.2.0: run `pulumi up` first. If it was deleted, run `pulumi up --refresh`.",
  );
}
