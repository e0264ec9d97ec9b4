import { unlessGone } from "../http/refusal";
import { list, type Session, withQuery } from "./session";

export interface Volume {
  id: string;
  status: string;
  metadata: Record<string, string>;
  /** Its secret in Barbican, if it has one. */
  encryption_key_id?: string;
  multiattach?: boolean;
  /** The properties of the image that it was made from. */
  volume_image_metadata?: Record<string, string>;
}

export interface NewVolume {
  name: string;
  metadata: Record<string, string>;
  type?: string;
  /** The server's zone, which counts if Cinder has one of that name. */
  zone: string;
}

export class Cinder {
  constructor(private readonly session: Session) {}

  types(): Promise<{ id: string; name: string }[]> {
    return list(this.session, "block-storage", "volume_types", "types?is_public=None");
  }

  /** Makes an empty volume of 1 GiB. */
  async create({ name, metadata, type, zone }: NewVolume): Promise<string> {
    const { availabilityZoneInfo } = (await this.session("block-storage", "os-availability-zone")) as {
      availabilityZoneInfo: { zoneName: string }[];
    };
    const availability_zone = availabilityZoneInfo.find(({ zoneName }) => zoneName === zone)?.zoneName;
    const body = { volume: { size: 1, name, metadata, volume_type: type, availability_zone } };
    return ((await this.session("block-storage", "volumes", { method: "POST", body })) as { volume: Volume }).volume.id;
  }

  volume(id: string): Promise<Volume | undefined> {
    const found = this.session("block-storage", `volumes/${id}`) as Promise<{ volume: Volume }>;
    return found.then(({ volume }) => volume, unlessGone);
  }

  /** Of the caller's project. */
  ownVolumes(name: string): Promise<Volume[]> {
    return list(this.session, "block-storage", "volumes", withQuery("volumes/detail", { name }));
  }

  async delete(id: string): Promise<void> {
    await this.session("block-storage", `volumes/${id}`, { method: "DELETE" }).catch(unlessGone);
  }
}
