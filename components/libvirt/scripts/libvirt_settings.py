"""The pod's settings.json, which conf.ts writes, and the list of CAs, which trust.ts does."""

import json
from pathlib import Path
from typing import Literal, TypedDict, cast

import pod

# Not in the snapshot: the kubelet keeps it up to date.
AUTHORITIES = Path("/authorities")


class Issuer(TypedDict):
    name: str
    kind: str
    group: str


class Authority(TypedDict):
    name: str
    issuerRef: Issuer
    generation: int


class Issuers(TypedDict):
    certificateDuration: str


class CephClient(TypedDict):
    user: str
    origin: str


class User(TypedDict):
    uid: int
    gid: int


class Settings(pod.PodSettings):
    uid: int
    gid: int
    qemu: User
    qemuIsolation: bool
    olderPods: list[str]
    consoleProxies: list[str]
    virtType: str
    hugepages: list[str]
    migrationTls: bool
    shutdownSeconds: int
    issuers: Issuers
    requestPrefix: str
    ceph: dict[str, CephClient]


def settings() -> Settings:
    return cast(Settings, pod.settings())


def authorities(purpose: Literal["api", "vnc"]) -> list[Authority]:
    """The CAs to trust. The first signs."""
    return cast(list[Authority], json.loads((AUTHORITIES / f"{purpose}.json").read_text()))
