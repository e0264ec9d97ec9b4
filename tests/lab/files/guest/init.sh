#!/bin/sh
# shellcheck shell=dash
# The guest's first process. tests/lab/drivers/linux-guest.ts reads the lines that start with "guest".
mkdir -p /dev /proc /sys /run
mount -t devtmpfs dev /dev
mount -t proc proc /proc
mount -t sysfs sys /sys
export PATH=/bin

read -r uuid </proc/sys/kernel/random/boot_id
export BOOT="${uuid%%-*}"
echo "guest boot=$BOOT event=start"
echo "The lab's guest, boot $BOOT" >/dev/tty0

modprobe -a virtio_pci virtio_blk button evdev
# Open vSwitch's user-space datapath fills in no checksums.
modprobe virtio_net csum=0 gso=0

# Each card answers for its own address only, as Neutron's port security demands.
echo 1 >/proc/sys/net/ipv4/conf/all/arp_ignore
echo 2 >/proc/sys/net/ipv4/conf/all/arp_announce
ip link set lo up
nc -ll -p 23 -e /bin/sh &
nc -ll -p 22 -e /ssh.sh &

uevent /hotplug.sh &
for device in /sys/class/block/vd* /sys/class/net/eth*; do
  if [ -e "$device" ]; then ACTION=add DEVPATH=$device /hotplug.sh; fi
done

for input in /sys/class/input/event*; do
  if grep -q 'Power Button' "$input/device/name"; then button=/dev/input/${input##*/}; fi
done
dd if="$button" of=/dev/null bs=24 count=1 status=none

killall -q check-disk
while pidof check-disk >/dev/null; do sleep 0.1; done
echo "guest boot=$BOOT event=poweroff"
# Setting the terminal waits until it has sent everything.
stty sane
poweroff -f
