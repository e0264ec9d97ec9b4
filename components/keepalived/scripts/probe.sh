#!/bin/bash
# Usage: probe.sh started|ready. What it prints on failure shows in `kubectl describe pod`.
# Started means that an instance has a state, and ready that every one holds its addresses or stands by to.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "${BASH_SOURCE[0]%/*}/instance.sh"

if [[ -s /termination-log ]]; then
  head -n 1 /termination-log
  exit 1
fi

# The rollout asks only a container that has started whether it holds an address, so one instance is enough.
if [[ $1 == started ]] && compgen -G '/run/keepalived/*.state' >/dev/null; then
  exit 0
fi

while read -r name link family virtual _; do
  state=$(cat "/run/keepalived/$name.state" 2>/dev/null || echo starting)
  case $state in
    BACKUP) ;;
    MASTER)
      held=$(addresses_on "$link" "$family")
      is_in "${held//$'\n'/,}" "${virtual%%,*}" || { echo "instance $name is MASTER, but $link lacks its address" && exit 1; }
      ;;
    FAULT)
      # All nodes may share it, and a rolling update of Kubernetes' own deletes all unready pods at once.
      [[ ! -v IGNORE_REMOTE_FAULTS || ! -e /run/keepalived/was-ready ]] || continue
      echo "instance $name is in FAULT: $(check_link "$name" "$link" 2>&1 && echo "its health check fails, or $link lost its address")"
      exit 1
      ;;
    *) echo "instance $name is $state" && exit 1 ;;
  esac
done </pod/instances
[[ $1 != ready ]] || : >/run/keepalived/was-ready || true
