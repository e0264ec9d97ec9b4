#!/bin/bash
# Installed under a storage tool's name, it runs the node's own copy, which matches the daemon and kernel there.
PATH=/usr/sbin:/usr/bin:/sbin:/bin
# Only root can enter the node. os-brick asks for `nvme version` as nova, which the image's copy can answer.
((EUID == 0)) || exec "${0##*/}" "$@"
exec nsenter --target 1 --mount --ipc -- "${0##*/}" "$@"
