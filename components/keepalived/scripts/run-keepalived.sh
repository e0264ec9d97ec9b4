#!/bin/bash
# Usage: run-keepalived.sh WAIT_SECONDS. Waits until each instance can run on this node, then becomes keepalived.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "${BASH_SOURCE[0]%/*}/instance.sh"
wait_seconds=$1
# A container's first process would otherwise ignore the signal.
trap 'exit 0' TERM

# set_status STATE SENTENCE [AWAITED]: in the form that pod.py gives it. A full disk must not end the wait.
set_status() {
  [[ $2 != "${last_said-}" ]] || return 0
  last_said=$2
  echo "$2" >&2
  printf '%s\n{"state": "%s", "awaited": %s}' "$2" "$1" "${3:-null}" >/termination-log || true
}

# awaited NAME LINK ...: the interface, unless it is sound and the fault lies in the peers or the password.
awaited() {
  node_settings "$1" "$2" "$3" "$4" - - &>/dev/null || echo "{\"kind\": \"interface\", \"name\": \"$2\"}"
}

for program in keepalived ip; do
  if ! command -v $program >/dev/null; then
    set_status cannot-start "Cannot start: this image lacks $program; set images.keepalived to one that has it"
    exit 1
  fi
done

# A pid file that outlived a kill would make keepalived believe that it is already running.
rm -rf /run/keepalived /run/*.pid
umask 077
mkdir /run/keepalived

while read -r -a instance; do
  # Counted, since a clock that is set meanwhile would move a deadline.
  waited=0
  until reason=$(node_settings "${instance[@]}" 2>&1 >"/run/keepalived/${instance[0]}.conf"); do
    if ((waited++ >= wait_seconds)); then
      set_status waiting "Gave up after $wait_seconds s: $reason" "$(awaited "${instance[@]}")"
      exit 1
    fi
    set_status waiting "Waiting: $reason" "$(awaited "${instance[@]}")"
    sleep 1
  done
done </pod/instances
: >/termination-log

exec keepalived --dont-fork --log-console --no-syslog --vrrp --use-file /pod/keepalived.conf
