"""Prints where the JSON on standard input differs from a TypedDict: `settings_types.py MODULE TYPE`."""

import importlib
import json
import sys
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict


def faults(value, wanted, path):
    origin, arguments = get_origin(wanted), get_args(wanted)
    if wanted is Any:
        return
    if origin in (Union, UnionType):
        yield from min((list(faults(value, choice, path)) for choice in arguments), key=len)
    elif origin is Literal:
        if value not in arguments:
            yield f"{path} is {json.dumps(value)}, not one of {arguments}"
    elif is_typeddict(wanted) and isinstance(value, dict):
        fields = get_type_hints(wanted)
        yield from (f"{path}.{key} is missing" for key in sorted(wanted.__required_keys__ - value.keys()))
        for key, item in value.items():
            yield from faults(item, fields[key], f"{path}.{key}") if key in fields else [f"{path}.{key} is unknown"]
    elif origin is dict and isinstance(value, dict):
        for key, item in value.items():
            yield from faults(item, arguments[1], f"{path}.{key}")
    elif origin is list and isinstance(value, list):
        for index, item in enumerate(value):
            yield from faults(item, arguments[0], f"{path}[{index}]")
    elif origin is tuple and isinstance(value, list) and len(value) == len(arguments):
        for index, item in enumerate(value):
            yield from faults(item, arguments[index], f"{path}[{index}]")
    # JSON writes 2.0 as 2.
    elif type(value) is not wanted and (type(value), wanted) != (int, float):
        yield f"{path} is {json.dumps(value)}, not {wanted.__name__}"


if __name__ == "__main__":
    for fault in faults(json.load(sys.stdin), getattr(importlib.import_module(sys.argv[1]), sys.argv[2]), "settings"):
        print(fault)
