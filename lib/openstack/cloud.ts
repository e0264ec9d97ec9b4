// All of a cloud's services that computectl uses. Those of which it asks little have no file of their own.
import type { Patience } from "../http/retries";
import { Cinder } from "./cinder";
import { Nova } from "./nova";
import { Placement } from "./placement";
import { list, type Session, withQuery } from "./session";

export interface Named {
  id: string;
  name: string;
}

export interface Port {
  id: string;
  status: string;
  "binding:host_id": string;
  "binding:vnic_type"?: string;
  "binding:vif_details"?: { bound_drivers?: Record<string, string> };
}

export interface Cloud {
  /** The same cloud, with other defaults for its requests. */
  within(patience: Patience): Cloud;
  nova: Nova;
  placement: Placement;
  cinder: Cinder;
  glance: {
    images(nameOrId: string): Promise<Named[]>;
    /** With its properties. */
    image(id: string): Promise<Record<string, unknown>>;
  };
  neutron: {
    networks(nameOrId: string): Promise<Named[]>;
    portsOf(server: string): Promise<Port[]>;
    setAdminState(port: string, isUp: boolean): Promise<void>;
  };
  keystone: {
    projectName(id: string): Promise<string>;
  };
  barbican: {
    /** Fetches a secret as nova would for the caller, and forgets it. */
    tryToRead(secret: string): Promise<void>;
  };
}

export function cloudOf(plain: Session, usual: Patience = {}): Cloud {
  const session: Session = (service, path, request) => plain(service, path, { ...usual, ...request });
  const filter = (word: string): Record<string, string> =>
    /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(word) ? { id: word.toLowerCase() } : { name: word };
  return {
    within: (patience) => cloudOf(plain, { ...usual, ...patience }),
    nova: new Nova(session),
    placement: new Placement(session),
    cinder: new Cinder(session),
    glance: {
      images: (word) => list(session, "image", "images", withQuery("images", filter(word))),
      image: async (id) => (await session("image", `images/${id}`)) as Record<string, unknown>,
    },
    neutron: {
      networks: (word) => list(session, "network", "networks", withQuery("networks", filter(word))),
      portsOf: (server) => list(session, "network", "ports", withQuery("ports", { device_id: server })),
      async setAdminState(port, isUp) {
        await session("network", `ports/${port}`, { method: "PUT", body: { port: { admin_state_up: isUp } } });
      },
    },
    keystone: {
      projectName: async (id) =>
        ((await session("identity", `projects/${encodeURIComponent(id)}`)) as { project: Named }).project.name,
    },
    barbican: {
      async tryToRead(secret) {
        const path = `secrets/${encodeURIComponent(secret)}`;
        const { content_types } = (await session("key-manager", path)) as { content_types?: { default: string } };
        await session("key-manager", `${path}/payload`, { accept: content_types?.default });
      },
    },
  };
}
