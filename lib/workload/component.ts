import * as pulumi from "@pulumi/pulumi";
import type { Manifest } from "./manifest";
import { register } from "./register";

/** What ComputeStack gives a part in place of its arguments, so that nothing is parsed or built a second time. */
export class Planned<Settings = unknown> {
  constructor(
    readonly settings: Settings,
    readonly manifests: Manifest[],
    /** For the objects, where they differ from the component's. */
    readonly objectOptions: pulumi.CustomResourceOptions = {},
  ) {}
}

/** The plan that ComputeStack passed or, for a part that is used alone, one from its arguments. */
export function planned<Args, Settings>(
  args: Args,
  parse: (args: Args) => Settings,
  build: (settings: Settings) => Manifest[],
): Planned<Settings> {
  if (args instanceof Planned) return args as Planned<Settings>;
  const settings = parse(args);
  return new Planned(settings, build(settings));
}

/** A component whose children are the objects of a plan. */
export abstract class Part extends pulumi.ComponentResource {
  /** @internal For the rollout: it settles once all of the objects are applied. */
  readonly applied: pulumi.Output<string[]>;

  protected constructor(type: string, name: string, plan: Planned, options?: pulumi.ComponentResourceOptions) {
    super(`openstack-compute:index:${type}`, name, {}, options);
    const objects = register(name, plan.manifests, { ...plan.objectOptions, parent: this });
    this.applied = pulumi.all(objects.map(({ id }) => id));
  }
}
