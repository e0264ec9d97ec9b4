#!/bin/bash
# Usage: make-disk.sh FOLDER PACKAGES RING_OFFSET RING_BLOCKS. Makes FOLDER/guest.img.
set -euo pipefail
sources=${BASH_SOURCE[0]%/*} packages=$2 offset=$3 blocks=$4
cd "$1"

version=$(ls "$packages/lib/modules")
mkdir -p root/{bin,dev,"lib/modules/$version"}
mknod root/dev/console c 5 1
install "$sources"/{init,hotplug,lease}.sh root
install "$packages/bin/busybox" root/bin
for applet in $(root/bin/busybox --list | grep -vx busybox); do ln -s busybox "root/bin/$applet"; done
find "$packages/lib/modules" -regextype egrep \
  -regex '.*/(virtio(_ring|_pci.*|_blk|_net)?|(net_)?failover|button|evdev)\.ko' -exec cp -t "root/lib/modules/$version" {} +
root/bin/busybox depmod -b root "$version"
gcc -O2 -Wall -Wextra -Werror -static -s -DRING_OFFSET="$offset" -DRING_BLOCKS="$blocks" \
  -o root/bin/check-disk "$sources/check-disk.c"

truncate --size "$offset" guest.img
# With a partition table, since nova refuses a boot sector that has none.
start=$((2048 * 512))
sfdisk --quiet guest.img <<<'start=2048, type=e, bootable'
dd if=/usr/lib/SYSLINUX/mbr.bin of=guest.img conv=notrunc status=none
mformat -i guest.img@@$start -T $(((offset - start) / 512)) -H 2048 -h 16 -s 32 ::
syslinux --offset $start --install guest.img
mcopy -i guest.img@@$start "$packages"/boot/vmlinuz-* ::vmlinuz
mcopy -i guest.img@@$start "$sources/syslinux.cfg" ::
# Not compressed: reading it costs an emulated processor less than unpacking it would.
(cd root && find . | bin/busybox cpio -o -H newc) | mcopy -i guest.img@@$start - ::initrd
truncate --size $((offset + blocks * 4096)) guest.img
