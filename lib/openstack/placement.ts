import { Refusal, unlessGone } from "../http/refusal";
import { type Session, withQuery } from "./session";

/** Amounts by class, such as VCPU and MEMORY_MB. */
export type Resources = Record<string, number>;

export interface Provider {
  /** With its allocation ratios, and without what is reserved. */
  capacity: Resources;
  free: Resources;
  traits: string[];
}

interface Summary {
  traits: string[];
  resources: Record<string, { capacity: number; used: number }>;
}

interface Traits {
  traits: string[];
  resource_provider_generation: number;
}

/** nova sets it for a disabled service, and a node for as long as it keeps new servers off. */
export const disabledTrait = "COMPUTE_STATUS_DISABLED";
const mostConflicts = 10;

/** A provider is a hypervisor, by its id. */
export class Placement {
  constructor(private readonly session: Session) {}

  /** What each server, or the migration that stands in for it, holds on a provider. */
  async allocationsOn(provider: string): Promise<Map<string, Resources>> {
    const { allocations } = (await this.session("placement", `resource_providers/${provider}/allocations`)) as {
      allocations: Record<string, { resources: Resources }>;
    };
    return new Map(Object.entries(allocations).map(([consumer, { resources }]) => [consumer, resources]));
  }

  async deleteProvider(provider: string): Promise<void> {
    const path = `resource_providers/${encodeURIComponent(provider)}`;
    await this.session("placement", path, { method: "DELETE" }).catch(unlessGone);
  }

  /** The providers on which a server holds anything. */
  async providersOf(server: string): Promise<string[]> {
    return Object.keys(
      ((await this.session("placement", `allocations/${server}`)) as { allocations: object }).allocations,
    );
  }

  /** Those that have any memory left, by their ids: all, or the one that is named. */
  async providers(only?: string): Promise<Map<string, Provider>> {
    const path = withQuery("allocation_candidates", { resources: "MEMORY_MB:1", in_tree: only });
    const { provider_summaries } = (await this.session("placement", path, { microversion: "1.31" })) as {
      provider_summaries: Record<string, Summary>;
    };
    const toProvider = ({ resources, traits }: Summary): Provider => ({
      capacity: Object.fromEntries(Object.entries(resources).map(([kind, { capacity }]) => [kind, capacity])),
      free: Object.fromEntries(Object.entries(resources).map(([kind, { capacity, used }]) => [kind, capacity - used])),
      traits,
    });
    return new Map(Object.entries(provider_summaries).map(([id, summary]) => [id, toProvider(summary)]));
  }

  /** Also one that is full, or over its capacity. */
  async provider(id: string): Promise<Provider> {
    const roomy = (await this.providers(id)).get(id);
    if (roomy) return roomy;
    const { inventories } = (await this.session("placement", `resource_providers/${id}/inventories`)) as {
      inventories: Record<string, { total: number; reserved: number; allocation_ratio: number }>;
    };
    const [held, traits] = await Promise.all([this.allocationsOn(id), this.traitsOf(id)]);
    const capacity = Object.entries(inventories).map(
      ([kind, { total, reserved, allocation_ratio }]) =>
        [kind, Math.floor((total - reserved) * allocation_ratio)] as const,
    );
    const used = (kind: string): number => [...held.values()].reduce((sum, one) => sum + (one[kind] ?? 0), 0);
    const free = capacity.map(([kind, amount]) => [kind, amount - used(kind)] as const);
    return { capacity: Object.fromEntries(capacity), free: Object.fromEntries(free), traits };
  }

  /** Every hypervisor is one, in whichever cell. */
  async roots(only?: string): Promise<{ id: string; name: string }[]> {
    const { resource_providers } = (await this.session(
      "placement",
      withQuery("resource_providers", { uuid: only }),
    )) as {
      resource_providers: { uuid: string; name: string; parent_provider_uuid?: string | null }[];
    };
    return resource_providers.flatMap(({ uuid, name, parent_provider_uuid }) =>
      parent_provider_uuid ? [] : { id: uuid, name },
    );
  }

  /** The scheduler goes by this, and it can lag behind the service by a minute. */
  async isDisabled(provider: string): Promise<boolean> {
    return (await this.traitsOf(provider)).includes(disabledTrait);
  }

  async traitsOf(provider: string): Promise<string[]> {
    return ((await this.session("placement", `resource_providers/${provider}/traits`)) as Traits).traits;
  }

  /** A custom one, which Placement need not know yet. */
  async addTrait(provider: string, trait: string): Promise<void> {
    await this.session("placement", `traits/${trait}`, { method: "PUT" });
    await this.setTrait(provider, trait, true);
  }

  removeTrait(provider: string, trait: string): Promise<void> {
    return this.setTrait(provider, trait, false);
  }

  /** Placement takes only the whole list, and refuses it after any other change to the provider, such as an allocation. */
  private async setTrait(provider: string, trait: string, isWanted: boolean): Promise<void> {
    const path = `resource_providers/${provider}/traits`;
    for (let conflicts = 0; ; conflicts++) {
      const { traits, resource_provider_generation } = (await this.session("placement", path)) as Traits;
      if (traits.includes(trait) === isWanted) return;
      const changed = isWanted ? [...traits, trait] : traits.filter((other) => other !== trait);
      const body = { traits: changed, resource_provider_generation };
      try {
        await this.session("placement", path, { method: "PUT", body });
        return;
      } catch (error) {
        if (!(error instanceof Refusal && error.status === 409) || conflicts === mostConflicts) throw error;
      }
    }
  }
}
