#!/bin/sh
# shellcheck shell=dash
# Serves one SSH connection. The first unpacks the server, and takes root's key and the host's name from the config drive.
set -e

prepare() {
  # busybox's tar reads on to the end of its input, so it must not get the rest of the disk.
  read -r skip count </archive-place
  dd if=/dev/vda bs=1M iflag=skip_bytes skip="$skip" count="$count" status=none | tar -x -C /
  depmod
  modprobe -a ata_piix sr_mod isofs
  mkdir -p /run/config /root/.ssh
  timeout 20 sh -c 'until mount -t iso9660 -o ro /dev/sr0 /run/config; do sleep 1; done'
  metadata=$(cat /run/config/openstack/latest/meta_data.json)
  umount /run/config
  echo "$metadata" | grep -Eo '(ssh|ecdsa)-[a-z0-9-]+ [A-Za-z0-9+/=]+' >/root/.ssh/authorized_keys
  hostname "$(echo "$metadata" | sed 's/.*"hostname": "\([^".]*\).*/\1/')"
  dropbearkey -t ed25519 -f /etc/host-key
}

until mkdir /run/ssh-lock 2>/dev/null; do sleep 1; done
trap 'rmdir /run/ssh-lock' EXIT
[ -e /etc/host-key ] || prepare </dev/null >/dev/null 2>/dev/console
rmdir /run/ssh-lock
exec dropbear -i -s -r /etc/host-key
