// What the test server is made of.
import { UnreadableInput } from "../../input";
import type { Cloud, Named } from "../../openstack/cloud";
import { didYouMean } from "../../suggest";

/** Names or ids as the user gave them, and then ids. */
export interface Materials {
  image: string;
  flavor: string;
  network?: string;
  volumeType?: string;
}

export async function findMaterials({ nova, glance, neutron, cinder }: Cloud, given: Materials): Promise<Materials> {
  const { image, flavor, network, volumeType } = given;
  return {
    image: await idOf("image", image, glance.images(image)),
    flavor: await idOf("flavor", flavor, nova.flavors()),
    network: network && (await idOf("network", network, neutron.networks(network))),
    volumeType: volumeType && (await idOf("volume-type", volumeType, cinder.types())),
  };
}

async function idOf(flag: string, word: string, search: Promise<Named[]>): Promise<string> {
  const refusal = (fault: string): Error => new UnreadableInput(`--${flag}: ${fault}`);
  const candidates = await search.catch((error: unknown) => {
    throw refusal(`cannot look for "${word}": ${(error as Error).message}`);
  });
  const withId = candidates.filter(({ id }) => id.toLowerCase() === word.toLowerCase());
  const [found, ...others] = withId.length > 0 ? withId : candidates.filter(({ name }) => name === word);
  if (found && others.length === 0) return found.id;
  if (found) throw refusal(`${others.length + 1} have the name "${word}"; give the id of one, such as ${found.id}`);
  const guess = didYouMean(
    word,
    candidates.map(({ name }) => name),
  );
  const fix = guess ? `did you mean "${guess}"?` : `see \`openstack ${flag.replace("-", " ")} list\``;
  throw refusal(`there is no "${word}"; ${fix}`);
}
