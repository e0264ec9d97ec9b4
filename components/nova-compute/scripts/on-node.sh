#!/bin/bash
# Installed under a storage tool's name, it runs the node's own copy, which matches the daemon and kernel there.
PATH=/usr/sbin:/usr/bin:/sbin:/bin exec nsenter --target 1 --mount --ipc -- "${0##*/}" "$@"
