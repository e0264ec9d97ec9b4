#!/bin/bash
# Usage: probe.sh reported|running SECONDS. Judges the age of a file that run_nova.py touches.
# What it prints on failure shows in `kubectl describe pod`.
set -euo pipefail
file=/run/nova/$1 limit=$2

if [[ ! -e $file ]]; then
  # Not started yet. Each wait before that has its own deadline, so there is nothing for liveness to judge.
  [[ $1 == reported ]] || exit 0
  status=$(</termination-log)
  echo "${status:-nova-compute has not reported to the control plane yet; its log says what it waits for}"
  exit 1
fi

age=$((EPOCHSECONDS - $(stat --format %Y "$file")))
((age > limit)) || exit 0
case $1 in
  reported) echo "nova-compute last reached the control plane $age s ago; check RabbitMQ and nova-conductor" ;;
  running) echo "nova-compute has been stuck for $age s" ;;
esac
exit 1
