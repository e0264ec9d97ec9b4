import { Refusal, unlessGone } from "../http/refusal";
import type { Session } from "./session";

/** Amounts by class, such as VCPU and MEMORY_MB. */
export type Resources = Record<string, number>;

interface Summary {
  resources: Record<string, { capacity: number; used: number }>;
}

interface Traits {
  traits: string[];
  resource_provider_generation: number;
}

/** nova sets it for a disabled service, and a node for as long as it keeps new servers off. */
const disabledTrait = "COMPUTE_STATUS_DISABLED";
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

  /** What is left on each provider that has any memory left. */
  async free(): Promise<Map<string, Resources>> {
    const { provider_summaries } = (await this.session("placement", "allocation_candidates?resources=MEMORY_MB:1")) as {
      provider_summaries: Record<string, Summary>;
    };
    const leftOn = ({ resources }: Summary): Resources =>
      Object.fromEntries(Object.entries(resources).map(([kind, { capacity, used }]) => [kind, capacity - used]));
    return new Map(Object.entries(provider_summaries).map(([provider, summary]) => [provider, leftOn(summary)]));
  }

  /** The scheduler goes by this, and it can lag behind the service by a minute. */
  async isDisabled(provider: string): Promise<boolean> {
    return (await this.traitsOf(provider)).includes(disabledTrait);
  }

  async disabledProviders(): Promise<string[]> {
    const answer = await this.session("placement", `resource_providers?required=${disabledTrait}`);
    return (answer as { resource_providers: { uuid: string }[] }).resource_providers.map(({ uuid }) => uuid);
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
