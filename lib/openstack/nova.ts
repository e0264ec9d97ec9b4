import type { Credentials } from "./credentials";
import { unlessGone } from "./http";
import { list, sessionOf } from "./session";

export interface Service {
  id: string;
  host: string;
  disabled: boolean;
  reason: string | null;
}

export interface Server {
  id: string;
  host: string;
  status: string;
  task: string | null;
}

/** All that a drain asks of nova. It takes an administrator. */
export interface Nova {
  services(): Promise<Service[]>;
  serviceOf(hypervisor: string): Promise<Service | undefined>;
  disable(service: Service, reason: string): Promise<unknown>;
  enable(service: Service): Promise<unknown>;
  serversOn(host: string): Promise<Server[]>;
  server(id: string): Promise<Server | undefined>;
  liveMigrate(id: string): Promise<unknown>;
  /** True until the old host has cleaned up, which is after the server has arrived. */
  isMigrating(id: string): Promise<boolean>;
  whyNotMigrated(id: string): Promise<string>;
}

interface Answers {
  services: { id: string; host: string; status: string; disabled_reason: string | null }[];
  hypervisor: { service: { id: string } };
  server: { id: string; status: string; "OS-EXT-SRV-ATTR:host": string; "OS-EXT-STS:task_state": string | null };
  migrations: object[];
  instanceActions: { action: string; request_id: string }[];
  instanceAction: { events: { event: string; result: string | null; details: string | null }[] };
}

export function novaOf(credentials: Credentials): Nova {
  const session = sessionOf(credentials);
  const call = (method: "GET" | "PUT" | "POST", path: string, body?: object): Promise<unknown> =>
    session("compute", path, { method, body });
  const get = async <Key extends keyof Answers>(key: Key, path: string): Promise<Answers[Key]> =>
    ((await call("GET", path)) as Answers)[key];

  const services = async (): Promise<Service[]> =>
    (await get("services", "os-services?binary=nova-compute")).map(({ id, host, status, disabled_reason }) => ({
      id,
      host,
      disabled: status === "disabled",
      reason: disabled_reason,
    }));

  return {
    services,
    async serviceOf(id) {
      const hypervisor = await get("hypervisor", `os-hypervisors/${encodeURIComponent(id)}`).catch(unlessGone);
      return (await services()).find((service) => service.id === hypervisor?.service.id);
    },
    disable: ({ id }, reason) => call("PUT", `os-services/${id}`, { status: "disabled", disabled_reason: reason }),
    enable: ({ id }) => call("PUT", `os-services/${id}`, { status: "enabled" }),
    serversOn: async (host) =>
      (
        await list<Answers["server"]>(
          session,
          "compute",
          "servers",
          `servers/detail?all_tenants=true&host=${encodeURIComponent(host)}`,
        )
      ).map(toServer),
    server: (id) => get("server", `servers/${id}`).then(toServer, unlessGone),
    liveMigrate: (id) =>
      call("POST", `servers/${id}/action`, { "os-migrateLive": { host: null, block_migration: "auto" } }),
    isMigrating: async (id) => (await get("migrations", `servers/${id}/migrations`)).length > 0,
    async whyNotMigrated(id) {
      const path = `servers/${id}/os-instance-actions`;
      const request = (await get("instanceActions", path)).find(
        ({ action }) => action === "live-migration",
      )?.request_id;
      const events = request ? (await get("instanceAction", `${path}/${request}`)).events : [];
      const failure = events.find(({ result }) => result === "Error");
      return `${failure?.details ?? "nova rolled it back"} (look for ${request ?? id} in nova's logs)`;
    },
  };
}

function toServer(server: Answers["server"]): Server {
  const { id, status } = server;
  return { id, status, host: server["OS-EXT-SRV-ATTR:host"], task: server["OS-EXT-STS:task_state"] };
}
