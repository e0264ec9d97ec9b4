// A node makes no disk anew for an evacuated server, unless the dead host's provider in Placement has this trait.
import type { Host } from "./identity";
import type { Site } from "./site";

const trait = "CUSTOM_EVACUATE_WITH_DISK_LOSS";

export class DiskLoss {
  private permitted?: Promise<void>;

  constructor(
    private readonly site: Site,
    private readonly host: Host,
  ) {}

  /** It covers all of the host's servers, so it is given only when the first needs it. */
  permit(): Promise<void> {
    const add = (): Promise<void> => this.site.cloud.placement.addTrait(this.host.id, trait).catch(failsTo("set"));
    return (this.permitted = this.permitted?.catch(add) ?? add());
  }

  /** Also what a killed run has left, and also after Ctrl-C. */
  withdraw(): Promise<void> {
    const { placement } = this.site.cloud.within({ signal: undefined });
    return placement.removeTrait(this.host.id, trait).catch(failsTo("remove"));
  }
}

function failsTo(verb: string): (cause: unknown) => never {
  return (cause) => {
    const fault = `cannot ${verb} the host's trait ${trait} (${(cause as Error).message})`;
    throw new Error(`${fault}; run this again when Placement lets you change traits`, { cause });
  };
}
