from unittest import mock

import spice
from harness import ScriptTest

LIBVIRT = "[libvirt]\nvirt_type = kvm\n"


class Spice(ScriptTest):
    def check(self, conf, *types):
        values = "".join(f"<value>{name}</value>" for name in types)
        graphics = f"<graphics supported='yes'><enum name='type'>{values}</enum></graphics>"
        capabilities = mock.Mock(return_value=f"<domainCapabilities><devices>{graphics}</devices></domainCapabilities>")
        self.replace(spice, SNAPSHOT=self.root, _domain_capabilities=capabilities)
        self.write("nova.conf", LIBVIRT + conf)
        spice.is_there_if_wanted()

    def test_is_demanded_of_qemu_only_if_nova_uses_it(self):
        self.check("", "vnc")
        self.check("[spice]\nenabled = true\n", "vnc", "spice")
        with self.refuses("has no SPICE; set controlPlane.consoleType"):
            self.check("[spice]\nenabled = true\n", "vnc")
