// nova's and Placement's answers about the world. A request that is not known here fails the benchmark.
import assert from "node:assert";
import { Refusal } from "../../lib/http/refusal";
import type { Answers } from "../../lib/openstack/nova-answers";
import { disabledTrait } from "../../lib/openstack/placement";
import type { Session } from "../../lib/openstack/session";
import { pass } from "./clock";
import { type Guest, type Host, type Migration, type World, writtenAt } from "./world";

interface Wish {
  host?: string | null;
  force?: boolean;
}

/** The fields of all requests together. */
interface Body {
  disabled_reason?: string;
  "os-migrateLive"?: Wish;
  migrate?: Wish | null;
}

type Route = (id: string, query: URLSearchParams, body: Body, item?: string) => unknown;

const requestSeconds = 0.1;
/** For each record of a list. */
const recordSeconds = 0.002;
const pageSize = 1000;
const threadsForEachGiB = 1;

export const idOf = ({ name }: Host): string => `id-of-${name}`;
export const addressOf = ({ name }: Host): string => `2001:db8::${name.replace(/\D/g, "")}`;
const uuidOf = ({ number }: Migration): string => `migration${number}`;
const timeOf = (time: number): string => new Date(time).toISOString().replace(/\d+Z$/, "000000");
const vcpusOf = ({ gib }: Guest): number => Math.ceil(gib / 4);
const resourcesOf = (guest: Guest): object => ({ MEMORY_MB: guest.gib * 1024, VCPU: vcpusOf(guest) });

function refuse(status: number, message: string): never {
  throw new Refusal(status, message);
}

export class OpenStack {
  /** To nova, by second. */
  readonly novaRequests = new Map<number, number>();
  /** By route. */
  readonly requests = new Map<string, number>();
  /** Those that it has no answer to. The product would take them for a fault that passes. */
  readonly unknown = new Set<string>();
  private readonly routes: Partial<Record<string, Route>>;

  constructor(private readonly world: World) {
    this.routes = {
      ...this.nova(),
      ...this.placement(),
      "GET ports": () => ({ ports: [] }),
      "GET images/ID": (id) => ({ id }),
      "GET projects/ID": (id) => ({ project: { id, name: id } }),
    };
  }

  readonly session: Session = async (service, address, { method = "GET", body = {}, check } = {}) => {
    await check?.();
    const [path = "", query] = address.split("?");
    const [kind = "", id = "", part, item] = path.split("/");
    const route = `${method} ${id === "" || id === "detail" ? path : `${kind}/ID${part ? `/${part}` : ""}`}`;
    const second = Math.floor(Date.now() / 1000);
    if (service === "compute") this.novaRequests.set(second, (this.novaRequests.get(second) ?? 0) + 1);
    this.requests.set(route, (this.requests.get(route) ?? 0) + 1);
    if (!this.routes[route]) this.unknown.add(route);

    const answer = this.routes[route]?.(id, new URLSearchParams(query), body, item);
    await pass(requestSeconds + Math.max(0, recordsIn(answer) - 1) * recordSeconds);
    return answer;
  };

  private nova(): Record<string, Route> {
    const { world } = this;
    const guest = (id: string): Guest => world.guests.get(id) ?? refuse(404, `Instance ${id} could not be found.`);
    const named = (query: URLSearchParams): Host[] => {
      const name = query.get("host");
      return name === null ? world.hosts : [world.find(name) ?? []].flat();
    };
    return {
      "GET os-services": (_, query) => ({ services: named(query).map(serviceOf) }),
      "PUT os-services/ID": (id, _, { disabled_reason = null }) => world.disable(this.byId(id), disabled_reason),
      "GET os-hypervisors/detail": (_, query) => page("hypervisors", world.hosts, query, hypervisorOf),
      "GET os-hypervisors/ID": (id) => ({ hypervisor: hypervisorOf(this.byId(id)) }),
      "GET os-aggregates": () => ({
        aggregates: [...new Set(world.hosts.map(({ zone }) => zone))].map((zone) => ({
          hosts: world.hosts.flatMap((host) => (host.zone === zone ? host.name : [])),
          metadata: { availability_zone: zone },
        })),
      }),
      "GET os-server-groups": (_, query) => ({
        server_groups: [...world.groups.keys()]
          .slice(Number(query.get("offset")))
          .slice(0, pageSize)
          .map((id) => this.groupOf(id)),
      }),
      "GET os-server-groups/ID": (id) => ({ server_group: this.groupOf(id) }),
      "GET servers/detail": (_, query) =>
        page(
          "servers",
          named(query).flatMap(({ guests }) => [...guests]),
          query,
          serverOf,
        ),
      "GET servers/ID": (id) => {
        const found = guest(id);
        const server = serverOf(found);
        server.server_groups = found.group ? [found.group.id] : [];
        server.pinned_availability_zone = found.isPinned ? found.host.zone : null;
        return { server };
      },
      "POST servers/ID/action": (id, _, body) => this.act(guest(id), body),
      "GET servers/ID/migrations": (id) => ({
        migrations: guest(id)
          .migrations.filter(({ status }) => status === "queued" || status === "running")
          .map(progressOf),
      }),
      "GET servers/ID/os-instance-actions": (id, _query, _body, request) => {
        const actions = guest(id).migrations.toReversed().map(actionOf);
        return request
          ? { instanceAction: actions.find(({ request_id }) => request_id === request) }
          : { instanceActions: actions };
      },
      "GET os-migrations": (_, query) => {
        const [id, host] = [query.get("instance_uuid"), query.get("host")];
        const since = query.get("changes-since");
        const all = since
          ? world.changedSince(Date.parse(since))
          : id
            ? guest(id).migrations
            : world.host(host ?? "").migrations;
        const newestFirst = all.toSorted((a, b) => b.number - a.number);
        return page("migrations", newestFirst, query, migrationOf);
      },
    };
  }

  private placement(): Record<string, Route> {
    const { world } = this;
    return {
      "GET allocation_candidates": (_, query) => {
        const only = query.get("in_tree");
        const roomy = (only ? [this.byId(only)] : world.hosts).filter(({ freeGiB }) => freeGiB > 0);
        return { provider_summaries: Object.fromEntries(roomy.map((host) => [idOf(host), summaryOf(host)])) };
      },
      "GET resource_providers/ID/allocations": (id) => ({
        allocations: Object.fromEntries(
          [...this.byId(id).claims].map(([by, guest]) => [
            "number" in by ? uuidOf(by) : by.id,
            { resources: resourcesOf(guest) },
          ]),
        ),
      }),
      "GET resource_providers/ID/inventories": (id) => ({
        inventories: Object.fromEntries(
          Object.entries(summaryOf(this.byId(id)).resources).map(([kind, { capacity }]) => [
            kind,
            { total: capacity, reserved: 0, allocation_ratio: 1 },
          ]),
        ),
      }),
      "GET resource_providers/ID/traits": (id) => ({
        traits: traitsOf(this.byId(id)),
        resource_provider_generation: 1,
      }),
      "GET allocations/ID": (id) => {
        const guest = world.guests.get(id) ?? assert.fail();
        const holders = [guest.host, guest.migrations.at(-1)?.to].filter((host) => host?.claims.has(guest));
        return { allocations: Object.fromEntries(holders.map((host) => [host ? idOf(host) : "", {}])) };
      },
    };
  }

  private act(guest: Guest, body: Body): void {
    const { world } = this;
    if (guest.task || guest.isResized !== "confirmResize" in body) refuse(409, "Instance is in wrong state");
    if (guest.isResized) {
      if (guest.migrations.at(-1)?.status !== "finished") refuse(400, "Instance has not been resized.");
      return void world.confirm(guest);
    }
    assert.equal("migrate" in body, guest.isStopped, "a guest that runs moves live, and any other cold");
    const { host, force } = body["os-migrateLive"] ?? body.migrate ?? {};
    void world.migrate(guest, host ? world.host(host) : undefined, force);
  }

  private byId(id: string): Host {
    return this.world.host(id.replace("id-of-", ""));
  }

  private groupOf(id: string): Answers["server_group"] {
    const { policy, members } = this.world.groups.get(id) ?? refuse(404, `Instance group ${id} could not be found.`);
    return { id, name: id, policy, rules: {}, members: members.map((member) => member.id) };
  }
}

function recordsIn(answer: unknown): number {
  const [[key, first] = []] = Object.entries(answer ?? {}) as [string, object][];
  return Array.isArray(first) || key === "provider_summaries" ? Object.keys(first ?? {}).length : 1;
}

function page<T>(key: string, items: T[], query: URLSearchParams, viewOf: (item: T) => object): object {
  const start = Number(query.get("marker"));
  const end = start + Math.min(Number(query.get("limit") ?? pageSize), pageSize);
  const found = { [key]: items.slice(start, end).map(viewOf) };
  if (end > items.length) return found;
  query.set("marker", String(end));
  return { ...found, [`${key}_links`]: [{ rel: "next", href: `http://nova.invalid/?${query.toString()}` }] };
}

const traitsOf = ({ isHeld }: Host): string[] => (isHeld ? [disabledTrait] : []);

function summaryOf(host: Host): { resources: Record<string, { capacity: number; used: number }>; traits: string[] } {
  const { gib } = host.spec;
  let vcpus = 0;
  for (const guest of host.claims.values()) vcpus += vcpusOf(guest);
  const resources = {
    MEMORY_MB: { capacity: gib * 1024, used: (gib - host.freeGiB) * 1024 },
    VCPU: { capacity: gib * threadsForEachGiB, used: vcpus },
  };
  return { resources, traits: traitsOf(host) };
}

function serviceOf(host: Host): Answers["service"] {
  const { name, zone, isUp, reason, phase, phaseSince } = host;
  return {
    id: idOf(host),
    host: name,
    zone,
    state: isUp ? "up" : "down",
    status: reason === null ? "enabled" : "disabled",
    forced_down: false,
    disabled_reason: reason,
    updated_at: timeOf(phase === "healthy" ? Math.max(phaseSince, Date.now() - (Date.now() % 10_000)) : host.heardAt),
  };
}

function hypervisorOf(host: Host): Answers["hypervisor"] {
  return { id: idOf(host), hypervisor_hostname: host.name, host_ip: addressOf(host), service: { host: host.name } };
}

function serverOf(guest: Guest): Answers["server"] {
  const { id, gib, host, task, isStopped, isResized } = guest;
  const [atRest, state] = isResized
    ? ["VERIFY_RESIZE", "resized"]
    : isStopped
      ? ["SHUTOFF", "stopped"]
      : ["ACTIVE", "active"];
  return {
    id,
    name: id,
    tenant_id: "tenant",
    status: task ? (isStopped ? "RESIZE" : "MIGRATING") : atRest,
    locked: false,
    flavor: { original_name: `${gib}g`, vcpus: vcpusOf(guest), ram: gib * 1024, disk: 40, ephemeral: 0, swap: 0 },
    image: { id: "linux" },
    config_drive: "",
    metadata: {},
    "OS-EXT-AZ:availability_zone": host.zone,
    "OS-EXT-SRV-ATTR:host": host.name,
    "OS-EXT-STS:task_state": task,
    "OS-EXT-STS:vm_state": state,
    "OS-EXT-STS:power_state": isStopped ? 4 : 1,
    "os-extended-volumes:volumes_attached": [],
  };
}

function migrationOf(migration: Migration): Answers["migration"] {
  const { guest, status, from, to, createdAt } = migration;
  return {
    uuid: uuidOf(migration),
    instance_uuid: guest.id,
    migration_type: guest.isStopped ? "migration" : "live-migration",
    status,
    source_compute: from.name,
    dest_compute: to?.name ?? null,
    created_at: timeOf(createdAt),
    updated_at: timeOf(writtenAt(migration)),
  };
}

function progressOf({ number, guest, status, updatedAt }: Migration): object {
  const total = guest.gib * 2 ** 30;
  const sent = status === "running" ? Math.floor((total * (Date.now() - updatedAt)) / 1000 / guest.seconds) : 0;
  return {
    id: number,
    memory_total_bytes: total,
    memory_processed_bytes: sent,
    memory_remaining_bytes: total - sent,
    disk_processed_bytes: null,
  };
}

function actionOf({ number, guest, status }: Migration): Answers["instanceAction"] {
  const event = status === "error" ? { result: "Error", details: "No valid host was found." } : { result: "Success" };
  return { action: guest.isStopped ? "migrate" : "live-migration", request_id: `req-${number}`, events: [event] };
}
