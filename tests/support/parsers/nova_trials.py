"""Tries the pod's hooks on a release of nova. Its database, libvirt and HTTP are stand-ins."""

import copy
import inspect
import threading
from unittest import mock
from uuid import uuid4

import affinity
import nova.cmd.compute  # noqa: F401  As in the pod, it chooses the kind of threads.
import nova_hooks
import provider_record
import recovery
import releases
from ceph_trials import ceph_users
from evacuation_trials import waits_before_a_start
from health_trials import states_after
from hooked import GUEST, NODE, hooked
from move_trials import refusal_of, refusal_on_nfs, rollback_on
from nova import context, exception, objects, service
from nova.compute.manager import ComputeManager, ComputeVirtAPI
from nova.compute.resource_tracker import ResourceTracker
from nova.conf import CONF
from nova.scheduler.client.report import SchedulerReportClient
from nova.virt.libvirt.driver import LibvirtDriver
from oslo_messaging._drivers.amqpdriver import RpcAMQPListener
from oslo_messaging._drivers.common import Timeout
from oslo_messaging._drivers.impl_rabbit import RabbitMessage
from oslo_messaging.rpc.server import RPCServer
from oslo_service._options import service_opts
from quiesce import Task
from serve import serve


def hooks_installed():
    """Each fails to install if its method, or an argument that it takes, is gone."""
    with hooked():
        return list(nova_hooks.HOOKS)


def request_to_a_quiet_node(ending):
    """Whether it is acknowledged at once; and after "resume" or "stop", whether it is acknowledged and carried out."""
    no_moves = mock.patch.object(objects.MigrationList, "get_in_progress_by_host_and_node", return_value=[])
    with hooked() as hooks, no_moves:
        hooks.hold._is_held = True
        hooks.quiescer.quiesce()
        delivered = mock.Mock(payload={"method": "reboot_instance", "args": {}})
        listener = RpcAMQPListener(mock.Mock(prefetch_size=0), mock.Mock(**{"consume.side_effect": Timeout}))
        listener(RabbitMessage(delivered))
        at_once = delivered.ack.called

        getattr(hooks.quiescer, ending)()
        hooks.wake_inboxes()
        server = mock.Mock()
        if incoming := listener.poll(timeout=0.05):
            RPCServer._process_incoming(server, incoming)
        assert not hooks.quiescer.works_on("")
        return [at_once, delivered.ack.called, server.dispatcher.dispatch.called]


def event_to_a_stopping_nova(busy_with):
    """Whether Neutron's event for GUEST is acknowledged by a nova that stops while it works on that server."""
    with hooked() as hooks:
        hooks.quiescer.begin(Task(busy_with, "build"))
        hooks.quiescer.stop()
        servers = [objects.Instance(uuid=uuid).obj_to_primitive() for uuid in (uuid4().hex, GUEST)]
        delivered = mock.Mock(payload={"method": "external_instance_event", "args": {"instances": servers}})
        RpcAMQPListener(mock.Mock(prefetch_size=0), mock.Mock())(RabbitMessage(delivered))
        return delivered.ack.called


def seconds_waited_at_a_quiet_stop():
    """For how long nova would sleep, or wait for a task that it has on record, and whether it then cleans up."""
    with hooked() as hooks, mock.patch("time.sleep") as sleep:
        if not hasattr(ComputeManager, "graceful_shutdown"):
            return None
        hooks.quiescer.stop = lambda: True
        manager = mock.create_autospec(ComputeManager, instance=True)
        manager.graceful_shutdown = ComputeManager.graceful_shutdown.__get__(manager)
        if hasattr(manager, "_wait_for_in_progress_tasks"):
            manager._wait_for_in_progress_tasks = sleep
        manager.cleanup_host.side_effect = lambda: threading.Event().wait(0.2) or cleaned.append(True)
        cleaned, stopping = [], service.Service.__new__(service.Service)
        stopping.__dict__.update(manager=manager, binary="nova-compute", topic="", tg=mock.Mock())
        stopping.__dict__.update(rpcserver=mock.Mock(), rpcserver_alt=None)
        CONF.register_opts(service_opts)
        stopping.stop()
        return [sum(call.args[0] for call in sleep.call_args_list), bool(cleaned)]


def versions():
    """nova's service version and the oldest that it takes, and what releases.py says of the two."""
    known = next(one for one in releases.RELEASES if one.version >= objects.service.SERVICE_VERSION)
    oldest = objects.service.SERVICE_VERSION_ALIASES[objects.service.OLDEST_SUPPORTED_SERVICE_VERSION]
    return [[objects.service.SERVICE_VERSION, oldest], [known.version, known.oldest], known.name]


def busy_during_a_build():
    """Whether nova is at work on a server after the request to build it has returned, and after the build."""
    with (
        hooked() as hooks,
        mock.patch("nova.utils.spawn", create=True) as spawn,
        mock.patch("nova.utils.spawn_n", spawn, create=True),
        mock.patch("nova.utils.spawn_on", lambda _executor, *call: spawn(*call), create=True),
    ):
        manager, instance = mock.MagicMock(_build_semaphore=threading.Semaphore()), mock.MagicMock(uuid=GUEST)
        manager._start_recorded_task = lambda _executor, _name, _instance, _context, *call: spawn(*call)
        manager._do_build_and_run_instance = ComputeManager._do_build_and_run_instance.__get__(manager)
        ComputeManager.build_and_run_instance(manager, context.get_admin_context(), instance, {}, None, {}, [])
        during = hooks.quiescer.works_on(GUEST)
        build, *arguments = spawn.call_args.args
        with mock.patch("nova.compute.utils.EventReporter"):
            build(*arguments)
        return [during, hooks.quiescer.works_on(GUEST)]


def failed_at_a_start(vm_state, task_state, host):
    """Whether nova puts a server in ERROR as it starts, and once no request has come for it."""
    server = objects.Instance(uuid=GUEST, vm_state=vm_state, task_state=task_state, host=host, power_state=1)
    with (
        hooked() as hooks,
        mock.patch.object(objects.Instance, "get_by_uuid", return_value=server),
        mock.patch.object(objects.InstanceList, "get_by_filters", return_value=[server]),
    ):
        manager, admin, hooks.watch.enabled = hooks.nova.manager, context.get_admin_context(), 0
        manager.reportclient.get_allocations_for_resource_provider.return_value.allocations = {GUEST: {}}
        if host:
            ComputeManager._init_instance(manager, admin, server)
        else:
            ComputeManager._error_out_instances_whose_build_was_interrupted(manager, admin, set(), [NODE])
        hooks.recovery.follow()
        at_once = manager._set_instance_obj_error_state.called
        with mock.patch.object(recovery, "WAIT_SECONDS", -1):
            hooks.recovery.follow()
        return [at_once, manager._set_instance_obj_error_state.called]


def late_group_check(policy, host, expected):
    """What nova raises for a server of `host` whose group's other member is elsewhere, or for anti-affinity here."""
    group, other = "00000000-0000-4000-8000-000000000003", "00000000-0000-4000-8000-000000000004"
    with hooked() as hooks:
        found = objects.InstanceGroup(uuid=group, policy=policy, members=[GUEST, other], _rules={})
        with (
            mock.patch.object(objects.InstanceGroup, "get_by_instance_uuid", return_value=found),
            mock.patch.object(objects.InstanceGroup, "get_by_uuid", return_value=found),
            mock.patch.object(objects.InstanceGroup, "get_hosts", return_value=["there"]),
            mock.patch.object(objects.InstanceList, "get_uuids_by_host", return_value=[other]),
            mock.patch.object(objects.MigrationList, "get_in_progress_by_host_and_node", return_value=[]),
        ):
            affinity.expect(group if expected else other)
            server = objects.Instance(uuid=GUEST, host=host)
            try:
                ComputeManager._validate_instance_group_policy(hooks.nova.manager, context.get_admin_context(), server)
            except Exception as error:
                return type(error).__name__
    return None


def server_behind(kind):
    """The UUID of the server of an allocation, whose consumer is a "server", a "migration" or "gone"."""
    consumer = GUEST if kind == "server" else NODE

    def read(_context, uuid, *_, **__):
        if uuid != GUEST:
            raise exception.InstanceNotFound(instance_id=uuid)
        return objects.Instance(uuid=GUEST)

    move = objects.Migration(instance_uuid=GUEST) if kind == "migration" else exception.MigrationNotFound(consumer)
    with (
        hooked() as hooks,
        mock.patch.object(objects.Migration, "get_by_uuid", side_effect=[move]),
        mock.patch.object(objects.Instance, "get_by_uuid", read),
    ):
        server = hooks.nova.server_of(consumer)
        return server.uuid if server else None


class Placement:
    """One provider, behind the HTTP client that nova's own uses."""

    def __init__(self, **parts):
        self.parts = {"aggregates": [], "allocations": {}, "usages": {}, **parts}

    def get(self, path, **_):
        part = path.rpartition("/")[2]
        provider = {"uuid": NODE, "name": "here", "generation": 1, "parent_provider_uuid": None}
        body = {"resource_providers": [provider], "resource_provider_generation": 1, **copy.deepcopy(self.parts)}
        if part.startswith("traits?"):
            body["traits"] = part.partition("in:")[2].split(",")
        return mock.MagicMock(status_code=200, json=lambda: body)

    def put(self, path, json, **_):
        part = path.rpartition("/")[2]
        self.parts[part] = copy.deepcopy(json[part])
        return self.get(path)


def placement_after(steps, record, parts):
    """The provider's traits and inventories after each step: an update by nova, "hold" or "release"."""
    placement, states = Placement(**parts), []
    with (
        hooked() as hooks,
        mock.patch.object(objects.Service, "get_by_compute_host", return_value=mock.Mock(disabled=False)),
    ):
        provider_record.RECORD.write_text(record)
        hooks.record = provider_record.ProviderRecord()
        manager, client = hooks.nova.manager, SchedulerReportClient(placement)
        manager.reportclient = client
        manager.virtapi = ComputeVirtAPI(manager)
        driver = mock.MagicMock(_get_allocation_ratios=LibvirtDriver._get_allocation_ratios, static_traits={})
        driver._host.get_memory_mb_total.return_value = 102_400
        driver._get_local_gb_info.return_value = {"total": 1000}
        driver._get_memory_encrypted_slots.return_value = 0
        driver._get_vcpu_available.return_value = {0}
        driver._get_reserved_host_disk_gb_from_config.return_value = CONF.reserved_host_disk_mb
        driver._get_disk_size_reserved_for_image_cache.return_value = 0
        driver.update_provider_tree = LibvirtDriver.update_provider_tree.__get__(driver)
        tracker = mock.MagicMock(driver=driver, reportclient=client)
        for name in ("_get_traits", "_sync_compute_service_disabled_trait"):
            setattr(tracker, name, inspect.getattr_static(ResourceTracker, name).__get__(tracker))
        for step in steps:
            if step == "update":
                ResourceTracker._update_to_placement(tracker, context.get_admin_context(), hooks.nova.node, False)
            else:
                hooks.hold.reasons = ["restart"] if step == "hold" else []
                hooks.nova.set_schedulable(step == "release")
            states.append(copy.deepcopy(placement.parts))
    return states


serve(
    hooks_installed,
    states_after,
    request_to_a_quiet_node,
    event_to_a_stopping_nova,
    seconds_waited_at_a_quiet_stop,
    versions,
    busy_during_a_build,
    failed_at_a_start,
    late_group_check,
    server_behind,
    placement_after,
    refusal_of,
    refusal_on_nfs,
    rollback_on,
    ceph_users,
    waits_before_a_start,
)
