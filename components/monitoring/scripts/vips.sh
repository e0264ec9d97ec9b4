#!/bin/bash
# Usage: vips.sh INSTANCE,LINK,ADDRESS... Prints as metrics which of the addresses this node has.
# It asks the kernel and not keepalived, since one that was killed leaves its addresses behind.
set -euo pipefail

declare -A present
listing=$(ip -oneline address show)
while read -r _ link _ address _; do
  present["$link,${address%/*}"]=1
done <<<"$listing"

echo "# HELP openstack_compute_vip_held Whether the virtual address is on this node's interface."
echo "# TYPE openstack_compute_vip_held gauge"
for vip in "$@"; do
  IFS=, read -r instance link address <<<"$vip"
  echo "openstack_compute_vip_held{vrrp_instance=\"$instance\",address=\"$address\"} ${present["$link,$address"]:-0}"
done
