"""Where sysfs shows the devices that libvirt's XML names."""

from pathlib import Path
from xml.etree import ElementTree

SYS = Path("/sys")


def of_guest(xml: str) -> list[Path]:
    """Its PCI devices and virtual functions, and the interfaces of its macvtap ports."""
    domain = ElementTree.fromstring(xml)
    addresses = [
        *domain.findall("devices/hostdev[@type='pci']/source/address"),
        *domain.findall("devices/interface[@type='hostdev']/source/address[@type='pci']"),
    ]
    links = domain.findall("devices/interface[@type='direct']/source[@dev]")
    return [
        *(SYS / "bus/pci/devices" / _pci_name(address.attrib) for address in addresses),
        *(SYS / "class/net" / link.attrib["dev"] for link in links),
    ]


def _pci_name(address: dict[str, str]) -> str:
    domain, bus, slot, function = (int(address[part], 16) for part in ("domain", "bus", "slot", "function"))
    return f"{domain:04x}:{bus:02x}:{slot:02x}.{function:x}"


def of_mediated_device(xml: str) -> list[Path]:
    """What its parent must offer before the device can be started."""
    return [
        SYS / "class/mdev_bus" / device.findtext("parent_addr", "") / "mdev_supported_types" / kind.attrib["id"]
        for device in ElementTree.fromstring(xml).findall("capability[@type='mdev'][parent_addr]")
        for kind in device.findall("type")
    ]
