#!/bin/sh
# shellcheck shell=dash disable=SC2154
# udhcpc runs this, with the lease in its environment.
[ "$1" = bound ] || exit 0
number=${interface#eth}
table=$((100 + number))

ip link set "$interface" mtu "${mtu:-1500}"
ip address add "$ip/$mask" dev "$interface"
# An answer leaves by the card whose address it bears, also where two cards share a network.
ip rule add from "$ip" table $table
eval "$(ipcalc -n "$ip/$mask")"
ip route add "$NETWORK/$mask" dev "$interface" table $table
if [ -n "$router" ]; then
  ip route add default via "${router%% *}" dev "$interface" table $table
  ip route add default via "${router%% *}" dev "$interface" metric "$number"
fi
# Again and again, because the console's log begins anew after a migration.
while :; do
  echo "guest boot=$BOOT event=lease card=$interface address=$ip mtu=${mtu:-1500}"
  sleep 5
done >/dev/console &
echo $! >>"/run/$interface/reporters"
