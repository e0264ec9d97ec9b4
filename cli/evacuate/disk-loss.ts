// A node makes no disk anew for an evacuated server, unless the dead host's provider in Placement has this trait.
import type { Placement } from "../../lib/openstack/placement";

const trait = "CUSTOM_EVACUATE_WITH_DISK_LOSS";

interface Consent {
  placement: Placement;
  /** The dead host's. */
  provider: string;
  isGiven: boolean;
  report: (message: string) => void;
}

/** The host has the trait only during the work, and only if the consent is given. */
export async function withDiskLoss(consent: Consent, work: () => Promise<void>): Promise<void> {
  const { placement, provider, isGiven, report } = consent;
  const failsTo = (verb: string) => (cause: unknown) => {
    const fault = `cannot ${verb} the host's trait ${trait} (${(cause as Error).message})`;
    throw new Error(`${fault}; run this again when Placement lets you change traits`, { cause });
  };
  const withdraw = (): Promise<void> => placement.removeTrait(provider, trait).catch(failsTo("remove"));

  if (!isGiven) {
    // Not every cloud lets an operator ask Placement, and a dead host must not wait for that.
    const traits = await placement.traitsOf(provider).catch((error: unknown): string[] => {
      report(`whether an earlier run has left the trait ${trait} is not known: ${(error as Error).message}`);
      return [];
    });
    if (traits.includes(trait)) await withdraw();
    return work();
  }
  await placement.addTrait(provider, trait).catch(failsTo("set"));
  await work().finally(withdraw);
}
