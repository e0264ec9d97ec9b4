import type { Provider } from "../openstack/placement";

/** Whether a host has the traits that a flavor's extra specs, or an image's properties, require, and none that they forbid. */
export function hasTraits({ provider }: { provider: Provider }, properties: Record<string, unknown>): boolean {
  return Object.entries(properties).every(([key, demand]) => {
    const trait = /^trait:(.+)/.exec(key)?.[1];
    return !trait || provider.traits.includes(trait) === (demand === "required");
  });
}
