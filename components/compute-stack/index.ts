import * as core from "@pulumi/kubernetes/core/v1";
import { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import type { Signers } from "../../lib/settings/signers";
import { isMocked, valueIfKnown } from "../../lib/workload/engine";
import { register } from "../../lib/workload/register";
import { enforcePolicies, parseGuarded } from "../../lib/workload/safeguards";
import type { ComputeStackArgs } from "../args";
import type { CinderBackend } from "../ceph-secrets";
import { checked } from "./checks";
import { makeParts, type Parts } from "./children";
import { planOf } from "./plan";
import { lookAhead, rollAfter } from "./rollout";
import { isCredential } from "./schema";
import { parseWithTarget } from "./target";

const providerUnused =
  "The Kubernetes provider that this ComputeStack was given, or inherits, is not used: the checks and the rollout " +
  "cannot read its settings. Everything goes where `cluster` says. Give `cluster` that provider's kubeconfig and " +
  "context, which may be Outputs, and leave the provider out.";

/** The whole compute plane: the checks, every component in its order, then the rollout. */
export class ComputeStack extends pulumi.ComponentResource {
  /** What to tell Cinder, for each entry of `ceph`. */
  readonly cinder: Record<string, CinderBackend>;
  /** The console proxy needs a client certificate from `vnc`. */
  readonly issuers?: Pick<Signers, "api" | "vnc">;
  /** The components that it is made of. One that the settings leave out is absent. */
  readonly parts: Parts;
  /** The provider of its objects. Whatever else uses it waits for the checks too. */
  readonly provider: Provider;
  /** The namespace, with `createNamespace`. */
  readonly namespace?: core.Namespace;

  constructor(name: string, args: ComputeStackArgs, options?: pulumi.ComponentResourceOptions) {
    const [settings, target] = parseGuarded(args, parseWithTarget, isCredential);
    // The checks judge Ceph's UUIDs and every object waits for the checks, so the plan is made before the UUIDs are.
    const settleUuid = new Map<string, (uuid: pulumi.Output<string>) => void>();
    const plan = planOf(settings, (entry) => {
      const [uuid, settle] = pulumi.deferredOutput<string>();
      settleUuid.set(entry, settle);
      return uuid;
    });
    enforcePolicies(plan.manifests, settings.grants);
    super("openstack-compute:index:ComputeStack", name, {}, options);
    if (this.getProvider("kubernetes:apps/v1:DaemonSet")) void pulumi.log.warn(providerUnused, this);

    // A component gets its URN only after all that it depends on.
    const reachable = isMocked() ? undefined : target.cluster;
    const cluster = reachable && valueIfKnown(this.urn.apply(() => reachable));
    const checks = checked(this, `${name}-checks`, plan, { cluster, dependsOn: options?.dependsOn });
    const outlook = lookAhead(plan, cluster);

    // Every object waits for the provider, and so for both.
    const dependsOn = Promise.all([checks, outlook]).then(([passed]) => passed);
    const provider = new Provider(name, target.provider, { parent: this, dependsOn });
    this.provider = provider;
    // Protected, because deleting it would take the CAs' keys and everyone else's objects along.
    this.namespace =
      plan.namespace &&
      new core.Namespace(name, { metadata: plan.namespace.metadata }, { parent: this, provider, protect: true });
    const first = makeParts(this, name, plan, { provider, dependsOn: this.namespace });

    const signers = first.issuers?.signers;
    this.issuers = signers && { api: signers.api, vnc: signers.vnc };
    this.cinder = first.ceph?.cinder ?? {};
    for (const [entry, { result }] of Object.entries(first.ceph?.uuids ?? {})) settleUuid.get(entry)?.(result);

    // After the objects, so that it claims nothing that failed to apply. Before the rollout, whose failure needs computectl.
    const afterParts = { parent: this, provider, dependsOn: Object.values(first) };
    const record = [...register(name, [plan.recordManifest], afterParts).values()];
    const readers = makeParts(this, name, { settings, parts: plan.readers }, { provider, dependsOn: record });
    this.parts = { ...first, ...readers };
    const applied = [...Object.values(this.parts), ...record];
    const rolled = target.cluster && rollAfter(this, `${name}-rollout`, plan, applied, outlook);
    const { cinder, issuers, parts, namespace } = this;
    this.registerOutputs({ cinder, issuers, parts, provider, namespace, rolled });
  }
}
