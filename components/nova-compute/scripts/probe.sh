#!/bin/bash
# Usage: probe.sh started|reported|running SECONDS. Judges the age of a file that run_nova.py touches.
# What it prints on failure shows in `kubectl describe pod`.
set -euo pipefail
sign=$1 limit=$2

# age_of SIGN: in seconds. After the clock was put back, a time in the future is no fresher than one in the past.
age_of() {
  local age=$((EPOCHSECONDS - $(stat --format %Y "/run/nova/$1")))
  echo "${age#-}"
}

if [[ $sign == started ]]; then
  # A start that takes long is left to the other two probes, which run less often and can tell a hang.
  if [[ -e /run/nova/reported ]] || { [[ -e /run/nova/started ]] && (($(age_of started) > limit)); }; then
    exit 0
  fi
  sign=reported
fi

if [[ ! -e /run/nova/$sign ]]; then
  # Not started yet. Each wait before that has its own deadline, so there is nothing for liveness to judge.
  [[ $sign == reported ]] || exit 0
  status=$(head -n 1 /termination-log)
  echo "${status:-nova-compute has not reported to the control plane yet; its log says what it waits for}"
  exit 1
fi

age=$(age_of "$sign")
((age > limit)) || exit 0
case $sign in
  reported) echo "nova-compute last reached the control plane $age s ago; check RabbitMQ and nova-conductor" ;;
  running) echo "nova-compute has been stuck for $age s" ;;
esac
exit 1
