"""The options of nova.conf that only the node or a Secret can give."""

import configparser
import pwd
from pathlib import Path

import node
from pod import NotReady, read_credential, settings

CREDENTIALS = Path("/credentials")
MODULES = Path("/sys/module")

Options = dict[tuple[str, str], str]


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
        **(_nesting() if "nested" in settings() else {}),
        **(_tpm_owner() if settings()["vtpm"] else {}),
    }


def _nesting() -> Options:
    for module, flag in (("kvm_intel", "vmx"), ("kvm_amd", "svm")):
        nested = MODULES / module / "parameters/nested"
        if nested.exists() and nested.read_text().strip() in ("Y", "1"):
            return {("libvirt", "cpu_model_extra_flags"): ",".join([*settings()["nested"]["flags"], flag])}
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
        if setting == "controlPlane.transportUrl":
            value = _transport_url(value, origin)
        if "\n" in value or "\r" in value:
            raise NotReady(f"{setting} holds a line break; correct {origin}")
        options.update({(section, option): value for section, option in item["options"]})
    return options


def _transport_url(text: str, origin: str) -> str:
    """The text is the URL, or a whole nova.conf that has it."""
    if text.startswith("rabbit://"):
        return text
    conf = configparser.RawConfigParser(strict=False)
    try:
        conf.read_string(text)
        return conf["DEFAULT"]["transport_url"].strip("\"'").replace("$$", "$")
    except (configparser.Error, KeyError):
        raise NotReady(
            f"controlPlane.transportUrl is no rabbit:// URL, nor a nova.conf with one; correct {origin}"
        ) from None


def as_text(options: Options) -> str:
    """oslo.config drops one pair of quotes, and expands every $ that has no backslash before it."""
    escaped = {key: value.replace("$", "\\$") for key, value in options.items()}
    return "".join(f'[{section}]\n{option} = "{value}"\n' for (section, option), value in escaped.items())
