"""What a hypervisor takes from the control plane's nova.conf."""

import configparser
import re

URL = ("DEFAULT", "transport_url")
RABBIT = "oslo_messaging_rabbit"
QUEUES = re.compile(r"amqp_|rabbit_(ha_queues|quorum_|transient_|stream_|qos_)|use_queue_manager$|ssl$")

Options = dict[tuple[str, str], str]


def is_about_queues(key: tuple[str, str]) -> bool:
    return key[0] == RABBIT and bool(QUEUES.match(key[1]))


def as_written(text: str) -> Options:
    """None, if the text is not a config file."""
    conf = configparser.RawConfigParser(strict=False, default_section="")
    try:
        conf.read_string(text)
    except configparser.Error:
        return {}
    return {(section, option): value for section in conf.sections() for option, value in conf.items(section)}
