// OpenStack's APIs as computectl's session sees them. Lists come in pages of two, and what nova would refuse is refused.
import assert from "node:assert/strict";
import { mock } from "node:test";
import { setImmediate as yieldToPromises } from "node:timers/promises";
import type { Site } from "../../../lib/hypervisors/site";
import { cloudOf } from "../../../lib/openstack/cloud";
import type { Session } from "../../../lib/openstack/session";
import { readFleet } from "../../../lib/rollout/fleet";
import type { FakeCluster } from "../fake-cluster";
import { FakeCompute, type FakeHost, type FakeServer, refuse, stage } from "./compute";

type Query = Record<string, string>;

/** The fields of all requests together. */
interface Body {
  status: string;
  traits: string[];
  resource_provider_generation: number;
  disabled_reason: string;
  server: { name: string; metadata: object; host: string; imageRef: string; flavorRef: string; networks: unknown };
  "os-migrateLive": { host: string | null };
  evacuate: { host?: string };
  migrate: { host: string } | null;
  port: { admin_state_up: boolean };
  volumeAttachment: { volumeId: string };
  volume: { name: string; metadata: object; availability_zone?: string };
}

const disabledTrait = "COMPUTE_STATUS_DISABLED";
const idOf = ({ node }: FakeHost): string => `id-of-${node}`;

export class FakeCloud extends FakeCompute {
  /** The requests that change something, such as `POST servers/a/action migrate`. */
  readonly changes: string[] = [];
  /** Runs before each request. What it throws is the answer. */
  intercept: (request: string) => unknown = () => undefined;
  softDeletes = false;
  networkDriver = "ovn";
  /** Neutron then lists a migrated port as DOWN until it is disabled and enabled. */
  missesPortMoves = false;
  private readonly port = { isEnabled: true, migrationsSeen: 0 };
  private readonly knownTraits = new Set([disabledTrait]);
  private serial = 0;

  readonly session: Session = async (service, path, { method = "GET", body, check } = {}) => {
    const { pathname, searchParams } = new URL(path, "http://cloud/");
    const request = `${method} ${pathname.slice(1)}${pathname.endsWith("action") ? ` ${Object.keys(body ?? {}).join()}` : ""}`;
    await check?.();
    await this.intercept(`${service} ${request}`);
    for (const [pattern, handle] of Object.entries(this.routes)) {
      const [found, ...parts] = new RegExp(`^${pattern}$`).exec(`${service} ${request}`) ?? [];
      if (!found) continue;
      const answer = handle({ query: Object.fromEntries(searchParams), body: body as Body }, ...parts);
      if (method !== "GET" && !request.endsWith("Output")) this.changes.push(request);
      return JSON.parse(JSON.stringify(answer ?? null));
    }
    assert.fail(`${service} has no ${request}`);
  };

  readonly cloud = cloudOf(this.session);

  /** It also answers for libvirt in the cluster's pods. */
  constructor(private readonly cluster: FakeCluster) {
    super();
    for (const [node, { pool }] of cluster.machines) {
      const { type, ceph, pool: rbdPool } = (cluster.settings.pools[pool] ?? cluster.settings).nova.disks;
      this.addHost(node, type === "ceph" ? [type, ceph, rbdPool].join() : type);
    }
    const exec = cluster.exec.bind(cluster);
    cluster.exec = async (pod, container, command) => {
      const usual = await exec(pod, container, command);
      if (!command.join().includes("tpmSecret")) return usual;
      const lines = [...this.host(pod.spec.nodeName).domains].map((id) => {
        const { state, domain } = this.servers.get(id) ?? {};
        const plain = { tpmSecret: null, hasDevice: false, hasEncryptedMemory: false, encryptedVolumes: [] };
        const running = state !== "SHUTOFF";
        return { id, name: `instance-${id}`, running, qemu: running ? "10.0.2" : null, ...plain, ...domain };
      });
      return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
    };
  }

  /** Runs a command's work on a clock of its own. Call `useOwnClock` first. */
  async run<T>(work: (site: Site) => Promise<T>): Promise<T> {
    const { deployed } = this.cluster;
    const fleet = await readFleet(this.cluster, deployed.daemons);
    assert.ok(fleet);
    const outcome = work({
      client: this.cluster,
      cloud: this.cloud,
      fleet,
      deployed,
      report: () => undefined,
      signal: new AbortController().signal,
      typed: (...words) => ["computectl", ...words].join(" "),
    });
    const state = { ended: false };
    void Promise.allSettled([outcome]).then(() => (state.ended = true));
    for (await yieldToPromises(); !state.ended; await yieldToPromises()) mock.timers.tick(500);
    return outcome;
  }

  /** Such as `{ web: "ACTIVE on node2" }`. */
  whereabouts(): Record<string, string> {
    const of = (one: FakeServer) => `${this.view(one).status} on ${one.host ? this.host(one.host).node : "no host"}`;
    return Object.fromEntries([...this.servers].map(([id, server]) => [id, of(server)]));
  }

  private readonly routes: Record<string, (request: { query: Query; body: Body }, ...parts: string[]) => unknown> = {
    "compute GET os-services": ({ query }) => ({
      services: this.hosts
        .filter(({ host }) => host === (query.host ?? host))
        .map(({ node, host, up, forcedDown = false, disabled, reason }) => ({
          id: `service-of-${node}`,
          host,
          zone: "nova",
          state: up && !forcedDown ? "up" : "down",
          forced_down: forcedDown,
          status: disabled ? "disabled" : "enabled",
          disabled_reason: reason,
        })),
    }),
    "compute PUT os-services/service-of-(\\w+)": ({ body: { status, disabled_reason } }, node) => {
      if (status === "enabled" ? disabled_reason : disabled_reason.length > 255) refuse(400, "bad reason");
      this.setDisabled(this.host(node), status === "disabled", disabled_reason);
    },
    "compute DELETE os-services/service-of-(\\w+)": (_, node) => {
      const host = this.host(node);
      if ([...this.servers.values()].some((server) => server.host === host.host))
        refuse(409, "it is hosting instances");
      this.hosts.splice(this.hosts.indexOf(host), 1);
    },
    "placement DELETE resource_providers/.+": () => refuse(404, "nova has deleted it"),
    "compute GET os-hypervisors/detail": ({ query }) => page("hypervisors", this.hypervisors(), query),
    "compute GET os-hypervisors/(.+)": (_, id) => ({
      hypervisor: this.hypervisors().find((one) => one.id === id) ?? refuse(404, "no such hypervisor"),
    }),
    "compute GET flavors": ({ query }) => {
      const flavors = ["large", "medium", "tiny"].map((name) => ({ id: `id-of-${name}`, name }));
      return page("flavors", flavors, query);
    },
    "compute GET servers/detail": ({ query }) => {
      const listed = [...this.servers.values()].filter(
        ({ project, host, name, state }) =>
          (query.all_tenants || project === "admin") &&
          host === (query.host ?? host) &&
          new RegExp(query.name ?? "").test(name) &&
          state !== "SOFT_DELETED",
      );
      return page(
        "servers",
        listed.map((server) => this.view(server)),
        query,
      );
    },
    "compute GET servers/([^/]+)": (_, id) => ({ server: this.view(this.server(id)) }),
    "compute POST servers": ({ body: { server: asked } }) => {
      assert.deepEqual([asked.imageRef, asked.flavorRef], ["id-of-cirros", "id-of-tiny"]);
      const hasPort = asked.networks !== "none";
      if (hasPort) assert.deepEqual(asked.networks, [{ uuid: "id-of-guests" }]);
      const fields = { name: asked.name, metadata: asked.metadata, project: "admin", state: "BUILD", hasPort };
      const server = this.add(`server-${++this.serial}`, null, fields);
      void this.build(server, this.host(asked.host).host);
      return { server: { id: server.id } };
    },
    "compute DELETE servers/([^/]+)": (_, id) => void this.delete(this.server(id), this.softDeletes),
    "compute POST servers/(.+)/action forceDelete": (_, id) => void this.delete(this.server(id), false),
    "compute POST servers/(.+)/action os-getConsoleOutput": (_, id) => ({
      output: this.host(this.server(id).host).breaks === "console" ? "" : "login:",
    }),
    "compute POST servers/(.+)/action os-migrateLive": ({ body: { "os-migrateLive": asked } }, id) => {
      assert.deepEqual(Object.keys(asked), ["host", "block_migration"]);
      if (this.server(id).domain?.tpmSecret) refuse(400, "not supported for vTPM-enabled instance");
      void this.liveMigrate(this.idle(id, "ACTIVE", "PAUSED"), asked.host ?? undefined);
    },
    "compute POST servers/(.+)/action migrate": ({ body }, id) =>
      void this.coldMigrate(this.idle(id, "ACTIVE", "SHUTOFF"), body.migrate?.host),
    "compute POST servers/(.+)/action evacuate": ({ body }, id) => {
      const server = this.server(id);
      const { up, forcedDown } = this.host(server.host);
      if (server.domain?.tpmSecret) refuse(400, "not supported for vTPM-enabled instance");
      if (!["ACTIVE", "SHUTOFF", "ERROR"].includes(server.state)) refuse(409, "Instance is in wrong state");
      if (up && !forcedDown) refuse(400, "Compute service is still in use.");
      void this.evacuate(server, body.evacuate.host);
    },
    "compute POST servers/(.+)/action os-stop": (_, id) => {
      const server = Object.assign(this.idle(id, "ACTIVE"), { task: "powering-off" });
      void stage().then(() => Object.assign(server, { state: "SHUTOFF", task: null }));
    },
    "compute POST servers/(.+)/action confirmResize": (_, id) => {
      const server = this.idle(id, "VERIFY_RESIZE");
      const migration = this.migrations.find((one) => one.instance_uuid === id && one.status === "finished");
      void this.confirm(server, migration ?? refuse(400, "Instance has not been resized."));
    },
    "compute POST servers/(.+)/os-volume_attachments": ({ body: { volumeAttachment } }, id) => {
      const [server, volume] = [this.idle(id, "ACTIVE"), this.volumes.get(volumeAttachment.volumeId)];
      if (volume?.status !== "available") refuse(400, "Invalid volume");
      volume.status = "reserved";
      const [event, fails] = [this.record(server, "attach_volume"), this.host(server.host).breaks === "attach_volume"];
      void stage(2).then(async () => {
        volume.status = fails ? "available" : "in-use";
        if (!fails) server.volumes.push(volumeAttachment.volumeId);
        await stage(2);
        Object.assign(event, fails ? { result: "Error", details: "libvirtError" } : { result: "Success" });
      });
    },
    "compute GET servers/(.+)/os-instance-actions": (_, id) => ({
      instanceActions: this.actions.filter(({ server }) => server === id).map((one) => ({ ...one, events: undefined })),
    }),
    "compute GET servers/.+/os-instance-actions/(.+)": (_, request) => ({
      instanceAction: this.actions.find(({ request_id }) => request_id === request),
    }),
    "compute GET os-migrations": ({ query }) => {
      const { host, instance_uuid } = query;
      for (const key of Object.keys(query)) assert.match(key, /^(host|instance_uuid|limit|marker)$/);
      const found = this.migrations.filter((one) =>
        host ? [one.source_compute, one.dest_compute].includes(host) : one.instance_uuid === instance_uuid,
      );
      return page("migrations", found, query);
    },

    "placement GET resource_providers/id-of-(\\w+)/allocations": (_, node) => ({
      allocations: Object.fromEntries(
        this.holdersOn(this.host(node)).map(({ id, memoryMiB }) => [id, { resources: { MEMORY_MB: memoryMiB } }]),
      ),
    }),
    "placement GET resource_providers": ({ query }) => {
      assert.deepEqual(query, { required: disabledTrait });
      return { resource_providers: this.hosts.filter(({ shunned }) => shunned).map((host) => ({ uuid: idOf(host) })) };
    },
    "placement GET resource_providers/id-of-(\\w+)/traits": (_, node) => {
      const { traits, shunned, generation } = this.host(node);
      return { traits: [...traits, ...(shunned ? [disabledTrait] : [])], resource_provider_generation: generation };
    },
    "placement PUT traits/(CUSTOM_\\w+)": (_, trait) => void this.knownTraits.add(trait),
    "placement PUT resource_providers/id-of-(\\w+)/traits": (
      { body: { traits, resource_provider_generation } },
      node,
    ) => {
      const host = this.host(node);
      if (resource_provider_generation !== host.generation)
        refuse(409, "Resource provider's generation already changed");
      if (traits.some((one) => !this.knownTraits.has(one) && !host.traits.includes(one))) refuse(400, "No such trait");
      host.traits = traits.filter((one) => one !== disabledTrait);
      host.shunned = traits.includes(disabledTrait);
      host.generation++;
    },
    "placement GET allocation_candidates": () => {
      const summaries = this.hosts.map((host) => {
        const MEMORY_MB = { capacity: host.memoryMiB, used: host.memoryMiB - this.freeOn(host) };
        return [idOf(host), { resources: { MEMORY_MB } }];
      });
      return { provider_summaries: Object.fromEntries(summaries) };
    },

    "image GET images": ({ query }) => ({ images: named(["cirros", "twin", "twin"], query) }),
    "network GET networks": ({ query }) => ({ networks: named(["guests"], query) }),
    "network GET ports": ({ query }) => {
      const { hasPort, host } = this.server(query.device_id ?? "");
      const isStale = this.missesPortMoves && this.migrations.length > this.port.migrationsSeen;
      const isDown = this.host(host).breaks === "port" || isStale || !this.port.isEnabled;
      const binding = { "binding:host_id": host, "binding:vif_details": { bound_drivers: { 0: this.networkDriver } } };
      return { ports: hasPort ? [{ id: "p", status: isDown ? "DOWN" : "ACTIVE", ...binding }] : [] };
    },
    "network PUT ports/p": ({ body }) => {
      if (body.port.admin_state_up && !this.port.isEnabled) this.port.migrationsSeen = this.migrations.length;
      this.port.isEnabled = body.port.admin_state_up;
    },
    "key-manager GET secrets/([^/]+)": () => ({ content_types: { default: "text/plain" } }),
    "key-manager GET secrets/(.+)/payload": (_, id) => this.readableSecrets.has(id) || refuse(403, "Forbidden"),

    "block-storage GET os-availability-zone": () => ({ availabilityZoneInfo: [{ zoneName: "storage" }] }),
    "block-storage POST volumes": ({ body: { volume: asked } }) => {
      if (asked.availability_zone) refuse(400, "Availability zone is invalid");
      const [id, volume] = [`volume-${++this.serial}`, { ...asked, status: "creating" }];
      this.volumes.set(id, volume);
      void stage(2).then(() => (volume.status = "available"));
      return { volume: { id } };
    },
    "block-storage GET volumes/detail": ({ query }) => {
      const volumes = [...this.volumes].map(([id, volume]) => ({ id, ...volume }));
      return page(
        "volumes",
        volumes.filter(({ name }) => name === query.name),
        query,
      );
    },
    "block-storage GET volumes/(.+)": (_, id) => ({ volume: this.volumes.get(id) ?? refuse(404, "no such volume") }),
    "block-storage DELETE volumes/(.+)": (_, id) => {
      const volume = this.volumes.get(id);
      if (volume?.status !== "available") refuse(400, "Volume status must be available or error");
      volume.status = "deleting";
      void stage().then(() => this.volumes.delete(id));
    },
  };

  private hypervisors() {
    return this.hosts.map((one) => ({
      id: idOf(one),
      hypervisor_hostname: one.host,
      host_ip: `192.0.2.${one.node.slice(4)}`,
      free_ram_mb: this.freeOn(one),
      service: { host: one.host },
    }));
  }

  private server(id: string): FakeServer {
    return this.servers.get(id) ?? refuse(404, `Instance ${id} could not be found.`);
  }

  private idle(id: string, ...states: string[]): FakeServer {
    const server = this.server(id);
    return !server.task && states.includes(this.view(server).status)
      ? server
      : refuse(409, "Instance is in wrong state");
  }

  private async delete(server: FakeServer, softly: boolean): Promise<void> {
    server.task = "deleting";
    await stage();
    const host = server.host ? this.host(server.host) : undefined;
    server.task = null;
    if (host?.breaks === "delete") server.state = "ERROR";
    else if (softly) server.state = "SOFT_DELETED";
    else {
      // The other end of a migration in flight keeps its domain.
      host?.domains.delete(server.id);
      this.servers.delete(server.id);
      for (const id of server.volumes) Object.assign(this.volumes.get(id) ?? {}, { status: "available" });
    }
  }

  private view(server: FakeServer) {
    const { id, name, project, host, state, task, memoryMiB, locked, metadata, fault, volumes } = server;
    const during = task === "migrating" ? "MIGRATING" : task?.startsWith("resize") && "RESIZE";
    return {
      id,
      name,
      tenant_id: project,
      status: during || state.replace(/\/.*/, ""),
      locked: locked ?? false,
      flavor: { original_name: "tiny", vcpus: 1, ram: memoryMiB, disk: 1, ephemeral: server.ephemeralGiB ?? 0 },
      image: server.bootsFromVolume ? "" : { id: "id-of-cirros" },
      config_drive: server.hasConfigDrive ? "True" : "",
      metadata: metadata ?? {},
      fault: fault && { message: fault },
      "OS-EXT-AZ:availability_zone": "nova",
      "OS-EXT-SRV-ATTR:host": host,
      "OS-EXT-STS:task_state": task,
      "OS-EXT-STS:vm_state": state === "SHUTOFF" ? "stopped" : state.replace(/VERIFY.*/, "resized").toLowerCase(),
      "OS-EXT-STS:power_state": state === "SHUTOFF" || server.wasOff ? 4 : 1,
      "os-extended-volumes:volumes_attached": volumes.map((volume) => ({ id: volume })),
    };
  }
}

function named(names: string[], query: Query): object[] {
  return names.filter((name) => name === query.name).map((name) => ({ id: `id-of-${name}`, name }));
}

function page(key: string, items: { id?: string; uuid?: string }[], query: Query): object {
  const ids = items.map(({ id, uuid }) => id ?? uuid);
  const [start, limit] = [ids.indexOf(query.marker) + 1, Number(query.limit ?? 2)];
  const href = `http://inner/?${new URLSearchParams({ ...query, marker: ids[start + limit - 1] ?? "" }).toString()}`;
  const isFull = start + limit <= items.length;
  return { [key]: items.slice(start, start + limit), ...(isFull && { [`${key}_links`]: [{ rel: "next", href }] }) };
}
