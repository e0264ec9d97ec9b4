"""The options of nova.conf that only the node or a Secret can give."""

import pwd
from pathlib import Path

import node
import transport
from nova_settings import settings
from pod import SNAPSHOT, NotReady, read_credential
from transport import Options

CREDENTIALS = Path("/credentials")
MODULES = Path("/sys/module")
TRANSPORT = "controlPlane.transportUrl"


def of_node() -> Options:
    address, migration = node.address(), node.migration_address()
    return {
        ("DEFAULT", "host"): node.host_name(),
        ("DEFAULT", "my_ip"): address,
        ("vnc", "server_listen"): address,
        ("vnc", "server_proxyclient_address"): address,
        ("spice", "server_listen"): address,
        ("spice", "server_proxyclient_address"): address,
        ("serial_console", "proxyclient_address"): address,
        ("libvirt", "live_migration_inbound_addr"): migration,
        ("libvirt", "migration_inbound_addr"): migration,
        **(_nesting(nested["flags"]) if (nested := settings()["nested"]) else {}),
        **(_tpm_owner() if settings()["vtpm"] else {}),
    }


def _nesting(flags: list[str]) -> Options:
    for module, flag in (("kvm_intel", "vmx"), ("kvm_amd", "svm")):
        nested = MODULES / module / "parameters/nested"
        if nested.exists() and nested.read_text().strip() in ("Y", "1"):
            return {("libvirt", "cpu_model_extra_flags"): ",".join([*flags, flag])}
    raise NotReady(
        "this node's KVM allows no nesting; load kvm_intel or kvm_amd with nested=1, or unset nova.cpu.nested"
    )


def _tpm_owner() -> Options:
    """Distributions differ in the name."""
    owner = "swtpm" if any(user.pw_name == "swtpm" for user in pwd.getpwall()) else "tss"
    return {("libvirt", "swtpm_user"): owner, ("libvirt", "swtpm_group"): owner}


def of_credentials() -> Options:
    options: Options = {}
    for item in settings()["secretOptions"]:
        setting, origin = item["setting"], item["origin"]
        value = read_credential(CREDENTIALS / setting, setting, origin)
        if setting == TRANSPORT:
            value = _transport_url(value, origin)
        if "\n" in value or "\r" in value:
            raise NotReady(f"{setting} holds a line break; correct {origin}")
        options.update({(section, option): value for section, option in item["options"]})
    return options


def _transport_url(text: str, origin: str) -> str:
    url = text if text.startswith("rabbit://") else _options_in(text).get(transport.URL)
    if not url:
        raise NotReady(f"{TRANSPORT} is no rabbit:// URL, nor a nova.conf with one; correct {origin}")
    return url


def of_queues() -> Options:
    """RabbitMQ refuses a client that declares a queue differently, so the control plane's nova.conf is followed."""
    options = _options_in((CREDENTIALS / TRANSPORT).read_text())
    return {key: value for key, value in options.items() if transport.is_about_queues(key)}


def configured(section: str, option: str) -> str:
    """As the pod's nova.conf has it, or ""."""
    return _options_in((SNAPSHOT / "nova.conf").read_text()).get((section, option), "")


def _options_in(text: str) -> Options:
    return {key: value.strip("\"'").replace("$$", "$") for key, value in transport.as_written(text).items()}


def as_text(options: Options) -> str:
    """oslo.config drops one pair of quotes, and expands every $ that has no backslash before it."""
    escaped = {key: value.replace("$", "\\$") for key, value in options.items()}
    return "".join(f'[{section}]\n{option} = "{value}"\n' for (section, option), value in escaped.items())
