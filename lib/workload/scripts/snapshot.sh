#!/bin/bash
# Copies the pod's scripts and config once, then runs the command given, if any.
# After a reboot this runs again in the same pod, and must not pair a newer config with the pod's image.
set -euo pipefail

if [[ ! -e /pod/.complete ]]; then
  # The kubelet swaps ..data as a whole, so this is one consistent version.
  cd /incoming/..data
  install -m 644 -- * /pod/
  cd /
  touch /pod/.complete
fi
exec "$@"
