"""The one file that touches nova: `Nova` is what the other scripts may ask of it, and `HOOKS` where they step in.

tests/engine/nova-hooks.test.ts tries both on every supported release.
"""

import importlib
import inspect
import json
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any

import affinity
import ceph_successors
import cordon
import device_paths
import disk_guard
import disks
import evacuation_gate
import leftovers
import releases
from disk_location import FILES
from hold import Hold
from inbox import Inbox
from memberships import Keeper
from nova_watch import NovaWatch
from provider_record import ProviderRecord
from quiesce import Quiescer, Task
from recovery import Recovery
from reserves import Reserves

# Calls nova's own method. Keywords replace its arguments.
Proceed = Callable[..., Any]

SERVICE = "nova.service:Service"
MANAGER = "nova.compute.manager:ComputeManager"
TRACKER = "nova.compute.resource_tracker:ResourceTracker"
DRIVER = "nova.virt.libvirt.driver:LibvirtDriver"

# Each is a method of `Hooks`, with the one that it wraps. After `proceed` it takes those of that method's arguments
# that it needs, by their names, and `owner` for its `self`.
HOOKS = {
    "start": f"{SERVICE}.start",
    "stop": f"{SERVICE}.stop",
    "heartbeat": "nova.servicegroup.drivers.db:DbDriver._report_state",
    "connection_event": f"{DRIVER}._handle_conn_event",
    "resource_update": f"{TRACKER}.update_available_resource",
    "delivery": "oslo_messaging._drivers.amqpdriver:RpcAMQPListener.__call__",
    "request": "oslo_messaging.rpc.server:RPCServer._process_incoming",
    "build_request": f"{MANAGER}.build_and_run_instance",
    "build": f"{MANAGER}._do_build_and_run_instance",
    "live_migration": f"{MANAGER}._do_live_migration",
    "init_host": f"{MANAGER}.init_host",
    "init_server": f"{MANAGER}._init_instance",
    "init_builds": f"{MANAGER}._error_out_instances_whose_build_was_interrupted",
    "offer": f"{TRACKER}._update_to_placement",
    "inventory": f"{DRIVER}.update_provider_tree",
    "traits": "nova.scheduler.client.report:SchedulerReportClient.set_traits_for_provider",
    "group_policy": f"{MANAGER}._validate_instance_group_policy",
    "new_arrival": f"{TRACKER}.instance_claim",
    "live_departure": f"{DRIVER}.check_can_live_migrate_source",
    "live_arrival": f"{DRIVER}.check_can_live_migrate_destination",
    "live_copy": f"{DRIVER}.pre_live_migration",
    "cold_arrival": f"{TRACKER}.resize_claim",
    "cold_departure": f"{DRIVER}.migrate_disk_and_power_off",
    "cold_finish": f"{DRIVER}.finish_migration",
    "rollback": f"{MANAGER}._instance_update",
    "revert": f"{MANAGER}.revert_resize",
    "evacuation": f"{TRACKER}.rebuild_claim",
    "volume": f"{DRIVER}._get_volume_config",
    "definition": "nova.virt.libvirt.host:Host.write_instance_config",
    "live_definition": "nova.virt.libvirt.guest:Guest.migrate",
}
# It installs the others, since nova's modules may be imported only once it has read its configuration.
FIRST_HOOK = f"{SERVICE}.__init__"

DISABLED = "COMPUTE_STATUS_DISABLED"
RATIOS = {"VCPU": "cpu_allocation_ratio", "MEMORY_MB": "ram_allocation_ratio", "DISK_GB": "disk_allocation_ratio"}
RUNNING, SHUT_DOWN = 1, 4
# The part of manager_shutdown_timeout that a nova which waits for its tasks keeps for what comes after.
CLEANUP_SECONDS = 20


def _of_nova(module: str) -> Any:
    return importlib.import_module(f"nova.{module}")


def _admin() -> Any:
    return _of_nova("context").get_admin_context()


def _state(instance: Any) -> object:
    return instance.vm_state, instance.task_state, instance.host


def load() -> Callable[[], Any]:
    """Returns nova-compute's main. Call it first: it chooses between green and native threads for all that follows."""
    main: Callable[[], Any] = _of_nova("cmd.compute").main
    libvirt = importlib.import_module("libvirt")
    # On a new host nova connects before it does this, and a connection made without it never gets an event.
    libvirt.virEventRegisterDefaultImpl()
    skip_devices_without_parent(libvirt.virNodeDevice)
    return main


def skip_devices_without_parent(node_device: Any) -> None:
    """nova ends if it cannot start one mediated device, and would then resume no guest at all."""
    create = node_device.create

    def create_if_possible(self: Any, flags: int = 0) -> Any:
        for path in device_paths.of_mediated_device(self.XMLDesc()):
            if not path.exists():
                print(f"{self.name()} is not started, because {path} does not exist", file=sys.stderr, flush=True)
                return 0
        return create(self, flags)

    node_device.create = create_if_possible


def wrap(target: str, hook: Callable[..., Any]) -> None:
    """Fails if this release of nova lacks the method, or an argument that the hook takes."""
    module, _, path = target.partition(":")
    class_name, name = path.split(".")
    owner = getattr(importlib.import_module(module), class_name)
    method = getattr(owner, name)
    signature = inspect.signature(method)
    taken = ["self" if one == "owner" else one for one in list(inspect.signature(hook).parameters)[1:]]
    if unknown := [one for one in taken if one not in signature.parameters]:
        raise TypeError(f"{target} has no argument {unknown[0]}; is `release` that of the nova image?")

    @wraps(method)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        call = signature.bind(*args, **kwargs)

        def proceed(**changes: Any) -> Any:
            call.arguments.update(changes)
            return method(*call.args, **call.kwargs) if changes else method(*args, **kwargs)

        return hook(proceed, *(call.arguments[one] for one in taken))

    setattr(owner, name, wrapped)


class Nova:
    """The nova-compute that runs in this process."""

    def __init__(self) -> None:
        # Its ComputeManager, its ComputeNode and its Service, as they come to be during its start.
        self.manager: Any = None
        self.node: Any = None
        self.service: Any = None

    @property
    def host(self) -> str:
        return str(self.manager.host)

    @property
    def report_interval(self) -> int:
        return int(self.service.report_interval)

    @property
    def conf(self) -> Any:
        return _of_nova("conf").CONF

    def connect_to_libvirt(self) -> None:
        self.manager.driver.get_available_nodes()

    def enable_for_libvirt(self) -> None:
        self.manager.driver._handle_conn_event(True, None)

    def update_resources(self) -> None:
        self.manager.update_available_resource(_admin())

    def domains(self) -> list[str]:
        return [guest.get_xml_desc() for guest in self.manager.driver._host.list_guests(only_running=False)]

    def service_record(self) -> dict[str, object]:
        # nova's own copy is as old as its last heartbeat, and a libvirt restart fits between two of those.
        record = _of_nova("objects").Service.get_by_compute_host(_admin(), self.host)
        return {"disabled": record.disabled, "disabledReason": record.disabled_reason, "forcedDown": record.forced_down}

    @property
    def version(self) -> int:
        return int(_of_nova("objects.service").SERVICE_VERSION)

    def version_of_control_plane(self) -> int | None:
        """That of the newest conductor that runs. Each pod that a chart has ever had leaves a record."""
        conductors = _of_nova("objects").ServiceList.get_by_binary(_admin(), "nova-conductor", include_disabled=True)
        seen = [(one.last_seen_up or one.created_at, one.version) for one in conductors]
        now = max((when for when, _ in seen), default=None)
        running = [int(version) for when, version in seen if (now - when).total_seconds() < self.conf.service_down_time]
        return max(running, default=None)

    def version_of_oldest_hypervisor(self) -> int:
        return int(_of_nova("objects").Service.get_minimum_version(_admin(), "nova-compute"))

    def silent_hosts(self) -> list[str]:
        # By the control plane's clock, which this node's may not match.
        now = self.service.service_ref.last_seen_up
        return [
            other.host
            for other in _of_nova("objects").ServiceList.get_by_binary(_admin(), "nova-compute", include_disabled=True)
            if other.last_seen_up and (now - other.last_seen_up).total_seconds() > self.conf.service_down_time
        ]

    def is_mapped(self) -> bool:
        """nova's API knows best. The node's own record still says yes after its service was deleted and made again."""
        with suppress(Exception):  # the API is away, or not in the catalogue
            answer = self.ask_api("GET", f"/os-hypervisors/{self.node.uuid}", None, 5)
            if answer.ok or "itemNotFound" in answer.json():
                return bool(answer.ok)
        return bool(_of_nova("objects").ComputeNode.get_by_uuid(_admin(), self.node.uuid).mapped)

    def ask_api(self, method: str, path: str, body: object, seconds: int) -> Any:
        """Calls nova's API, with the session that is signed in for Placement."""
        client = self.manager.reportclient._client
        endpoint = {"service_type": "compute", "interface": client.interface, "region_name": client.region_name}
        return client.session.request(
            path, method, json=body, endpoint_filter=endpoint, microversion="2.53", raise_exc=False, timeout=seconds
        )

    def ask_placement(self, part: str, body: object = None) -> Any:
        """Reads a part of the host's resource provider or, with a body, replaces it."""
        client, path = self.manager.reportclient, f"/resource_providers/{self.node.uuid}/{part}"
        return client.get(path, version="1.19") if body is None else client.put(path, body, version="1.19")

    def read_placement(self, part: str) -> Any:
        answer = self.ask_placement(part)
        if not answer.ok:
            raise _of_nova("exception").ResourceProviderRetrievalFailed(uuid=self.node.uuid)
        return answer.json()[part]

    def providers(self) -> list[str]:
        """By the host's name, as nova finds the guests to resume. It does that on a node without compute_id too."""
        with suppress(_of_nova("exception").ComputeHostNotFound):
            return [node.uuid for node in _of_nova("objects").ComputeNodeList.get_all_by_host(_admin(), self.host)]
        return []

    def ask_for_traits(self, provider: str, seconds: int) -> Any:
        path = f"/resource_providers/{provider}/traits"
        return self.manager.reportclient._client.get(path, microversion="1.19", timeout=seconds)

    def server_of(self, consumer: str) -> Any:
        """None if the cell has none. During a move, its migration holds the source's allocation in its place."""
        objects, exceptions = _of_nova("objects"), _of_nova("exception")
        with suppress(exceptions.MigrationNotFound):
            consumer = objects.Migration.get_by_uuid(_admin(), consumer).instance_uuid
        with suppress(exceptions.InstanceNotFound):
            return objects.Instance.get_by_uuid(_admin(), consumer, expected_attrs=[])
        return None

    def has_inventory(self) -> bool:
        return bool(self._provider_tree().data(self.node.uuid).inventory)

    def forget_provider(self) -> None:
        self.manager.reportclient.clear_provider_cache()

    def set_schedulable(self, is_wanted: bool) -> None:
        """A host that is disabled keeps the trait."""
        is_schedulable = is_wanted and not self.service_record()["disabled"]

        def change() -> None:
            self._provider_tree()
            with suppress(_of_nova("exception").ResourceProviderUpdateConflict):
                self.manager.virtapi.update_compute_provider_status(_admin(), self.node.uuid, is_schedulable)
            # nova only logs a failed connection, and sends nothing that its cache says is there already.
            if (DISABLED in self.read_placement("traits")) == is_schedulable:
                self.forget_provider()
                raise _of_nova("exception").ResourceProviderSyncFailed()

        # Under the lock of nova's own updates, which use the same cache.
        lock = _of_nova("compute.resource_tracker").COMPUTE_RESOURCE_SEMAPHORE
        _of_nova("utils").synchronized(lock, fair=True)(change)()

    def is_empty(self) -> bool:
        return not self.manager.rt.tracked_instances

    def servers_on(self, host: str) -> set[str]:
        return set(_of_nova("objects").InstanceList.get_uuids_by_host(_admin(), host))

    def moving_servers(self) -> set[str]:
        return {move.instance_uuid for move in self._open_moves()}

    def servers_with_a_claim(self) -> set[str]:
        """All that may need their folder here. Moves come first, since one that ends leaves its server on the host."""
        return self.moving_servers() | self.servers_on(self.host) | set(self.manager.driver.list_instance_uuids())

    def shares_instances_path(self) -> bool:
        return bool(set(_of_nova("virt.storage_users").get_storage_users(self.conf.instances_path)) - {self.host})

    def moves_under_way(self) -> dict[str, str]:
        """Their kinds, by server. Without a task, a move awaits its confirmation or is the record of an old failure."""
        servers = ((move, self.server(move.instance_uuid)) for move in self._open_moves())
        return {server.uuid: move.migration_type for move, server in servers if server and server.task_state}

    def server(self, uuid: str) -> Any:
        try:
            return _of_nova("objects").Instance.get_by_uuid(_admin(), uuid)
        except _of_nova("exception").InstanceNotFound:
            return None

    def state_of(self, uuid: str) -> object:
        return _state(server) if (server := self.server(uuid)) else None

    def disk_names(self, instance: Any, flavor: Any = None) -> list[str]:
        """Those of a server's own disks that hold data."""
        devices = _of_nova("objects").BlockDeviceMappingList.get_by_instance_uuid(_admin(), instance.uuid)
        has_root = not _of_nova("compute.utils").is_volume_backed_instance(_admin(), instance, devices)
        count = sum(map(_of_nova("block_device").new_format_is_ephemeral, devices))
        ephemeral = [f"disk.eph{index}" for index in range(count)]
        return [
            *(["disk"] if has_root else []),
            *(ephemeral or (["disk.local"] if (flavor or instance.flavor).ephemeral_gb else [])),
            *([disk_guard.CONFIG_DRIVE] if instance.config_drive else []),
        ]

    def disks(self, instance: Any, flavor: Any = None, trusts_files: bool = True) -> disk_guard.Disks:
        names, driver = self.disk_names(instance, flavor), self.manager.driver
        here = self.conf.libvirt.images_type

        def is_here(name: str) -> bool:
            kind = driver._get_disk_config_image_type() if name == disk_guard.CONFIG_DRIVE else here
            if kind in FILES:
                # Not through nova's backend, which would make the server's folder.
                return trusts_files and (Path(self.conf.instances_path) / instance.uuid / name).exists()
            return bool(driver.image_backend.by_name(instance, name, kind).exists())

        return disk_guard.Disks(names, [name for name in names if not is_here(name)])

    def node_of(self, instance: Any) -> Any:
        return _of_nova("objects").ComputeNode.get_by_host_and_nodename(_admin(), instance.host, instance.node)

    def _open_moves(self) -> Any:
        (name,) = self.manager.driver.get_available_nodes() if self.node is None else [self.node.hypervisor_hostname]
        return _of_nova("objects").MigrationList.get_in_progress_by_host_and_node(_admin(), self.host, name)

    def _provider_tree(self) -> Any:
        client = self.manager.reportclient
        return client.get_provider_tree_and_ensure_root(_admin(), self.node.uuid, name=self.node.hypervisor_hostname)


@contextmanager
def _refusing_with(name: str, rolls_back: bool = False) -> Iterator[None]:
    """A check that cannot be made refuses too, with the exception after which nova leaves the server as it was."""
    try:
        yield
    except Exception as error:
        exceptions = _of_nova("exception")
        is_refusal = isinstance(error, disk_guard.Refusal)
        reason = str(error) if is_refusal else f"the server's disks cannot be checked: {type(error).__name__}"
        refusal = getattr(exceptions, name)(reason=reason)
        raise (exceptions.InstanceFaultRollback(refusal) if rolls_back else refusal) from error


def _refuse_if_cordoned() -> None:
    """The scheduler may have chosen the host before the cordon, and a drain may have found it empty since."""
    if cordon.is_cordoned():
        raise disk_guard.Refusal("the node is cordoned")


class Hooks:
    """Makes the parts that work inside nova, and passes nova's events on to them."""

    def __init__(self) -> None:
        self.nova = Nova()
        self.watch, self.hold, self.keeper = NovaWatch(self.nova), Hold(self.nova), Keeper(self.nova)
        self.quiescer = Quiescer(self.nova, self.watch, self.hold)
        self.recovery = Recovery(self.nova, self.quiescer)
        self.reserves, self.record = Reserves(), ProviderRecord()
        self._inboxes: dict[object, Inbox] = {}
        self._requests: dict[object, Task] = {}
        self._builds: dict[str, list[Task]] = {}

    def attach(self) -> None:
        wrap(FIRST_HOOK, self.create)

    def create(self, proceed: Proceed, owner: Any) -> None:
        for name, target in HOOKS.items():
            wrap(target, getattr(self, name))
        with self.watch.calling_conductor():
            proceed()
        self.nova.manager = owner.manager
        # Here, because SIGTERM still ends the process at once.
        evacuation_gate.wait(self.nova, self.watch)

    # Health

    def start(self, proceed: Proceed, owner: Any) -> None:
        with self.watch.starting():
            proceed()
        self.nova.service = owner
        # nova would wait 5 s, for which the host would take no servers.
        threading.Thread(target=owner.servicegroup_api._driver._report_state, args=[owner], daemon=True).start()

    def stop(self, proceed: Proceed, owner: Any) -> None:
        """A quiet nova need not wait: 2026.1 would sleep, and 2026.2 wait for a resize that its source has refused."""
        if self.quiescer.stop() and "manager_shutdown_timeout" in self.nova.conf:
            waits_for_tasks = hasattr(owner.manager, "_wait_for_in_progress_tasks")
            self.nova.conf.set_override("manager_shutdown_timeout", CLEANUP_SECONDS if waits_for_tasks else 0)
        proceed()

    def heartbeat(self, proceed: Proceed, service: Any) -> None:
        began = time.monotonic()
        proceed()
        # With no default: a nova that renames this must not pass for connected.
        if not service.model_disconnected:
            record = service.service_ref
            self.watch.heartbeat_arrived(began, record.disabled and (record.disabled_reason or "").startswith("AUTO: "))

    def connection_event(self, proceed: Proceed, enabled: bool) -> None:
        # nova says so again at each attempt that fails.
        is_lost = self.watch.is_connected and not enabled
        with self.watch.connection_changing(enabled):
            if is_lost:
                self.quiescer.libvirt_is_lost()
            proceed()

    def resource_update(self, proceed: Proceed) -> None:
        with self.watch.updating():
            proceed()

    # Going quiet

    def delivery(self, proceed: Proceed, owner: Any, message: Any) -> None:
        """oslo.messaging acknowledges a request here, and queues it for `request`."""
        args = message.get("args", {})
        # Neutron's events come for several servers at once.
        instances = args.get("instances") or [args.get("instance") or {}]
        servers = [one.get("nova_object.data", {}).get("uuid", "") for one in instances]
        task = Task(next(filter(self.quiescer.works_on, servers), servers[0]), message.get("method", ""))

        def accept() -> None:
            queued = len(owner.incoming)
            try:
                proceed()
            finally:
                if len(owner.incoming) > queued:
                    self._requests[owner.incoming[-1]] = task
                else:
                    self.quiescer.end(task)

        # An operator who disables the host waits for this one, which needs only Placement.
        if task.name == "set_host_enabled":
            proceed()
            return
        if owner not in self._inboxes:
            self._inboxes[owner] = Inbox(self.quiescer, owner._message_operations_handler.do)
        self._inboxes[owner].receive(task, accept)

    def wake_inboxes(self) -> None:
        for inbox in list(self._inboxes.values()):
            inbox.wake()

    def request(self, proceed: Proceed, incoming: Any) -> None:
        try:
            proceed()
        finally:
            if task := self._requests.pop(incoming[0], None):
                self.quiescer.end(task)

    def build_request(self, proceed: Proceed, instance: Any) -> None:
        """It only starts a thread for the build."""
        task = Task(instance.uuid, "build")
        self.quiescer.begin(task)
        self._builds.setdefault(instance.uuid, []).append(task)
        try:
            proceed()
        except Exception:
            self._end_build(instance.uuid)
            raise

    def build(self, proceed: Proceed, instance: Any) -> Any:
        try:
            return proceed()
        finally:
            self._end_build(instance.uuid)

    def _end_build(self, server: str) -> None:
        self.quiescer.end(self._builds[server].pop())
        if not self._builds[server]:
            del self._builds[server]

    def live_migration(self, proceed: Proceed, instance: Any) -> None:
        with self.quiescer.working(Task(instance.uuid, "live-migration")):
            proceed()

    # The start

    def init_host(self, proceed: Proceed, service_ref: Any) -> None:
        nova = self.nova
        if not service_ref or service_ref.version != nova.version:  # nova is about to write its version down
            releases.check(nova.version, nova.version_of_control_plane(), nova.version_of_oldest_hypervisor())
        disks.are_as_set(nova.servers_on(nova.host), nova.moving_servers(), nova.domains)
        proceed()
        disks.record()
        leftovers.remove(nova)

    def init_server(self, proceed: Proceed, owner: Any, instance: Any) -> None:
        # A guest that should run and does not, as after a boot, cannot wait.
        if not instance.task_state or (instance.power_state, owner._get_power_state(instance)) == (RUNNING, SHUT_DOWN):
            proceed()
        else:
            uuid = instance.uuid
            self.recovery.postpone(uuid, _state(instance), lambda: proceed(instance=self.nova.server(uuid)))

    def init_builds(self, proceed: Proceed, owner: Any, already_handled_instances: Any, node_uuids: Any) -> None:
        """For servers that the scheduler has placed here, and that have no host yet."""

        def placed() -> set[str]:
            read = owner.reportclient.get_allocations_for_resource_provider
            return {server for node in node_uuids for server in read(_admin(), node).allocations}

        def fail(uuid: str) -> Callable[[], object]:
            # nova fails each build that it is not told to leave.
            return lambda: proceed(already_handled_instances=placed() - {uuid})

        with suppress(Exception):  # a new host has no provider yet, and nova too goes on without an answer
            for uuid in placed() - already_handled_instances:
                if (server := self.nova.server(uuid)) and server.vm_state == "building":
                    self.recovery.postpone(uuid, _state(server), fail(uuid))

    # Placement

    def offer(self, proceed: Proceed, compute_node: Any) -> None:
        self.nova.node = compute_node
        self.keeper.before_offer(proceed)
        self.record.commit()

    def inventory(self, proceed: Proceed, provider_tree: Any, nodename: str) -> None:
        before = provider_tree.data(nodename)
        proceed()
        inventory, conf = provider_tree.data(nodename).inventory, self.nova.conf
        if not self.record.is_done:
            configured = {name: conf[option] for name, option in RATIOS.items() if conf[option]}
            for name in self.record.dropped_ratios(inventory, configured):
                inventory[name]["allocation_ratio"] = conf[f"initial_{RATIOS[name]}"]
                # The scheduler takes the limits of NUMA guests from there.
                setattr(self.nova.node, RATIOS[name], inventory[name]["allocation_ratio"])
            provider_tree.remove_traits(nodename, *self.record.dropped_traits())
            self.record.prepare(configured, before.traits)
        self.reserves.apply(inventory, before.inventory, lambda: self.nova.read_placement("usages"))
        provider_tree.update_inventory(nodename, inventory)

    def traits(self, proceed: Proceed, rp_uuid: str, traits: Any) -> Any:
        """nova takes the trait off an enabled host at each update."""
        is_held = self.hold.reasons and self.nova.node is not None and rp_uuid == self.nova.node.uuid
        return proceed(traits={*traits, DISABLED}) if is_held else proceed()

    # Server groups

    def group_policy(self, proceed: Proceed, instance: Any) -> None:
        exceptions = _of_nova("exception")
        try:
            proceed()
        except exceptions.GroupAffinityViolation as violation:
            if instance.host in (None, self.nova.host):  # a build, which nova takes elsewhere
                raise
            group = _of_nova("objects").InstanceGroup.get_by_instance_uuid(_admin(), instance.uuid)
            if group.policy != "affinity" or not affinity.is_expected(group.uuid):
                # After this one nova leaves a server that was to move as it was, and not in ERROR.
                raise exceptions.RescheduledException(instance_uuid=instance.uuid, reason=str(violation)) from violation

    # Disks, and the cordon

    def new_arrival(self, proceed: Proceed) -> Any:
        with _refusing_with("ComputeResourcesUnavailable"):
            _refuse_if_cordoned()
        return proceed()

    def live_departure(self, proceed: Proceed, instance: Any, dest_check_data: Any) -> Any:
        with _refusing_with("MigrationPreCheckError"):
            # Swap too, which the running guest goes on using.
            names = self.nova.disk_names(instance) + (["disk.swap"] if instance.flavor.swap else [])
            disk_guard.before_live_departure(names, dest_check_data.image_type)
        return proceed()

    def live_arrival(self, proceed: Proceed, instance: Any) -> Any:
        with _refusing_with("MigrationPreCheckError"):
            _refuse_if_cordoned()
            disk_guard.before_live_arrival(self.nova.disks(instance))
        return proceed()

    def live_copy(self, proceed: Proceed, instance: Any, block_device_info: Any, disk_info: str | None) -> Any:
        """For a source that makes no check, such as a chart's. Only now does it say which files it will copy."""
        with _refusing_with("MigrationPreCheckError"):
            copied = [disk["path"].rpartition("/")[2] for disk in json.loads(disk_info or "[]")]
            disk_guard.demand([name for name in self.nova.disks(instance).missing if name not in copied])
        prepared = proceed()  # it mounts the shares
        volumes = [one["connection_info"] for one in (block_device_info or {}).get("block_device_mapping") or []]
        with _refusing_with("MigrationPreCheckError"):
            on_nfs = [one["data"]["device_path"] for one in volumes if one["driver_volume_type"] == "nfs"]
            disk_guard.before_live_copy(on_nfs)
        return prepared

    def cold_arrival(self, proceed: Proceed, instance: Any, migration: Any) -> Any:
        with _refusing_with("ComputeResourcesUnavailable", rolls_back=True):
            _refuse_if_cordoned()
            if migration.cross_cell_move:
                # nova brings the root disk as a snapshot, and no other.
                disk_guard.demand(
                    [name for name in self.nova.disk_names(instance) if name != "disk"], "stay in the cell"
                )
            elif instance.host != self.nova.host:
                disk_guard.before_cold_arrival(self.nova.disks(instance), str(self.nova.node_of(instance).host_ip))
        return proceed()

    def cold_departure(self, proceed: Proceed, owner: Any, instance: Any, dest: str) -> Any:
        if dest != owner.get_host_ip_addr():
            with _refusing_with("MigrationPreCheckError", rolls_back=True):
                disk_guard.before_cold_departure(self.nova.disk_names(instance), dest)
        return proceed()

    def cold_finish(self, proceed: Proceed, instance: Any) -> None:
        """The last guard. The guest is off by now, but its disks are still whole where they were."""
        with _refusing_with("MigrationError"):
            # By the old flavor: the new one may add an ephemeral disk.
            disk_guard.demand(self.nova.disks(instance, instance.old_flavor).missing, "they are still on the source")
        proceed()

    def rollback(self, proceed: Proceed, instance: Any, kwargs: dict[str, object]) -> None:
        """nova frees a server twice after a refused resize, seconds apart. The second time would end its next task."""
        if "vm_state" in kwargs and instance.task_state in ("resize_prep", "resize_migrating"):
            proceed(kwargs={"vm_state": kwargs["vm_state"]})
        else:
            proceed()

    def revert(self, proceed: Proceed, instance: Any, migration: Any) -> None:
        proceed()
        if migration.source_compute != self.nova.host:
            leftovers.remove_after_revert(self.nova, instance.uuid)

    def evacuation(self, proceed: Proceed, instance: Any) -> Any:
        with _refusing_with("ComputeResourcesUnavailable"):
            _refuse_if_cordoned()
            source = self.nova.manager.reportclient.get_provider_traits(_admin(), self.nova.node_of(instance).uuid)
            # In a directory of the node's own, a file can only be what an interrupted move has left.
            found = self.nova.disks(instance, trusts_files=leftovers.may_be_shared(self.nova))
            disk_guard.before_evacuation(found, source.traits)
        return proceed()

    # Ceph users

    def volume(self, proceed: Proceed) -> Any:
        disk = proceed()
        if successor := ceph_successors.successor_of(disk.auth_secret_uuid):
            disk.auth_username, disk.auth_secret_uuid = successor
        return disk

    def definition(self, proceed: Proceed, xml: str) -> Any:
        return proceed(xml=ceph_successors.put_into(xml))

    def live_definition(self, proceed: Proceed, destination_xml: str | None) -> None:
        proceed(destination_xml=destination_xml and ceph_successors.put_into(destination_xml))
