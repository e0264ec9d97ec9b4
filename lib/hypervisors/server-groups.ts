// The server groups of a host's guests, and where their other members are.
import type { Nova, Server, ServerGroup } from "../openstack/nova";

export interface Group extends ServerGroup {
  /** nova's names for the hosts, by member. One that is on no host is left out. */
  hosts: Map<string, string>;
}

export const describeGroup = ({ policy, name }: ServerGroup): string => `the ${policy} group ${name}`;

export type GroupReader = (server: Server) => Promise<Group | undefined>;

/** Reads each group once, so make a new one after guests have moved. With a list of `all` it need not ask each server. */
export function groupReader(nova: Nova, all?: ServerGroup[]): GroupReader {
  const listed = all && new Map(all.flatMap(({ id, members }) => members.map((member) => [member, id])));
  const read = async (id: string): Promise<Group | undefined> => {
    const group = await nova.serverGroup(id);
    if (!group) return undefined;
    const hosts = new Map<string, string>();
    for (const member of group.members) {
      const host = (await nova.server(member))?.host;
      if (host) hosts.set(member, host);
    }
    return { ...group, hosts };
  };
  const known = new Map<string, Promise<Group | undefined>>();
  return async (server) => {
    // Only a single server shows its groups, and nova allows it one.
    const [id] = listed ? [listed.get(server.id)] : (server.groups ?? (await nova.server(server.id))?.groups ?? []);
    if (id === undefined) return undefined;
    if (!known.has(id)) known.set(id, read(id));
    return known.get(id);
  };
}
