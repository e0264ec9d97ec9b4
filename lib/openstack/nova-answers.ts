// nova's records under plain names.

export interface Service {
  id: string;
  host: string;
  zone: string;
  up: boolean;
  /** Then it is not `up`, whatever its heartbeats. */
  forcedDown: boolean;
  disabled: boolean;
  reason: string | null;
  /** Of its last heartbeat or change, in milliseconds. */
  updatedAt: number;
}

export interface Hypervisor {
  /** The node's compute_id, and the id of its provider in Placement. */
  id: string;
  name: string;
  host: string;
  address?: string;
}

export interface Aggregate {
  hosts: string[];
  /** It has properties besides its zone, by which the scheduler may keep servers out. */
  hasRules: boolean;
}

export interface ServerGroup {
  id: string;
  name: string;
  policy: "affinity" | "anti-affinity" | "soft-affinity" | "soft-anti-affinity";
  members: string[];
  /** For anti-affinity. */
  mostOnHost: number;
}

export interface Server {
  id: string;
  name: string;
  project: string;
  host: string | null;
  zone: string;
  status: string;
  /** Such as `active`. Unlike `status`, it does not change with the task. */
  state: string;
  /** As its host last saw it. */
  isOff: boolean;
  task: string | null;
  locked: boolean;
  flavor: { name: string; vcpus: number; memoryMiB: number; diskGiB: number };
  volumes: string[];
  extraSpecs: Record<string, string>;
  /** Unless it boots from a volume. */
  image?: string;
  /** Those that nova keeps, and Cinder does not. */
  ownDisks: ("root" | "ephemeral" | "config")[];
  hasSwap: boolean;
  /** A list leaves them out. */
  groups?: string[];
  /** By its flavor. An image can ask for one too. */
  hasTpm: boolean;
  metadata: Record<string, string>;
  fault?: string;
}

export interface Migration {
  id: string;
  server: string;
  /** A "migration" is a cold one that keeps the flavor. */
  type: "live-migration" | "migration" | "resize" | "evacuation";
  status: string;
  source: string | null;
  /** Only once a host has accepted the server. */
  destination: string | null;
  /** Both in milliseconds. */
  createdAt: number;
  updatedAt: number;
}

/** A live migration that is under way. */
export interface LiveMigration {
  number: number;
  bytesSent: number;
  /** Of memory and disks, from 0 to 1, once nova has counted. It falls when the guest writes faster than it is sent. */
  share?: number;
}

type Counter = `${"memory" | "disk"}_${"total" | "processed" | "remaining"}_bytes`;

export interface Answers {
  counters: { id: number } & Record<Counter, number | null>;
  service: {
    id: string;
    host: string;
    zone: string;
    state: string;
    status: string;
    forced_down: boolean;
    disabled_reason: string | null;
    updated_at: string | null;
  };
  aggregate: { hosts: string[]; metadata: Record<string, string> };
  server_group: Omit<ServerGroup, "mostOnHost"> & { rules: { max_server_per_host?: number | string } };
  hypervisor: {
    id: string;
    hypervisor_hostname: string;
    host_ip: string;
    service: { host: string };
  };
  server: {
    id: string;
    name: string;
    tenant_id: string;
    status: string;
    locked: boolean;
    flavor: {
      original_name: string;
      vcpus: number;
      ram: number;
      disk: number;
      ephemeral: number;
      swap: number;
      extra_specs?: Record<string, string>;
    };
    /** Empty for a server that boots from a volume. */
    image: { id: string } | "";
    server_groups?: string[];
    /** Null if its owner asked for no zone. */
    pinned_availability_zone?: string | null;
    /** "True" or empty. Also set where the host or the image forced one. */
    config_drive: string;
    metadata: Record<string, string>;
    fault?: { message: string };
    "OS-EXT-AZ:availability_zone": string;
    "OS-EXT-SRV-ATTR:host"?: string | null;
    "OS-EXT-STS:task_state": string | null;
    "OS-EXT-STS:vm_state": string;
    "OS-EXT-STS:power_state": number;
    "os-extended-volumes:volumes_attached": { id: string }[];
  };
  migration: {
    uuid: string;
    instance_uuid: string;
    migration_type: Migration["type"];
    status: string;
    source_compute: string | null;
    dest_compute: string | null;
    created_at: string;
    updated_at: string | null;
  };
  instanceAction: {
    action: string;
    request_id: string;
    events: { result: string | null; details?: string | null }[];
  };
}

const powerStateShutdown = 4;

export function toService(service: Answers["service"]): Service {
  const { id, host, zone, state, status, forced_down: forcedDown, disabled_reason: reason, updated_at } = service;
  return {
    id,
    host,
    zone,
    up: state === "up",
    forcedDown,
    disabled: status === "disabled",
    reason,
    updatedAt: timeOf(updated_at),
  };
}

/** nova writes UTC, without saying so. */
const timeOf = (text: string | null): number => Date.parse(`${text ?? ""}Z`);

export function toAggregate({ hosts, metadata }: Answers["aggregate"]): Aggregate {
  return { hosts, hasRules: Object.keys(metadata).some((key) => key !== "availability_zone") };
}

export function toServerGroup({ id, name, policy, members, rules }: Answers["server_group"]): ServerGroup {
  return { id, name, policy, members, mostOnHost: Number(rules.max_server_per_host ?? 1) };
}

export function toHypervisor(hypervisor: Answers["hypervisor"]): Hypervisor {
  const { id, hypervisor_hostname, host_ip, service } = hypervisor;
  return { id, name: hypervisor_hostname, host: service.host, address: host_ip };
}

export function toServer(server: Answers["server"]): Server {
  const { id, name, status, locked, flavor, metadata } = server;
  const host = server["OS-EXT-SRV-ATTR:host"];
  if (host === undefined) {
    // Else every host would look empty.
    throw new Error(`nova does not say where server ${id} is; its cell is down, or you are no administrator`);
  }
  return {
    id,
    name,
    project: server.tenant_id,
    host,
    zone: server["OS-EXT-AZ:availability_zone"],
    status,
    state: server["OS-EXT-STS:vm_state"],
    isOff: server["OS-EXT-STS:power_state"] === powerStateShutdown,
    task: server["OS-EXT-STS:task_state"],
    locked,
    flavor: { name: flavor.original_name, vcpus: flavor.vcpus, memoryMiB: flavor.ram, diskGiB: flavor.disk },
    volumes: server["os-extended-volumes:volumes_attached"].map((volume) => volume.id),
    extraSpecs: flavor.extra_specs ?? {},
    image: server.image ? server.image.id : undefined,
    ownDisks: [
      ...(server.image ? (["root"] as const) : []),
      ...(flavor.ephemeral > 0 ? (["ephemeral"] as const) : []),
      ...(server.config_drive ? (["config"] as const) : []),
    ],
    hasSwap: flavor.swap > 0,
    groups: server.server_groups,
    hasTpm: flavor.extra_specs?.["hw:tpm_version"] !== undefined,
    metadata,
    fault: server.fault?.message,
  };
}

export function toMigration(migration: Answers["migration"]): Migration {
  return {
    id: migration.uuid,
    server: migration.instance_uuid,
    type: migration.migration_type,
    status: migration.status,
    source: migration.source_compute,
    destination: migration.dest_compute,
    createdAt: timeOf(migration.created_at),
    updatedAt: timeOf(migration.updated_at ?? migration.created_at),
  };
}

export function toLiveMigration(counters: Answers["counters"]): LiveMigration {
  const bytes = (kind: "total" | "processed" | "remaining"): number =>
    (counters[`memory_${kind}_bytes`] ?? 0) + (counters[`disk_${kind}_bytes`] ?? 0);
  // What was processed counts a page as often as it was sent, and one of zeros hardly at all.
  const share = bytes("total") > 0 ? Math.max(0, 1 - bytes("remaining") / bytes("total")) : undefined;
  return { number: counters.id, bytesSent: bytes("processed"), share };
}
