// The scheduler offers a member of an affinity group only the hosts that the group is on. So the first member is forced
// past it, and the others follow. What the scheduler would have checked is checked here, more strictly where in doubt.
import type { Cloud } from "../openstack/cloud";
import type { Aggregate, Server, ServerGroup } from "../openstack/nova";
import { disabledTrait } from "../openstack/placement";
import { script } from "../workload/containers";
import type { Machine } from "./list";
import { type Destination, hasTraits, type HostRequest } from "./host-request";
import { ask, briefSeconds } from "./pods";
import type { Move } from "./result";
import { describeGroup, type Group } from "./server-groups";
import type { Site } from "./site";

interface Forcing {
  fits: (destination: Destination) => boolean;
  /** For when none does. */
  fault: string;
  obstacleOn: (machine: Machine) => Promise<string | undefined>;
}

/** `aggregates` are the source's. */
export async function forcing(
  site: Site,
  request: HostRequest,
  aggregates: Aggregate[],
  peers: string[],
): Promise<Forcing> {
  const { source, members } = request;
  const { cloud } = site;
  const ofImages = await Promise.all(members.map(({ server }) => imagePropertiesOf(cloud, server)));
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
      goesAhead(request, peers)
        ? announce(site, machine).then(
            () => undefined,
            () =>
              `nova on ${machine.node} cannot be told to accept the group; \`${site.typed("roll", "--node", machine.node)}\` updates it`,
          )
        : Promise.resolve(undefined),
  };
}

/** Its first server leaves other members behind, and joins none. `peers` are the hosts of those that it could join. */
export const goesAhead = ({ group }: HostRequest, peers: string[]): boolean =>
  peers.length === 0 && (group?.hosts.size ?? 0) > 1;

/** The member that goes first, or why the group stays. A member without a `move` cannot go, and nor can `absent`. */
export async function leaderOf(
  cloud: Cloud,
  group: ServerGroup,
  members: { server: Server; move?: Move }[],
  absent?: string,
): Promise<{ leader: Server } | { why: string }> {
  const whole = `${describeGroup(group)} moves only as a whole`;
  const holder = members.find(({ move }) => !move)?.server.name ?? absent;
  if (holder) return { why: `${whole}, and its member ${holder} cannot` };
  // nova can force no cold migration.
  const candidates = members.filter(({ move }) => move !== "cold" && move !== "reboot");
  if (candidates.length === 0) return { why: `${whole}, behind a member that moves live; start one, or delete them` };
  for (const { server } of candidates) if (await canBeForced(cloud, server)) return { leader: server };
  const cause = "as one with a device does, or an evacuated one until its old host has returned or is retired";
  return { why: `${whole}, and nova can force no member that holds resources of several providers, ${cause}` };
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
