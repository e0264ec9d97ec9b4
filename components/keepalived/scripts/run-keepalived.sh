#!/bin/bash
# Usage: run-keepalived.sh WAIT_SECONDS. Waits until each instance can run on this node, then becomes keepalived.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "${BASH_SOURCE[0]%/*}/instance.sh"
wait_seconds=$1
# A container's first process would otherwise ignore the signal.
trap 'exit 0' TERM

set_status() {
  [[ $1 == "$(</termination-log)" ]] || echo "$1" | tee /termination-log >&2
}

for program in keepalived ip; do
  if ! command -v $program >/dev/null; then
    set_status "Cannot start: this image lacks $program; set images.keepalived to one that has it"
    exit 1
  fi
done

# A pid file that outlived a kill would make keepalived believe that it is already running.
rm -rf /run/keepalived /run/*.pid
umask 077
mkdir /run/keepalived

while read -r -a instance; do
  deadline=$((SECONDS + wait_seconds))
  until reason=$(node_settings "${instance[@]}" 2>&1 >"/run/keepalived/${instance[0]}.conf"); do
    if ((SECONDS >= deadline)); then
      set_status "Gave up after $wait_seconds s: $reason"
      exit 1
    fi
    set_status "Waiting: $reason"
    sleep 1
  done
done </pod/instances
: >/termination-log

exec keepalived --dont-fork --log-console --no-syslog --vrrp --use-file /pod/keepalived.conf
