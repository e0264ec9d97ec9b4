"""What the agent reads from settings.json. pods.ts has the same type."""

import os
from typing import Any, TypedDict, cast

import pod


class Settings(TypedDict):
    # The guard pods'.
    namespace: str
    prefix: str
    pod: Any


def settings() -> Settings:
    return cast(Settings, pod.settings())


def node_name() -> str:
    return os.environ["NODE_NAME"]


def guard_name() -> str:
    return settings()["prefix"] + node_name()
