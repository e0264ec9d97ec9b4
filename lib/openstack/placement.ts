import { unlessGone } from "./http";
import type { Session } from "./session";

/** Amounts by class, such as VCPU and MEMORY_MB. */
export type Resources = Record<string, number>;

interface Summary {
  resources: Record<string, { capacity: number; used: number }>;
  traits: string[];
}

const disabledTrait = "COMPUTE_STATUS_DISABLED";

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
    const answer = await this.session("placement", `resource_providers/${provider}/traits`);
    return (answer as Pick<Summary, "traits">).traits.includes(disabledTrait);
  }
}
