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


serve(read)
