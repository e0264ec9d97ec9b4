// The scheduler offers a member of an affinity group only the hosts that the group is on. So the first member is forced
// past it, and the others follow. What the scheduler would have checked is checked here, more strictly where in doubt.
import type { Cloud } from "../openstack/cloud";
import type { Aggregate, Server } from "../openstack/nova";
import { disabledTrait } from "../openstack/placement";
import { script } from "../workload/containers";
import type { Machine } from "./list";
import { type Destination, hasTraits, type Party } from "./placing";
import { ask, briefSeconds } from "./pods";
import type { Group } from "./server-groups";
import type { Site } from "./site";

interface Forcing {
  fits: (destination: Destination) => boolean;
  /** For when none does. */
  fault: string;
  obstacleOn: (machine: Machine) => Promise<string | undefined>;
}

/** `aggregates` are the source's. */
export async function forcing(site: Site, { source, travellers }: Party, aggregates: Aggregate[]): Promise<Forcing> {
  const { cloud } = site;
  const ofImages = await Promise.all(travellers.map(({ server }) => imagePropertiesOf(cloud, server)));
  // Whatever an image that is gone required, the source has it.
  const ofSource = ofImages.includes(undefined) ? await cloud.placement.traitsOf(source.id) : [];
  const inherited = ofSource.filter((trait) => trait !== disabledTrait && !trait.startsWith("CUSTOM_EVACUATE_"));

  // An aggregate may be a network's segment, or be kept for some projects or flavors.
  const keepsOthersOut = (one: Aggregate): boolean => !aggregates.includes(one) && one.hasRules;
  return {
    fits: (destination) =>
      aggregates.every((one) => destination.aggregates.includes(one)) &&
      !destination.aggregates.some(keepsOthersOut) &&
      inherited.every((trait) => destination.provider.traits.includes(trait)) &&
      ofImages.every((properties) => hasTraits(destination, properties ?? {})),
    fault: "no other host of the zone has this one's aggregates, and the traits of its image",
    obstacleOn: (machine) =>
      travellers.length > 1
        ? announce(site, machine).then(
            () => undefined,
            () =>
              `nova on ${machine.node} cannot be told to accept the group; \`${site.typed("roll", "--node", machine.node)}\` updates it`,
          )
        : Promise.resolve(undefined),
  };
}

/** nova refuses to force a server that holds resources of several providers, and leaves an evacuated one in ERROR. */
export async function canBeForced({ placement }: Cloud, { id }: Server): Promise<boolean> {
  return (await placement.providersOf(id)).length <= 1;
}

/** The destination checks a server's group again. This has it let one group through. Without one, it only asks if it could. */
export async function announce(site: Site, machine: Machine, group?: Group): Promise<void> {
  const command = script("affinity.py", ...(group ? [group.id] : []));
  await ask(site, machine, { role: "compute", command, seconds: briefSeconds });
}

async function imagePropertiesOf(
  cloud: Cloud,
  { image, volumes }: Server,
): Promise<Record<string, unknown> | undefined> {
  try {
    if (image) return await cloud.glance.image(image);
    const found = await Promise.all(volumes.map((id) => cloud.cinder.volume(id)));
    return Object.fromEntries(found.flatMap((volume) => Object.entries(volume?.volume_image_metadata ?? {})));
  } catch {
    return undefined;
  }
}
