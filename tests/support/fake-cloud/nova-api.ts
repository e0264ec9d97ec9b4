// nova's API. What nova would refuse is refused, and a cell that is down has each of the effects that it has there.
import assert from "node:assert/strict";
import type { FakeCloud } from ".";
import type { Route } from "./compute";
import {
  type FakeHost,
  type FakeMigration,
  type FakeServer,
  idOf,
  isInProgress,
  isUp,
  refuse,
  stage,
  uuidOf,
} from "./model";
import { page, type Routes } from "./routes";

interface Wish {
  host?: string | null;
  force?: boolean;
}

/** The fields of all requests together. */
interface Body {
  status: string;
  host: string;
  binary: string;
  disabled_reason?: string;
  forced_down?: boolean;
  server: { name: string; metadata: object; host: string; imageRef: string; flavorRef: string; networks: unknown };
  "os-migrateLive": Wish;
  evacuate: Wish;
  migrate: Wish | null;
  volumeAttachment: { volumeId: string };
}

const heartbeat = 10_000;
const timeOf = (time: number): string => new Date(time).toISOString().replace("Z", "000");
const unexpected = (): never => refuse(500, "Unexpected API Error. <class 'oslo_db.exception.DBConnectionError'>");

export function statusOf({ state, task }: FakeServer): string {
  if (task === "migrating") return "MIGRATING";
  if (task?.startsWith("resize")) return "RESIZE";
  return task?.startsWith("rebuild") && state !== "ERROR" ? "REBUILD" : state;
}

export function novaApi(cloud: FakeCloud): Routes<Body> {
  const isDown = (host: FakeHost | null): boolean => host !== null && cloud.downCells.has(host.cell);
  const isListed = (host: FakeHost | null): boolean => !isDown(host) && !cloud.slowCells.has(host?.cell ?? "");
  /** nova asks one cell after another and catches no database's error. Those that are down come first. */
  const walkCells = (): unknown => cloud.downCells.size > 0 && unexpected();
  const named = (name: string, status = 400): FakeHost => {
    const host =
      cloud.hosts.find((one) => one.name === name) ?? refuse(status, `Compute host ${name} could not be found.`);
    return isDown(host) ? unexpected() : host;
  };
  const withService = (node: string): FakeHost => {
    walkCells();
    return cloud.hosts.find((one) => one.node === node) ?? refuse(404, "Service not found.");
  };
  const recorded = (id: string): FakeServer =>
    cloud.servers.get(id) ?? refuse(404, `Instance ${id} could not be found.`);
  const known = (id: string): FakeServer => (isDown(recorded(id).host) ? unexpected() : recorded(id));
  const idle = (id: string, ...states: string[]): FakeServer => {
    const server = known(id);
    return !server.task && states.includes(server.state) ? server : refuse(409, "Instance is in wrong state");
  };
  const routeOf = (server: FakeServer, { host, force }: Wish, microversion: number): Route => {
    if (force !== undefined && microversion > 67)
      refuse(400, "Additional properties are not allowed ('force' was unexpected)");
    if (force && !host) refuse(400, "Can't force to a non-provided destination");
    const to = host ? named(host) : undefined;
    if (to && to.cell !== server.host?.cell) refuse(400, `Compute host ${to.name} could not be found.`);
    return { to, isForced: force };
  };
  const disable = (host: FakeHost, reason?: string): void => {
    if (reason !== undefined && (reason.length < 1 || reason.length > 255))
      refuse(400, "Invalid input for disabled_reason");
    cloud.setDisabled(host, true, reason);
  };
  const groupOf = (id: string, members = cloud.membersOf(id)) => {
    const { policy, mostOnHost } = cloud.groups.get(id) ?? refuse(404, `Instance group ${id} could not be found.`);
    if (members.some(({ host }) => isDown(host))) unexpected();
    const rules = mostOnHost ? { max_server_per_host: mostOnHost } : {};
    return { id, name: id, policy, rules, members: members.map((member) => member.id) };
  };

  return {
    "GET os-services": ({ query, microversion }) => ({
      services: cloud.hosts
        .filter((host) => host.name === (query.host ?? host.name) && (microversion >= 69 || !isDown(host)))
        .map((host) =>
          isDown(host) ? { binary: "nova-compute", host: host.name, status: "UNKNOWN" } : serviceOf(host),
        ),
    }),
    "PUT os-services/service-of-(\\w+)": ({ body: { status, disabled_reason, forced_down }, microversion }, node) => {
      if (microversion < 53 || (status === "enabled" && disabled_reason)) refuse(400, "Invalid input");
      const isLeftOver = ({ type, status, from }: FakeMigration): boolean =>
        type === "evacuation" && status === "done" && from.node === node;
      if (forced_down === false && cloud.migrations.some(isLeftOver)) refuse(400, "Unable to force up host");
      if (forced_down !== undefined)
        Object.assign(withService(node), { forcedDown: forced_down, writtenAt: Date.now() });
      else if (status === "enabled") cloud.setDisabled(withService(node), false);
      else disable(withService(node), disabled_reason);
    },
    "PUT os-services/(enable|disable-log-reason)": (
      { body: { host, binary, disabled_reason }, microversion },
      action,
    ) => {
      if (microversion >= 53 || binary !== "nova-compute") refuse(400, "Invalid input");
      if (action === "enable") cloud.setDisabled(named(host, 404), false);
      else disable(named(host, 404), disabled_reason ?? refuse(400, "Missing disabled reason field"));
    },
    "DELETE os-services/service-of-(\\w+)": (_, node) => {
      const host = withService(node);
      if ([...cloud.servers.values()].some((server) => server.host === host)) refuse(409, "it is hosting instances");
      const isHere = (one: FakeMigration): boolean => one.status !== "accepted" && [one.from, one.to].includes(host);
      if (cloud.migrations.filter(isInProgress).some(isHere)) refuse(409, "it has in-progress migrations");
      cloud.hosts.splice(cloud.hosts.indexOf(host), 1);
    },
    "GET os-hypervisors/detail": ({ query }) => {
      walkCells();
      return page("hypervisors", cloud.hosts.map(hypervisorOf), query, cloud.pageSize);
    },
    "GET os-hypervisors/(.+)": (_, id) => {
      walkCells();
      return {
        hypervisor: hypervisorOf(cloud.hosts.find((one) => idOf(one) === id) ?? refuse(404, "no such hypervisor")),
      };
    },
    "GET os-aggregates": () => ({
      aggregates: cloud.aggregates.map(({ nodes, project }) => ({
        hosts: nodes.map((node) => cloud.host(node).name),
        metadata: project ? { filter_tenant_id: project } : {},
      })),
    }),
    "GET os-server-groups": ({ query }) => {
      const ids = query.all_projects ? [...cloud.groups.keys()].slice(Number(query.offset ?? 0)) : [];
      return { server_groups: ids.slice(0, cloud.pageSize).map((id) => groupOf(id)) };
    },
    "GET os-server-groups/(.+)": (_, id) => ({ server_group: groupOf(id) }),
    "GET flavors": ({ query }) => {
      const flavors = ["large", "medium", "tiny"].map((name) => ({ id: `id-of-${name}`, name }));
      return page("flavors", flavors, query, cloud.pageSize);
    },

    "GET servers/detail": ({ query }) => {
      const pattern = new RegExp(query.name ?? "");
      // By the object, which is quick enough for the benchmark's 40,000 servers.
      const wanted = cloud.hosts.find(({ name }) => name === query.host);
      const onHost = [...cloud.servers.values()].filter((one) => query.host === undefined || one.host === wanted);
      const listed = onHost.filter(
        ({ project, host, name, state }) =>
          (query.all_tenants !== undefined || project === "admin") &&
          pattern.test(name) &&
          state !== "SOFT_DELETED" &&
          isListed(host),
      );
      return page("servers", listed.map(viewOf), query, cloud.pageSize);
    },
    "GET servers/([^/]+)": ({ microversion }, id) => {
      const server = recorded(id);
      const own = { server_groups: server.group ? [server.group] : [] };
      if (isDown(server.host))
        return { server: { id, status: "UNKNOWN", tenant_id: server.project, flavor: {}, ...own } };
      return {
        server: {
          ...viewOf(server),
          ...own,
          ...(microversion >= 96 && { pinned_availability_zone: server.zone ?? null }),
        },
      };
    },
    "POST servers": ({ body: { server: asked } }) => {
      assert.deepEqual([asked.imageRef, asked.flavorRef], ["id-of-cirros", "id-of-tiny"]);
      const port = asked.networks === "none" ? undefined : "normal";
      if (port) assert.deepEqual(asked.networks, [{ uuid: "id-of-guests" }]);
      const [host, fields] = [
        named(asked.host),
        { name: asked.name, metadata: asked.metadata, project: "admin", state: "BUILD", port },
      ];
      const server = cloud.add(cloud.newId("server"), null, fields);
      void cloud.build(server, host);
      return { server: { id: server.id } };
    },
    "DELETE servers/([^/]+)": (_, id) => void cloud.delete(known(id), cloud.softDeletes),
    "POST servers/(.+)/action forceDelete": (_, id) => void cloud.delete(known(id)),
    "POST servers/(.+)/action os-getConsoleOutput": (_, id) => ({
      output: known(id).host?.breaks === "console" ? "" : "login:",
    }),
    "POST servers/(.+)/action os-migrateLive": ({ body: { "os-migrateLive": asked }, microversion }, id) => {
      if (!("host" in asked && "block_migration" in asked)) refuse(400, "Invalid input for os-migrateLive");
      if (known(id).domain?.tpmSecret) refuse(400, "not supported for vTPM-enabled instance");
      if (known(id).domain?.hasEncryptedMemory) refuse(400, "not supported for SEV-enabled instance");
      void cloud.liveMigrate(idle(id, "ACTIVE", "PAUSED"), routeOf(known(id), asked, microversion));
    },
    "POST servers/(.+)/action migrate": ({ body, microversion }, id) => {
      const server = idle(id, "ACTIVE", "SHUTOFF");
      if (!server.host || !isUp(server.host)) refuse(409, "Service is unavailable at this time.");
      void cloud.coldMigrate(server, routeOf(server, body.migrate ?? {}, microversion));
    },
    "POST servers/(.+)/action evacuate": ({ body, microversion }, id) => {
      assert.ok(microversion < 95, "nova would leave the server stopped");
      const server = known(id);
      if (server.domain?.tpmSecret) refuse(400, "not supported for vTPM-enabled instance");
      if (!server.host || !["ACTIVE", "SHUTOFF", "ERROR"].includes(server.state))
        refuse(409, "Instance is in wrong state");
      if (isUp(server.host)) refuse(400, `Compute service of ${server.host.name} is still in use.`);
      void cloud.evacuate(server, routeOf(server, body.evacuate, microversion));
    },
    "POST servers/(.+)/action os-stop": (_, id) => {
      const server = Object.assign(idle(id, "ACTIVE"), { task: "powering-off" });
      void stage().then(() => server.host && cloud.stop(server, server.host));
    },
    "POST servers/(.+)/action confirmResize": (_, id) => {
      const server = idle(id, "VERIFY_RESIZE");
      const migration = cloud.migrations.find((one) => one.server === id && one.status === "finished");
      void cloud.confirm(server, migration ?? refuse(400, "Instance has not been resized."));
    },
    "POST servers/(.+)/os-volume_attachments": ({ body: { volumeAttachment } }, id) => {
      const [server, volume] = [idle(id, "ACTIVE"), cloud.volumes.get(volumeAttachment.volumeId)];
      if (volume?.status !== "available") refuse(400, "Invalid volume");
      volume.status = "reserved";
      const [event, fails] = [cloud.record(server, "attach_volume"), server.host?.breaks === "attach_volume"];
      void stage(2).then(async () => {
        volume.status = fails || !cloud.servers.has(id) ? "available" : "in-use";
        if (!fails) server.volumes.push(volumeAttachment.volumeId);
        await stage(2);
        Object.assign(event, fails ? { result: "Error", details: "libvirtError" } : { result: "Success" });
      });
    },
    "GET servers/(.+)/os-instance-actions": (_, id) => ({
      instanceActions: cloud.actions
        .filter(({ server }) => server === id)
        .map((one) => ({ ...one, events: undefined })),
    }),
    "GET servers/.+/os-instance-actions/(.+)": (_, request) => ({
      instanceAction: cloud.actions.find(({ request_id }) => request_id === request),
    }),

    "GET servers/(.+)/migrations": (_, id) => {
      const isShown = ({ server, type, status }: FakeMigration): boolean =>
        server === known(id).id &&
        type === "live-migration" &&
        ["queued", "preparing", "running", "post-migrating"].includes(status);
      const counters = ({ number, bytesSent }: FakeMigration): object => ({
        id: number,
        memory_processed_bytes: bytesSent || null,
        disk_processed_bytes: null,
      });
      return { migrations: cloud.migrations.filter(isShown).map(counters) };
    },
    "DELETE servers/(.+)/migrations/(\\d+)": (_, id, number) => {
      if (known(id).task !== "migrating") refuse(409, "Instance is in wrong state");
      const migration = cloud.migrations.find((one) => one.server === id && one.number === Number(number));
      if (!migration) refuse(404, "Migration not found");
      if (!["queued", "preparing", "running"].includes(migration.status)) refuse(400, "Migration is in wrong state");
      migration.isAborted = true;
    },
    "GET os-migrations": ({ query }) => {
      const { host, instance_uuid, migration_type, "changes-since": since = "" } = query;
      if (migration_type) {
        const changed = cloud.migrations.filter(
          ({ type, updatedAt, from }) => type === migration_type && updatedAt >= Date.parse(since) && isListed(from),
        );
        return page("migrations", changed.map(migrationOf), query, cloud.pageSize);
      }
      for (const key of Object.keys(query)) assert.match(key, /^(host|instance_uuid|limit|marker)$/);
      const found = cloud.migrations.filter(
        ({ server, from, to }) =>
          (host ? [from.name, to?.name].includes(host) : server === instance_uuid) && isListed(from),
      );
      return page("migrations", found.map(migrationOf), query, cloud.pageSize);
    },
  };
}

/** Each host has a moment of its own. */
function lastHeartbeatOf({ node, up, silentSince }: FakeHost): number {
  const [until, phase] = [silentSince ?? (up ? Date.now() : 0), Number(node.replace(/\D/g, "")) * 7000];
  return Math.floor((until - phase) / heartbeat) * heartbeat + phase;
}

function serviceOf(host: FakeHost): object {
  const { node, name, zone, forcedDown = false, disabled, reason, writtenAt } = host;
  return {
    ...{ id: `service-of-${node}`, binary: "nova-compute", host: name, zone, forced_down: forcedDown },
    ...{ state: isUp(host) ? "up" : "down", status: disabled ? "disabled" : "enabled", disabled_reason: reason },
    updated_at: timeOf(Math.max(writtenAt, lastHeartbeatOf(host))),
  };
}

function hypervisorOf(host: FakeHost) {
  return { id: idOf(host), hypervisor_hostname: host.hypervisor, host_ip: host.address, service: { host: host.name } };
}

function migrationOf(migration: FakeMigration) {
  const { server, type, status, from, to, updatedAt } = migration;
  return {
    ...{ uuid: uuidOf(migration), instance_uuid: server, migration_type: type, status },
    ...{
      source_compute: from.name,
      dest_compute: to?.name ?? null,
      created_at: timeOf(updatedAt),
      updated_at: timeOf(updatedAt),
    },
  };
}

const vmStates: Partial<Record<string, string>> = {
  SHUTOFF: "stopped",
  VERIFY_RESIZE: "resized",
  BUILD: "building",
  RESCUE: "rescued",
  SOFT_DELETED: "soft-delete",
};

function viewOf(server: FakeServer) {
  const { id, name, project, host, state, task, memoryMiB, locked, metadata, fault, volumes, traits = [] } = server;
  const extra_specs = {
    ...Object.fromEntries(traits.map((trait) => [`trait:${trait}`, "required"])),
    ...(server.domain?.tpmSecret && { "hw:tpm_version": "2.0" }),
    ...server.extraSpecs,
  };
  return {
    id,
    name,
    tenant_id: project,
    status: statusOf(server),
    locked: locked ?? false,
    flavor: {
      original_name: "tiny",
      vcpus: 1,
      ram: memoryMiB,
      disk: 1,
      ephemeral: server.ephemeralGiB ?? 0,
      swap: 0,
      extra_specs,
    },
    image: server.bootsFromVolume ? "" : { id: ["id-of-cirros", ...(server.imageTraits ?? [])].join("+") },
    config_drive: server.hasConfigDrive ? "True" : "",
    metadata: metadata ?? {},
    fault: state === "ERROR" && fault ? { message: fault } : undefined,
    "OS-EXT-AZ:availability_zone": host?.zone ?? "",
    "OS-EXT-SRV-ATTR:host": host?.name ?? null,
    "OS-EXT-STS:task_state": task,
    "OS-EXT-STS:vm_state": vmStates[state] ?? state.toLowerCase(),
    "OS-EXT-STS:power_state": state === "SHUTOFF" || server.wasOff ? 4 : 1,
    "os-extended-volumes:volumes_attached": volumes.map((volume) => ({ id: volume })),
  };
}
