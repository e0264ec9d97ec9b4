import * as core from "@pulumi/kubernetes/core/v1";
import { Provider, type ProviderArgs } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { connect } from "../../lib/kube/client";
import type { Cluster, LiveCluster } from "../../lib/kube/schema";
import { product } from "../../lib/labels";
import { roll } from "../../lib/rollout/rollout";
import type { Signers } from "../../lib/settings/signers";
import { type Part, Planned } from "../../lib/workload/component";
import { CephSecrets, type CinderBackend } from "../ceph-secrets";
import { Issuers } from "../issuers";
import { Keepalived } from "../keepalived";
import { Libvirt } from "../libvirt";
import { Monitoring } from "../monitoring";
import { NovaCompute } from "../nova-compute";
import { checked } from "./checks";
import { type PartName, type Plan, planOf } from "./plan";
import { type ComputeStackArgs, parseStack } from "./schema";

/** The exit code by which a Node program tells the engine that it has logged its failure itself. */
const failureLogged = 32;

/** The whole compute plane: the checks, every component in its order, then the rollout. */
export class ComputeStack extends pulumi.ComponentResource {
  /** What to tell Cinder, for each entry of `ceph`. */
  readonly cinder: Record<string, CinderBackend>;
  /** The console proxy needs a client certificate from `vnc`. */
  readonly issuers?: Pick<Signers, "api" | "vnc">;

  constructor(name: string, args: ComputeStackArgs, options?: pulumi.ComponentResourceOptions) {
    const settings = parseStack(args);
    super("openstack-compute:index:ComputeStack", name, {}, options);
    const { cluster } = settings;

    // The checks judge Ceph's UUIDs, and every object waits for the checks, so the plan comes before the UUIDs do.
    const uuids = new Map<string, (uuid: pulumi.Output<string>) => void>();
    const plan = planOf(settings, (entry) => {
      const [uuid, settle] = pulumi.deferredOutput<string>();
      uuids.set(entry, settle);
      return uuid;
    });

    const checks = checked(this, `${name}-checks`, plan);
    const provider = new Provider(name, providerArgs(cluster), { parent: this, dependsOn: checks });
    // Protected, because deleting it would take the CAs' keys and everyone else's objects along.
    const home = plan.namespace
      ? [new core.Namespace(name, { metadata: plan.namespace.metadata }, { parent: this, provider, protect: true })]
      : [];

    const make = <T>(
      Component: new (name: string, args: never, options: pulumi.ComponentResourceOptions) => T,
      part: PartName,
      options: pulumi.ComponentResourceOptions,
      objectOptions?: pulumi.CustomResourceOptions,
    ): T | undefined => {
      const manifests = plan.parts[part];
      if (!manifests) return undefined;
      const planned = new Planned(settings, manifests, objectOptions);
      return new Component(`${name}-${part}`, planned as never, { ...options, parent: this });
    };
    const after = (...earlier: (Part | undefined)[]): pulumi.ComponentResourceOptions => ({
      providers: [provider],
      dependsOn: [...home, ...earlier.flatMap((part) => part ?? [])],
    });
    const issuers = make(Issuers, "issuers", after());
    const ceph = make(CephSecrets, "ceph", {}, { provider, dependsOn: home });
    const parts = {
      issuers,
      ceph,
      libvirt: make(Libvirt, "libvirt", after(issuers, ceph)),
      nova: make(NovaCompute, "nova", after(issuers, ceph)),
      monitoring: make(Monitoring, "monitoring", after()),
      keepalived: make(Keepalived, "keepalived", after()),
    } satisfies Record<PartName, unknown>;

    this.cinder = ceph?.cinder ?? {};
    this.issuers = issuers && { api: issuers.signers.api, vnc: issuers.signers.vnc };
    for (const [entry, { rbd_secret_uuid }] of Object.entries(this.cinder)) uuids.get(entry)?.(rbd_secret_uuid);

    const daemons = Object.values(parts).flatMap((part) => part ?? []);
    const rolled =
      "context" in cluster && !pulumi.runtime.isDryRun() ? this.rollAfter(daemons, cluster, plan) : undefined;
    this.registerOutputs({ rolled });
  }

  /** Runs on every `up`, also one with no changes, which is how a rollout that stopped goes on. */
  private rollAfter(daemons: Part[], cluster: LiveCluster, { settings, rollout }: Plan): pulumi.Output<void> {
    return pulumi.all(daemons.map(({ applied }) => applied)).apply(async () => {
      let shown = "";
      try {
        await roll({
          client: await connect(cluster, settings.namespace),
          ...rollout,
          command: "pulumi up",
          progress: (message) => {
            if (message !== shown) void pulumi.log.info((shown = message), this, undefined, true);
          },
          warn: (message) => void pulumi.log.warn(message, this),
        });
      } catch (error) {
        // A thrown error would be reported late and with a stack, and a logged one alone would not fail the update.
        await pulumi.log.error(error instanceof Error ? error.message : String(error), this);
        process.exitCode = failureLogged;
      }
    });
  }
}

function providerArgs(cluster: Cluster): ProviderArgs {
  return {
    // The SDK fills `kubeconfig` from the environment, and the provider refuses to render while it has one.
    ...("context" in cluster
      ? cluster
      : { renderYamlToDirectory: cluster.renderTo, kubeconfig: "", alwaysRender: true }),
    // Without these, a new route to the cluster would replace every object, and an edit would replace a ConfigMap.
    clusterIdentifier: product,
    enableConfigMapMutable: true,
    enableSecretMutable: true,
  };
}
