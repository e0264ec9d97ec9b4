"""A Cinder driver that stands for a storage array: each volume is a file, which tgt offers at two addresses.

Cinder's own iSCSI backend needs LVM, and so the machine's block devices, which the lab is denied.
"""

import os
import re
import subprocess
from pathlib import Path

from cinder.image import image_utils
from cinder.volume import driver

VOLUMES = Path("/var/lib/cinder/iscsi")
PORTALS = ["192.0.2.2:3260", "198.51.100.130:3260"]


def tgtadm(mode, operation, *arguments):
    command = ["tgtadm", "--lld", "iscsi", "--mode", mode, "--op", operation, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def targets():
    return {name: int(number) for number, name in re.findall(r"^Target (\d+): (\S+)", tgtadm("target", "show"), re.M)}


def target_name(volume):
    return f"iqn.2025-01.test.lab:{volume.id}"


class Driver(driver.ISCSIDriver):
    def check_for_setup_error(self):
        VOLUMES.mkdir(exist_ok=True)

    def _update_volume_stats(self):
        self._stats = {
            "volume_backend_name": "iscsi",
            "vendor_name": "lab",
            "driver_version": "1",
            "storage_protocol": "iSCSI",
            "total_capacity_gb": 100,
            "free_capacity_gb": 100,
            "reserved_percentage": 0,
        }

    def create_volume(self, volume):
        (VOLUMES / volume.id).touch()
        os.truncate(VOLUMES / volume.id, volume.size * 2**30)

    def copy_image_to_volume(self, context, volume, image_service, image_id, disable_sparse=False):
        image_utils.fetch(context, image_service, image_id, str(VOLUMES / volume.id), None, None)
        os.truncate(VOLUMES / volume.id, volume.size * 2**30)

    def delete_volume(self, volume):
        (VOLUMES / volume.id).unlink(missing_ok=True)

    def create_export(self, context, volume, connector):
        self.ensure_export(context, volume)

    def ensure_export(self, context, volume):
        if target_name(volume) not in targets():
            number = max(targets().values(), default=0) + 1
            tgtadm("target", "new", "--tid", number, "--targetname", target_name(volume))
            tgtadm("logicalunit", "new", "--tid", number, "--lun", 1, "--backing-store", VOLUMES / volume.id)
            tgtadm("target", "bind", "--tid", number, "--initiator-address", "ALL")

    def remove_export(self, context, volume):
        if target_name(volume) in targets():
            tgtadm("target", "delete", "--force", "--tid", targets()[target_name(volume)])

    def initialize_connection(self, volume, connector):
        name = target_name(volume)
        first = {"target_portal": PORTALS[0], "target_iqn": name, "target_lun": 1}
        every = {"target_portals": PORTALS, "target_iqns": [name] * len(PORTALS), "target_luns": [1] * len(PORTALS)}
        return {"driver_volume_type": "iscsi", "data": {"volume_id": volume.id, **first, **every}}
