#!/bin/bash
# Usage: probe.sh answers|ready. What it prints on failure shows in `kubectl describe pod`.
set -euo pipefail

# Until our libvirtd starts, the socket may be that of an earlier pod's.
if [[ ! -e /run/libvirtd-started || ($1 == ready && -s /termination-log) ]]; then
  cat /termination-log
  exit 1
fi
# Only opens a connection: listing guests would measure how busy they are.
exec virsh --quiet --connect qemu:///system uri
