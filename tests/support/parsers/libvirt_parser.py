"""Reads a config file with libvirt's own parser."""

import ctypes

from serve import serve

STRING, LIST = 3, 4


class Value(ctypes.Structure):
    """virConfValue."""


Value._fields_ = [
    ("type", ctypes.c_int),
    ("next", ctypes.POINTER(Value)),
    ("number", ctypes.c_longlong),
    ("text", ctypes.c_char_p),
    ("items", ctypes.POINTER(Value)),
]
Visitor = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.POINTER(Value), ctypes.c_void_p)

libvirt = ctypes.CDLL("libvirt.so.0")
libvirt.virInitialize()
libvirt.virConfReadString.restype = ctypes.c_void_p
libvirt.virGetLastErrorMessage.restype = ctypes.c_char_p


def plain(value):
    if value.type == STRING:
        return value.text.decode()
    if value.type != LIST:
        return value.number
    items, item = [], value.items
    while item:
        items.append(plain(item.contents))
        item = item.contents.next
    return items


def read(text):
    conf = ctypes.c_void_p(libvirt.virConfReadString(text.encode(), 0))
    if not conf:
        raise ValueError(libvirt.virGetLastErrorMessage().decode())
    options = {}

    def visit(name, value, _):
        options[name.decode()] = plain(value.contents)
        return 0

    libvirt.virConfWalk(conf, Visitor(visit), None)
    libvirt.virConfFree(conf)
    return options


def tls_versions(priority):
    """The protocol versions that the GnuTLS under libvirt makes of a priority string, or None if it refuses that."""
    gnutls = ctypes.CDLL("libgnutls.so.30")
    gnutls.gnutls_protocol_get_name.restype = ctypes.c_char_p
    cache, versions = ctypes.c_void_p(), ctypes.POINTER(ctypes.c_uint)()
    if gnutls.gnutls_priority_init(ctypes.byref(cache), priority.encode(), None) != 0:
        return None
    count = gnutls.gnutls_priority_protocol_list(cache, ctypes.byref(versions))
    return [gnutls.gnutls_protocol_get_name(version).decode() for version in versions[:count]]


serve(read, tls_versions)
