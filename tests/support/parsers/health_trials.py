"""Puts the pod's watch on nova's real classes. Only the database, libvirt's connection and HTTP are stand-ins."""

import contextlib
import json
from datetime import UTC, datetime, timedelta
from unittest import mock

import node_needs
import pod
from hooked import NODE, hooked
from nova import context, exception, objects, service
from nova.compute.manager import ComputeManager
from nova.compute.provider_tree import ProviderTree
from nova.compute.resource_tracker import ResourceTracker
from nova.scheduler.client.report import SchedulerReportClient
from nova.servicegroup.drivers.db import DbDriver
from nova.virt.libvirt import driver, host

# As Placement words it.
TOO_MUCH = (
    "The server could not comply with the request since it is either malformed or otherwise incorrect.\n\n"
    f" Unable to update inventory for resource provider {NODE}: Invalid inventory for 'MEMORY_MB' on resource provider"
    f" '{NODE}'. The reserved value is greater than total.  "
)


def _conductor(versions_ahead, seconds_ago):
    seen = datetime.now(UTC) - timedelta(seconds=seconds_ago)
    return mock.Mock(version=objects.service.SERVICE_VERSION + versions_ahead, last_seen_up=seen)


class Trial:
    def __init__(self, stack):
        hooks = stack.enter_context(hooked(is_started=False))
        self.record = mock.MagicMock(disabled=False, disabled_reason=None, version=objects.service.SERVICE_VERSION)
        self.conductors = [_conductor(0, 0)]
        self.listens = mock.Mock()
        stand_ins = dict.fromkeys(
            ["importutils", "conductor", "setup_profiler", "rpc", "version", "_update_service_ref"], mock.DEFAULT
        )
        for patch in (
            mock.patch.multiple(service, **stand_ins),
            mock.patch.object(objects.Service, "get_by_host_and_binary", return_value=self.record),
            mock.patch.object(objects.Service, "get_by_compute_host", return_value=self.record),
            mock.patch.object(objects.ServiceList, "get_by_binary", return_value=self.conductors),
            mock.patch.object(objects.Service, "get_minimum_version", return_value=0),
            mock.patch.object(host, "libvirt", mock.MagicMock(libvirtError=OSError)),
            mock.patch.multiple(host.Host, _get_libvirt_proxy_classes=mock.DEFAULT, _wrap_libvirt_proxy=mock.DEFAULT),
            mock.patch.object(driver, "mount"),
            mock.patch.object(node_needs, "libvirt_listens", self.listens),
            mock.patch.object(context, "get_admin_context"),
            mock.patch.object(objects.MigrationList, "get_in_progress_by_host_and_node", return_value=[]),
            mock.patch.object(objects.InstanceList, "get_uuids_by_host", return_value=[]),
            mock.patch.object(objects.ComputeNodeList, "get_all_by_host", return_value=[]),
        ):
            stack.enter_context(patch)

        self.watch = hooks.watch
        self.service = service.Service("host", "nova-compute", "compute", "a.Manager", report_interval=10)
        self.service.basic_config_check = self.service.servicegroup_api = mock.Mock()
        self.driver = driver.LibvirtDriver.__new__(driver.LibvirtDriver)
        self.driver._host = host.Host("test:///", conn_event_handler=self.driver._handle_conn_event)
        self.driver._update_compute_provider_status = mock.Mock()
        self.placement = mock.Mock()
        self.placement_answers(200)

        manager = self.service.manager = hooks.nova.manager = mock.MagicMock(driver=self.driver)
        tracker = mock.MagicMock(_update_available_resource=self._tell_placement)
        tracker.driver.get_available_resource.return_value = {"uuid": NODE}
        manager.rt.update_available_resource = ResourceTracker.update_available_resource.__get__(tracker)
        for name in ("pre_start_hook", "update_available_resource", "_update_available_resource_for_node"):
            setattr(manager, name, getattr(ComputeManager, name).__get__(manager))

    def _tell_placement(self, admin, *_, **__):
        client = SchedulerReportClient(self.placement)
        tree = ProviderTree()
        for one in (client._provider_tree, tree):
            one.new_root("host", NODE, generation=0)
        tree.update_inventory(NODE, {"MEMORY_MB": {"total": 1}})
        client.update_from_provider_tree(admin, tree)

    def _dispatch(self):
        while not self.driver._host._conn_event_handler_queue.empty():
            self.driver._host._dispatch_conn_event()

    def placement_answers(self, status):
        body = {
            "inventories": {},
            "resource_provider_generation": 1,
            "errors": [{"status": status, "detail": TOO_MUCH}],
        }
        self.placement.put.return_value = mock.Mock(status_code=status, text=json.dumps(body), json=lambda: body)

    def start(self):
        self.service.start()
        self._dispatch()

    def start_with_unknown_cpu(self):
        self.service.manager.init_host.side_effect = exception.InvalidCPUInfo(reason="no Skylak-Server")
        with contextlib.suppress(exception.InvalidCPUInfo):
            self.service.start()

    def register_with(self, *conductors):
        """Each conductor is by how many service versions it is ahead, and how many seconds ago it was seen."""
        self.conductors[:] = [_conductor(*one) for one in conductors]
        self.service.manager.init_host = ComputeManager.init_host.__get__(self.service.manager)
        self.driver.get_available_nodes = lambda refresh=False: ["host"]
        self.driver.init_host = mock.Mock(side_effect=pod.NotReady("nova goes on to register"))
        objects.Service.get_by_host_and_binary.return_value = None
        with contextlib.suppress(pod.NotReady):
            self.service.start()

    def start_in_another_cell(self):
        manager = self.service.manager
        self.driver.get_available_nodes = lambda refresh=False: ["host"]
        self.driver.init_host = mock.Mock()  # It would start the threads that listen to libvirt.
        self.driver.list_instance_uuids = lambda: [NODE]
        manager._sanity_check_new_host = ComputeManager._sanity_check_new_host.__get__(manager)
        manager.init_host = ComputeManager.init_host.__get__(manager)
        objects.Service.get_by_host_and_binary.return_value = None
        with contextlib.suppress(exception.InvalidConfiguration):
            self.service.start()

    def heartbeat(self, reaches=True):
        self.record.save.side_effect = None if reaches else OSError
        self.watch.reported -= 60
        self.watch.started -= 60
        DbDriver()._report_state(self.service)

    def periodic_update(self):
        self.service.manager.update_available_resource(context.get_admin_context())

    def lose_libvirt(self):
        self.listens.side_effect = OSError
        self.driver._host._wrapped_conn = None
        self.driver._host._queue_conn_event_handler(False, "Connection to libvirt lost")
        self._dispatch()

    def libvirt_returns(self):
        self.listens.side_effect = None

    def mend(self):
        for _ in range(2):
            self.watch.mend()
            self._dispatch()


def states_after(steps):
    """After each step, a method of Trial with its arguments: whether the host is disabled, and the pod's problems."""
    with contextlib.ExitStack() as stack:
        trial, states = Trial(stack), []
        for name, *arguments in steps:
            getattr(trial, name)(*arguments)
            problems = [f"{problem.fault}: {problem}" for problem in trial.watch.problems()]
            states.append(" | ".join(["disabled"] * trial.record.disabled + problems) or "ready")
        return states
