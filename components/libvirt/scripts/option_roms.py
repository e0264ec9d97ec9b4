"""Usage: option_roms.py PID. Keeps the network cards' ROMs within reach of a process once its image is gone.

QEMU reads a card's ROM from the image whenever a port is attached. A file that is mounted on itself lasts as long as
the mount, and a guest has its mounts for life.
"""

import ctypes
import os
import sys
from pathlib import Path

PLACES = ("usr/share/qemu*/*.rom", "usr/lib/ipxe/qemu/*.rom")
CLONE_NEWNS, MS_BIND = 0x20000, 0x1000
libc = ctypes.CDLL(None, use_errno=True)


def _check(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _mount_on_itself(rom: Path) -> None:
    # Through a descriptor, so that a symbolic link is covered too, and not only the file that it leads to.
    target = os.open(rom, os.O_PATH | os.O_NOFOLLOW)
    _check(libc.mount(bytes(rom), f"/proc/self/fd/{target}".encode(), None, ctypes.c_ulong(MS_BIND), None))


def keep(pid: str) -> None:
    namespace = Path("/proc", pid, "ns/mnt")
    if namespace.samefile("/proc/1/ns/mnt"):  # the node's own files are in no image
        return
    _check(libc.setns(os.open(namespace, os.O_RDONLY), CLONE_NEWNS))
    kept = {Path(line.split()[4]) for line in Path("/proc/self/mountinfo").read_text(errors="replace").splitlines()}
    roms = {rom for place in PLACES for rom in Path("/").glob(place) if rom.exists()}
    for rom in roms - kept:
        _mount_on_itself(rom)
    if not any(path.suffix == ".rom" for path in roms | kept):
        sys.exit("its image is gone, or has no ROM for a network card")


if __name__ == "__main__":
    try:
        keep(sys.argv[1])
    except OSError as error:
        sys.exit(str(error))
