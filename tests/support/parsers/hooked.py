"""Puts the pod's hooks on nova's real classes, for one trial."""

import contextlib
import importlib
import tempfile
from pathlib import Path
from unittest import mock

import affinity
import cordon
import disks
import leftovers
import node_options
import nova_hooks
import pod
import provider_record
from nova import objects
from nova.conf import CONF

NODE = "00000000-0000-4000-8000-000000000001"
GUEST = "00000000-0000-4000-8000-000000000002"


@contextlib.contextmanager
def hooked(is_started=True, **settings):
    objects.register_all()
    CONF([], default_config_files=[], default_config_dirs=[], use_env=False)
    settings = {"zoneLabel": None, "aggregates": None, "traits": [], "disks": "qcow2", **settings}
    with contextlib.ExitStack() as stack:
        stack.callback(CONF.reset)
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (root / "nova.conf").touch()
        CONF.set_override("instances_path", str(root))
        CONF.set_override("lock_path", str(root), "oslo_concurrency")
        for patch in (
            mock.patch.object(pod, "settings", lambda: settings),
            mock.patch.object(node_options, "SNAPSHOT", root),
            mock.patch.object(leftovers, "LOCAL_FILE_SYSTEMS", [leftovers._file_system()]),
            mock.patch.object(cordon, "MARK", root / "cordoned"),
            mock.patch.object(disks, "STATE", root),
            mock.patch.object(affinity, "EXPECTED", root / "groups"),
            mock.patch.object(provider_record, "RECORD", root / "record"),
            *map(_restoring, [nova_hooks.FIRST_HOOK, *nova_hooks.HOOKS.values()]),
        ):
            stack.enter_context(patch)
        hooks = nova_hooks.Hooks()
        hooks.attach()
        if is_started:
            with mock.patch.object(hooks.nova, "providers", list):
                hooks.create(mock.Mock(), mock.Mock())
            hooks.nova.manager, hooks.nova.service = mock.MagicMock(host="here"), mock.Mock(report_interval=10)
            hooks.nova.node = objects.ComputeNode(uuid=NODE, hypervisor_hostname="here")
        yield hooks


def _restoring(target):
    module, _, path = target.partition(":")
    class_name, name = path.split(".")
    owner = getattr(importlib.import_module(module), class_name)
    return mock.patch.object(owner, name, getattr(owner, name))
