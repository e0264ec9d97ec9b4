// The little that computectl asks of Keystone, Glance, Neutron, Barbican and Cinder.
import type { FakeCloud } from ".";
import { refuse, stage } from "./model";
import { page, type Query, type Routes } from "./routes";

function named(names: string[], query: Query): object[] {
  return names.filter((name) => name === query.name).map((name) => ({ id: `id-of-${name}`, name }));
}

export const keystoneApi: Routes<unknown> = {
  "GET projects/(.+)": (_, id) => ({ project: { id, name: `name-of-${id}` } }),
};

export const glanceApi: Routes<unknown> = {
  "GET images": ({ query }) => ({ images: named(["cirros", "twin", "twin"], query) }),
  // An image's id ends in the traits that it requires.
  "GET images/(.+)": (_, id) => ({
    id,
    ...Object.fromEntries(
      id
        .split("+")
        .slice(1)
        .map((trait) => [`trait:${trait}`, "required"]),
    ),
  }),
};

export function neutronApi(cloud: FakeCloud): Routes<{ port: { admin_state_up: boolean } }> {
  const state = { isEnabled: true, migrationsSeen: 0 };
  return {
    "GET networks": ({ query }) => ({ networks: named(["guests"], query) }),
    "GET ports": ({ query }) => {
      const { port, host } = cloud.servers.get(query.device_id ?? "") ?? {};
      const isStale = cloud.missesPortMoves && cloud.migrations.length > state.migrationsSeen;
      const isDown = host?.breaks === "port" || isStale || !state.isEnabled;
      const binding = {
        "binding:host_id": host?.name,
        "binding:vnic_type": port,
        "binding:vif_details": { bound_drivers: { 0: cloud.networkDriver } },
      };
      return { ports: port ? [{ id: "p", status: isDown ? "DOWN" : "ACTIVE", ...binding }] : [] };
    },
    "PUT ports/p": ({ body }) => {
      if (body.port.admin_state_up && !state.isEnabled) state.migrationsSeen = cloud.migrations.length;
      state.isEnabled = body.port.admin_state_up;
    },
  };
}

export function barbicanApi(cloud: FakeCloud): Routes<unknown> {
  return {
    "GET secrets/([^/]+)": () => ({ content_types: { default: "text/plain" } }),
    "GET secrets/(.+)/payload": (_, id) => cloud.readableSecrets.has(id) || refuse(403, "Forbidden"),
  };
}

export function cinderApi(
  cloud: FakeCloud,
): Routes<{ volume: { name: string; metadata: object; availability_zone?: string } }> {
  return {
    "GET os-availability-zone": () => ({ availabilityZoneInfo: [{ zoneName: "storage" }] }),
    "POST volumes": ({ body: { volume: asked } }) => {
      if (asked.availability_zone) refuse(400, "Availability zone is invalid");
      const [id, volume] = [cloud.newId("volume"), { ...asked, status: "creating" }];
      cloud.volumes.set(id, volume);
      void stage(2).then(() => (volume.status = "available"));
      return { volume: { id } };
    },
    "GET volumes/detail": ({ query }) => {
      const volumes = [...cloud.volumes]
        .map(([id, volume]) => ({ id, ...volume }))
        .filter(({ name }) => name === query.name);
      return page("volumes", volumes, query, cloud.pageSize);
    },
    "GET volumes/(.+)": (_, id) => ({ volume: { id, ...(cloud.volumes.get(id) ?? refuse(404, "no such volume")) } }),
    "DELETE volumes/(.+)": (_, id) => {
      const volume = cloud.volumes.get(id) ?? refuse(404, "no such volume");
      if (volume.status !== "available") refuse(400, "Volume status must be available or error");
      volume.status = "deleting";
      void stage().then(() => cloud.volumes.delete(id));
    },
  };
}
