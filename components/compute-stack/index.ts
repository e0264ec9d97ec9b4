import * as core from "@pulumi/kubernetes/core/v1";
import { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { isOutput } from "../../lib/settings/late";
import { Layered } from "../../lib/settings/layered";
import { leavesOf } from "../../lib/settings/layers";
import type { Signers } from "../../lib/settings/signers";
import { refuseUnread } from "../../lib/stack/engine-config";
import { isMocked, valueIfKnown } from "../../lib/workload/engine";
import { register } from "../../lib/workload/register";
import { enforcePolicies, parseGuarded, root } from "../../lib/workload/safeguards";
import type { ComputeStackArgs } from "../args";
import type { CinderBackend } from "../ceph-secrets";
import { forArguments, forStackFile } from "./advice";
import { checked } from "./checks";
import { makeParts, type Parts } from "./children";
import { Failures } from "./failures";
import { isError } from "./finding";
import { planOf } from "./plan";
import { lookAhead, rollAfter } from "./rollout";
import { isCredential, settingNames } from "./schema";
import { layersFromEngine } from "./stack-file";
import { parseWithTarget, targetOf } from "./target";

const type = "openstack-compute:index:ComputeStack";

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

  /** Takes its settings from the stack's configuration, under `openstack-compute:`. A problem names its file and line. */
  static fromConfig(name: string, options?: pulumi.ComponentResourceOptions): ComputeStack {
    // All keys are read, not only the known ones, so that a misspelt one is refused.
    const config = pulumi.runtime.allConfig();
    refuseUnread(config, pulumi.getProject(), settingNames());
    const layers = layersFromEngine(config, root(), pulumi.getStack());
    return layers.locating(() => new ComputeStack(name, layers, options));
  }

  constructor(name: string, args: ComputeStackArgs, options?: pulumi.ComponentResourceOptions);
  /** @internal */
  // eslint-disable-next-line @typescript-eslint/unified-signatures -- The package's types must not show this one.
  constructor(name: string, args: Layered, options?: pulumi.ComponentResourceOptions);
  constructor(name: string, args: ComputeStackArgs | Layered, options?: pulumi.ComponentResourceOptions) {
    const [settings, stated] = parseGuarded(args, parseWithTarget, isCredential);
    // The checks judge Ceph's UUIDs and every object waits for the checks, so the plan is made before the UUIDs are.
    const settleUuid = new Map<string, (uuid: pulumi.Output<string>) => void>();
    const laterUuid = (entry: string): pulumi.Output<string> => {
      const [uuid, settle] = pulumi.deferredOutput<string>();
      settleUuid.set(entry, settle);
      return uuid;
    };
    const plan = planOf(settings, laterUuid, args instanceof Layered ? forStackFile : forArguments);
    enforcePolicies(plan.manifests, settings.grants);
    super(type, name, {}, options);
    const failures = new Failures(
      this,
      () => new pulumi.ComponentResource(type, name, {}, { parent: options?.parent }),
    );
    const target = targetOf(this, settings, stated);
    const { objections = Promise.resolve([]) } = target;

    // A component gets its URN only after all that it depends on.
    const reachable = isMocked() ? undefined : target.cluster;
    const cluster =
      reachable &&
      objections.then((all) => (all.some(isError) ? undefined : valueIfKnown(this.urn.apply(() => reachable))));
    const checks = checked(failures, `${name}-checks`, plan, { cluster, objections, dependsOn: options?.dependsOn });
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
    const rolled = target.cluster && rollAfter(failures, `${name}-rollout`, plan, applied, outlook);
    const { cinder, issuers, parts, namespace } = this;
    const late = [...leavesOf(settings).map(([, value]) => value), target.cluster].filter(isOutput).map(valueIfKnown);
    // An inline program, and a package's call, last until the outputs are registered.
    this.registerOutputs(
      Promise.all([...late, dependsOn, rolled]).then(
        () => ({ cinder, issuers, parts, provider, namespace }),
        (error: unknown) => failures.halt(error),
      ),
    );
  }
}
