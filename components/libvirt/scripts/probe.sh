#!/bin/bash
# Usage: probe.sh started|ready. What it prints on failure shows in `kubectl describe pod`.
set -euo pipefail

# run_libvirtd.py keeps both files. Until the first is there, the socket may be that of an earlier pod's libvirtd.
if [[ ! -e /run/libvirtd-$1 ]]; then
  head -n 1 /termination-log
  exit 1
fi
# Only opens a connection: listing guests would measure how busy they are.
exec virsh --quiet --connect 'qemu+unix:///system?socket=/run/libvirt/libvirt-sock' uri
