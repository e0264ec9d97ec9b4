"""Runs nova's own checks before a live migration, under the pod's guard. The database and Ceph are stand-ins."""

import contextlib
import inspect
from unittest import mock

import migration_guard
from nova import context, exception, objects, service
from nova.compute import utils
from nova.compute.manager import ComputeManager
from nova.conf import CONF
from nova.storage import rbd_utils
from nova.virt.libvirt import driver, imagebackend

GUEST = "00000000-0000-4000-8000-000000000002"
WRAPPED = ["check_can_live_migrate_source", "check_can_live_migrate_destination"]


@contextlib.contextmanager
def node_with(disks):
    """`disks` is an images_type, or rbd/POOL."""
    kind, _, pool = disks.partition("/")
    CONF.set_override("images_type", kind, "libvirt")
    CONF.set_override("images_rbd_pool", pool, "libvirt")
    own = mock.MagicMock(image_backend=imagebackend.Backend(use_cow=True))
    own._create_shared_storage_test_file.return_value = "file"
    own._get_all_assigned_mediated_devices.return_value = {}
    own._check_shared_storage_test_file.return_value = own._is_shared_block_storage.return_value = False
    for name in WRAPPED:
        setattr(own, name, getattr(driver.LibvirtDriver, name).__get__(own))
    try:
        yield own
    finally:
        for option in ("images_type", "images_rbd_pool"):
            CONF.clear_override(option, "libvirt")


def migration_refusal(source, destination, from_volume=False, swap=0):
    """Why a guest cannot go from one kind of disks to another, or "" if it can."""
    objects.register_all()
    CONF([], default_config_files=[], default_config_dirs=[], use_env=False)
    flavor = objects.Flavor(ephemeral_gb=0, swap=swap, extra_specs={})
    guest = objects.Instance(uuid=GUEST, flavor=flavor, numa_topology=None, vcpu_model=None, info_cache=None)
    admin = context.get_admin_context()

    def is_in_ceph(ceph, name):
        return not from_volume and (f"rbd/{ceph.pool}", name) == (source, f"{GUEST}_disk")

    with contextlib.ExitStack() as stack:
        for patch in (
            *(mock.patch.object(driver.LibvirtDriver, name, getattr(driver.LibvirtDriver, name)) for name in WRAPPED),
            mock.patch.object(service.Service, "start"),
            mock.patch.object(utils, "is_volume_backed_instance", return_value=from_volume),
            mock.patch.object(objects.BlockDeviceMappingList, "get_by_instance_uuid"),
            mock.patch.object(rbd_utils.RBDDriver, "_check_for_import_failure"),
            mock.patch.object(rbd_utils.RBDDriver, "exists", is_in_ceph),
        ):
            stack.enter_context(patch)
        migration_guard.attach()
        service.Service.start(None)
        try:
            with node_with(destination) as own:
                host = {"cpu_info": "{}", "disk_available_least": 1}
                offer = own.check_can_live_migrate_destination(admin, guest, host, host, None, None)
            with node_with(source) as own:
                check = inspect.unwrap(ComputeManager.check_can_live_migrate_source)
                check(mock.Mock(driver=own, _get_instance_block_device_info=lambda *_, **__: {}), admin, guest, offer)
        except exception.MigrationPreCheckError as refusal:
            return str(refusal)
    return ""
