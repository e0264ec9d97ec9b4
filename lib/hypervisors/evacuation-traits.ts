// What the nodes must know of an evacuation stands on the dead host's provider in Placement, which each of them can read.
import type { Host } from "./identity";
import type { Site } from "./site";

/** The host starts no guest, even if it boots and loses its taint. */
const inProgress = "CUSTOM_EVACUATE_IN_PROGRESS";
/** Without it no node makes a disk anew for one of the host's servers. */
const withDiskLoss = "CUSTOM_EVACUATE_WITH_DISK_LOSS";

export class EvacuationTraits {
  private permitted?: Promise<void>;

  constructor(
    private readonly site: Site,
    private readonly host: Host,
  ) {}

  open(): Promise<void> {
    return this.add(inProgress);
  }

  async isOpen(): Promise<boolean> {
    return (await this.site.cloud.placement.traitsOf(this.host.id)).includes(inProgress);
  }

  /** It covers all of the host's servers, so it is given only when the first needs it. */
  permitDiskLoss(): Promise<void> {
    const add = (): Promise<void> => this.add(withDiskLoss);
    return (this.permitted = this.permitted?.catch(add) ?? add());
  }

  forbidDiskLoss(): Promise<void> {
    return this.remove(withDiskLoss);
  }

  async withdraw(): Promise<void> {
    await this.remove(withDiskLoss);
    await this.remove(inProgress);
  }

  private add(trait: string): Promise<void> {
    return this.site.cloud.placement.addTrait(this.host.id, trait).catch(failsTo("set", trait));
  }

  /** Also what a killed run has left, and also after Ctrl-C. */
  private remove(trait: string): Promise<void> {
    const { placement } = this.site.cloud.within({ signal: undefined });
    return placement.removeTrait(this.host.id, trait).catch(failsTo("remove", trait));
  }
}

function failsTo(verb: string, trait: string): (cause: unknown) => never {
  return (cause) => {
    const fault = `cannot ${verb} the host's trait ${trait} (${(cause as Error).message})`;
    throw new Error(`${fault}; run this again when Placement lets you change traits`, { cause });
  };
}
