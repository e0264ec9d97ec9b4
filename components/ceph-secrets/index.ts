import * as pulumi from "@pulumi/pulumi";
import { RandomUuid } from "@pulumi/random";
import { type CephClients, clientInUse } from "../../lib/settings/ceph-client";
import { Part, planned } from "../../lib/workload/component";
import type { CephSecretsArgs } from "../args";
import { cephManifests, clientsOf } from "./manifests";
import { parseCephSecrets, args as schema } from "./schema";

/** The options of a Cinder backend that must agree with the hypervisors, under Cinder's names. */
export interface CinderBackend {
  rbd_user: string;
  rbd_secret_uuid: pulumi.Output<string>;
}

/** Gives each Ceph credential the UUID by which guests know it for life. */
export class CephSecrets extends Part {
  /** For the `ceph` of Libvirt and NovaCompute. */
  readonly clients: CephClients;
  /** What to tell Cinder, for each entry. One that is replaced has its successor's values. */
  readonly cinder: Record<string, CinderBackend>;
  /** The generated UUID of each entry. One that has its own `uuid` does not use it. */
  readonly uuids: Record<string, RandomUuid> = {};

  constructor(name: string, args: CephSecretsArgs, options?: pulumi.ComponentResourceOptions) {
    const plan = planned(args, parseCephSecrets, cephManifests, schema);
    super("CephSecrets", name, plan, options);
    this.clients = clientsOf(plan.settings, (entry) => {
      const uuid = new RandomUuid(`${name}/${entry}`, {}, { parent: this, protect: true });
      this.uuids[entry] = uuid;
      return uuid.result;
    });
    this.cinder = Object.fromEntries(
      Object.entries(this.clients).map(([entry, client]) => {
        const { user, uuid } = clientInUse(this.clients, client);
        return [entry, { rbd_user: user, rbd_secret_uuid: pulumi.output(uuid) }];
      }),
    );
    this.registerOutputs({ objects: this.objects, clients: this.clients, cinder: this.cinder, uuids: this.uuids });
  }
}
