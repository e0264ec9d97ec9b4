import * as core from "@pulumi/kubernetes/core/v1";
import { Provider, type ProviderArgs } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { connect } from "../../lib/kube/client";
import type { Cluster, LiveCluster } from "../../lib/kube/schema";
import { product } from "../../lib/labels";
import { roll } from "../../lib/rollout/rollout";
import { settingsOf } from "../../lib/rollout/schema";
import type { Signers } from "../../lib/settings/signers";
import type { DaemonComponent } from "../../lib/workload/component";
import { CephSecrets, type CinderBackend } from "../ceph-secrets";
import { Issuers } from "../issuers";
import { Keepalived } from "../keepalived";
import { Libvirt } from "../libvirt";
import { Monitoring } from "../monitoring";
import { NovaCompute } from "../nova-compute";
import { checked } from "./checks";
import { type Plan, planOf } from "./plan";
import { type ComputeStackArgs, parseStack } from "./schema";
import { forKeepalived, forLibvirt, forMonitoring, forNovaCompute, namespaceManifest } from "./wiring";

/** The exit code by which a Node program tells the engine that it has logged its failure itself. */
const failureLogged = 32;

/** The whole compute plane: the checks, every component in its order, then the rollout. */
export class ComputeStack extends pulumi.ComponentResource {
  /** What to tell Cinder, for each entry of `ceph`. */
  readonly cinder: Record<string, CinderBackend> = {};
  /** The console proxy needs a client certificate from `vnc`. */
  readonly issuers?: Pick<Signers, "api" | "vnc">;

  constructor(name: string, args: ComputeStackArgs, options?: pulumi.ComponentResourceOptions) {
    const settings = parseStack(args);
    super("openstack-compute:index:ComputeStack", name, {}, options);
    const { cluster, namespace, controlPlane, keepalived } = settings;
    const plan = planOf(settings);

    // Every object waits for the provider, and so for the checks.
    const checks = checked(this, `${name}-checks`, plan, () => this.cinder);
    const provider = new Provider(name, providerArgs(cluster), { parent: this, dependsOn: checks });
    // Protected, because deleting it would take the CAs' keys and everyone else's objects along.
    const home = settings.createNamespace
      ? [
          new core.Namespace(
            name,
            { metadata: namespaceManifest(namespace).metadata },
            { parent: this, provider, protect: true },
          ),
        ]
      : [];
    const after = (...earlier: pulumi.Resource[]): pulumi.ComponentResourceOptions => ({
      parent: this,
      providers: [provider],
      dependsOn: [...home, ...earlier],
    });
    // The checks need Ceph's UUIDs, so of that component only the Secret may wait for the provider.
    const objectsAfter: pulumi.ResourceTransformation = ({ type, props, opts }) =>
      type.startsWith("kubernetes:") ? { props, opts: { ...opts, provider, dependsOn: home } } : undefined;

    const daemons: DaemonComponent[] = [];
    if (controlPlane) {
      const issuers = new Issuers(`${name}-issuers`, { namespace, issuers: settings.issuers }, after());
      const ceph = new CephSecrets(
        `${name}-ceph`,
        { namespace, ceph: settings.ceph },
        { parent: this, transformations: [objectsAfter] },
      );
      daemons.push(
        new Libvirt(`${name}-libvirt`, forLibvirt(settings, issuers.signers, ceph.clients), after(issuers, ceph)),
        new NovaCompute(`${name}-nova`, forNovaCompute(settings, controlPlane, ceph.clients), after(issuers, ceph)),
      );
      this.cinder = ceph.cinder;
      this.issuers = { api: issuers.signers.api, vnc: issuers.signers.vnc };
    }
    daemons.push(new Monitoring(`${name}-monitoring`, forMonitoring(settings), after()));
    if (keepalived) daemons.push(new Keepalived(`${name}-keepalived`, forKeepalived(settings, keepalived), after()));

    const rolled =
      "context" in cluster && !pulumi.runtime.isDryRun() ? this.rollAfter(daemons, cluster, plan) : undefined;
    this.registerOutputs({ rolled });
  }

  /** Runs on every `up`, also one with no changes, which is how a rollout that stopped goes on. */
  private rollAfter(
    daemons: DaemonComponent[],
    cluster: LiveCluster,
    { settings, daemonSets }: Plan,
  ): pulumi.Output<void> {
    return pulumi.all(daemons.map(({ applied }) => applied)).apply(async () => {
      let shown = "";
      try {
        await roll({
          client: await connect(cluster, settings.namespace),
          daemonSets: daemonSets.flatMap(({ metadata }) => metadata?.name ?? []),
          settingsFor: settingsOf(settings),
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
