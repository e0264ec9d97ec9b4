import assert from "node:assert/strict";
import { waitFor } from "../../support/wait";
import { cinder } from "../cloud/openstack-api";

interface Details {
  id: string;
  status: string;
  size: number;
}

/** A volume of Cinder's. Its backend must be running: see `connectCloud`. */
export class Volume {
  private constructor(readonly id: string) {}

  /** One of 1 GiB, empty or with an image on it. */
  static async create(fields: { volume_type?: string; imageRef?: string } = {}): Promise<Volume> {
    const { volume } = await cinder.post<{ volume: Details }>("/volumes", { volume: { size: 1, ...fields } });
    const created = new Volume(volume.id);
    await created.settle("available");
    return created;
  }

  /** Call it when the servers are gone. */
  static async deleteAll(): Promise<void> {
    const all = async (): Promise<Details[]> => (await cinder.get<{ volumes: Details[] }>("/volumes/detail")).volumes;
    for (const { id } of await all()) await cinder.send("DELETE", `/volumes/${id}?force=true`);
    await waitFor("Cinder to delete every volume", async () => (await all()).length === 0, 180);
  }

  async extend(gibibytes: number): Promise<void> {
    await cinder.post(`/volumes/${this.id}/action`, { "os-extend": { new_size: gibibytes } });
  }

  /** Waits until Cinder has no task for the volume, and checks where that left it. */
  async settle(expected: string): Promise<void> {
    const idle = async (): Promise<string | false> => {
      const { status } = (await cinder.get<{ volume: Details }>(`/volumes/${this.id}`)).volume;
      return /^(available|in-use|error)/.test(status) && status;
    };
    assert.equal(await waitFor(`volume ${this.id} to become ${expected}`, idle, 600), expected);
  }
}
