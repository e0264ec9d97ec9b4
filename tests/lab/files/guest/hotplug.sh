#!/bin/sh
# shellcheck shell=dash
# Runs for each of the kernel's device events, and at the start for each device that is there already.
name=${DEVPATH##*/}

case $ACTION/$name in
  add/vd?)
    mkdir "/run/$name" 2>/dev/null || exit 0
    check-disk "/dev/$name" "boot=$BOOT disk=$name serial=$(cat "/sys/class/block/$name/serial")" &
    ;;
  add/eth*)
    mkdir "/run/$name" 2>/dev/null || exit 0
    ip link set "$name" up
    udhcpc -f -i "$name" -s /lease.sh -O mtu -t 0 -T 1 -p "/run/$name/pid" >/dev/null 2>&1 &
    ;;
  remove/vd?) rm -r "/run/$name" ;;
  remove/eth*)
    cat "/run/$name/pid" "/run/$name/reporters" | xargs kill
    rm -r "/run/$name"
    echo "guest boot=$BOOT event=unplugged card=$name"
    ;;
esac
