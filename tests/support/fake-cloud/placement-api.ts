// Placement's API. It has one database, so it answers for a cell that is down too.
import assert from "node:assert/strict";
import type { FakeCloud } from ".";
import { type FakeHost, idOf, refuse, usedOn } from "./model";
import type { Routes } from "./routes";

interface Body {
  traits: string[];
  resource_provider_generation: number;
}

const disabledTrait = "COMPUTE_STATUS_DISABLED";

export function placementApi(cloud: FakeCloud): Routes<Body> {
  const traitsOf = (host: FakeHost): string[] => [...host.traits, ...(cloud.isHeld(host) ? [disabledTrait] : [])];
  const knownTraits = new Set([disabledTrait]);
  const provider = (id: string): FakeHost =>
    cloud.hosts.find((host) => idOf(host) === id) ?? refuse(404, "No such provider");
  const allOr = (id?: string): FakeHost[] => cloud.hosts.filter((host) => idOf(host) === (id ?? idOf(host)));

  return {
    "GET resource_providers": ({ query: { uuid, ...others } }) => {
      assert.deepEqual(others, {});
      const found = allOr(uuid).map((host) => ({
        uuid: idOf(host),
        name: host.hypervisor,
        parent_provider_uuid: null,
      }));
      return { resource_providers: found };
    },
    "DELETE resource_providers/(.+)": (_, id) => provider(id) && refuse(409, "Resource provider has allocations."),
    "GET resource_providers/(.+)/allocations": (_, id) => ({
      allocations: Object.fromEntries(
        [...provider(id).allocations].map(([consumer, MEMORY_MB]) => [consumer, { resources: { MEMORY_MB } }]),
      ),
    }),
    "GET resource_providers/(.+)/inventories": (_, id) => ({
      inventories: { MEMORY_MB: { total: provider(id).memoryMiB + 512, reserved: 512, allocation_ratio: 1 } },
    }),
    "GET allocations/(.+)": (_, id) => {
      const roots = cloud.hosts.filter(({ allocations }) => allocations.has(id)).map(idOf);
      const all = [...roots, ...(cloud.servers.get(id)?.hasChildProvider ? ["id-of-a-card"] : [])];
      return { allocations: Object.fromEntries(all.map((one) => [one, {}])) };
    },
    "GET allocation_candidates": ({ query, microversion }) => {
      assert.equal(query.resources, "MEMORY_MB:1");
      if (query.in_tree && microversion < 31) refuse(400, "Invalid query string parameters");
      const summaries = allOr(query.in_tree)
        .filter((host) => usedOn(host) < host.memoryMiB)
        .map(
          (host) =>
            [
              idOf(host),
              { resources: { MEMORY_MB: { capacity: host.memoryMiB, used: usedOn(host) } }, traits: traitsOf(host) },
            ] as const,
        );
      return { provider_summaries: Object.fromEntries(summaries) };
    },
    "GET resource_providers/(.+)/traits": (_, id) => ({
      traits: traitsOf(provider(id)),
      resource_provider_generation: provider(id).generation,
    }),
    "PUT traits/(CUSTOM_\\w+)": (_, trait) => void knownTraits.add(trait),
    "PUT resource_providers/(.+)/traits": ({ body: { traits, resource_provider_generation } }, id) => {
      const host = provider(id);
      if (resource_provider_generation !== host.generation)
        refuse(409, "Resource provider's generation already changed");
      if (traits.some((one) => !knownTraits.has(one) && !host.traits.includes(one))) refuse(400, "No such trait");
      host.traits = traits.filter((one) => one !== disabledTrait);
      host.shunned = traits.includes(disabledTrait);
      host.generation++;
    },
  };
}
