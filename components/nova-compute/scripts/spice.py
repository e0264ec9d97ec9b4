"""Many builds of QEMU lack SPICE. libvirt would then refuse every guest, on a hypervisor that looks ready."""

import configparser
import importlib
from xml.etree import ElementTree

from node_needs import LIBVIRT_SOCKET
from pod import SNAPSHOT, NotReady


def is_there_if_wanted() -> None:
    conf = configparser.ConfigParser(strict=False, interpolation=None)
    conf.read(SNAPSHOT / "nova.conf")
    if not conf.getboolean("spice", "enabled", fallback=False):
        return
    capabilities = _domain_capabilities(conf["libvirt"]["virt_type"])
    if "spice" not in [value.text for value in ElementTree.fromstring(capabilities).findall("devices/graphics/*/*")]:
        raise NotReady(
            "the QEMU in this node's libvirt image has no SPICE; "
            "set controlPlane.consoleType to vnc, or images.libvirt to an image that has it"
        )


def _domain_capabilities(virt_type: str) -> str:
    libvirt = importlib.import_module("libvirt")
    try:
        with libvirt.open(f"qemu+unix:///system?socket={LIBVIRT_SOCKET}") as connection:
            return str(connection.getDomainCapabilities(virttype=virt_type))
    except libvirt.libvirtError as error:
        raise NotReady(f"libvirtd does not say whether QEMU has SPICE: {error}", "libvirt") from None
