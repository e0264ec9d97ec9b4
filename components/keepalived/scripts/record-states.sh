#!/bin/bash
# Usage: record-states.sh PIPE. Keeps each instance's latest state in a file, for the probe.
set -euo pipefail

# A line is: INSTANCE "name" STATE PRIORITY
while read -r kind name state _; do
  [[ $kind == INSTANCE && $state =~ ^(MASTER|BACKUP|FAULT|STOP)$ ]] || continue
  file=/run/keepalived/${name//\"/}.state
  echo "$state" >"$file.new"
  mv "$file.new" "$file"
done <"$1"
