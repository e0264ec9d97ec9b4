"""Where a node keeps its guests' own disks, as a token: qcow2, raw, lvm:GROUP or rbd:ENTRY/POOL.

features/disks.ts makes the tokens. Nodes store them and compare them with each other, so they never change.
"""

# How releases before 0.3 stored them.
SENTENCES = {"in local files": "qcow2", "in raw files": "raw", "on LVM, in ": "lvm:", "on Ceph, in ": "rbd:"}
FILES = ("qcow2", "raw")


def parse(stored: str) -> str:
    for words, token in SENTENCES.items():
        if stored.startswith(words):
            return token + stored.removeprefix(words)
    return stored


def kind_of(location: str) -> str:
    """As nova's images_type names it."""
    return location.partition(":")[0]


def describe(location: str) -> str:
    kind, _, name = location.partition(":")
    if kind in FILES:
        return f"in local {kind} files"
    return {"lvm": "on LVM", "rbd": "on Ceph"}.get(kind, kind) + (f", in {name}" if name else "")
