"""The pod's settings.json, which conf.ts writes."""

from typing import TypedDict, cast

import pod


class Issuer(TypedDict):
    name: str
    kind: str
    group: str


class Issuers(TypedDict):
    api: Issuer
    vnc: Issuer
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
