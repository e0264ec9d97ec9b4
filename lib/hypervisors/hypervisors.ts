import type { V1Node } from "@kubernetes/client-node";
import type { Member } from "../rollout/fleet";
import { type Survey, survey } from "./domains";
import { Identities } from "./identity";
import { type Machine, machinesAmong } from "./list";
import { RomOffers } from "./option-roms";
import type { Site } from "./site";

/** A site, with what one run learns of its hypervisors. Nothing that grows with the fleet is read once for each host. */
export interface Hypervisors extends Site {
  /** All of the cluster's. */
  nodes: V1Node[];
  machines: Machine[];
  identities: Identities;
  romOffers: RomOffers;
  /** For advice, so it may be some minutes old. */
  lastSurvey: () => Promise<Survey>;
}

const surveySeconds = 300;

export async function readHypervisors(site: Site): Promise<Hypervisors> {
  return hypervisorsAmong(site, ...(await Promise.all([site.client.nodes(), site.fleet.members()])));
}

export function hypervisorsAmong(site: Site, nodes: V1Node[], members: Member[]): Hypervisors {
  const machines = machinesAmong(site, nodes, members);
  let last: { at: number; found: Promise<Survey> } | undefined;
  const lastSurvey = (): Promise<Survey> => {
    if (!last || Date.now() - last.at > surveySeconds * 1000) last = { at: Date.now(), found: survey(site, machines) };
    return last.found;
  };
  return {
    ...site,
    nodes,
    machines,
    identities: new Identities(site, machines),
    romOffers: new RomOffers(site.client),
    lastSurvey,
  };
}
