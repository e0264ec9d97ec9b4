#!/bin/bash
# Usage: make-disk.sh FOLDER PACKAGES RING_OFFSET RING_BLOCKS. Makes FOLDER/guest.img.
set -euo pipefail
sources=${BASH_SOURCE[0]%/*} packages=$2 offset=$3 blocks=$4
cd "$1"

version=$(ls "$packages/lib/modules")
mkdir -p root/{bin,dev,"lib/modules/$version"}
mknod root/dev/console c 5 1
install "$sources"/{init,hotplug,lease,ssh}.sh root
install "$packages/bin/busybox" root/bin
for applet in $(root/bin/busybox --list | grep -vx busybox); do ln -s busybox "root/bin/$applet"; done
find "$packages/lib/modules" -regextype egrep \
  -regex '.*/(virtio(_ring|_pci.*|_blk|_net)?|(net_)?failover|button|evdev)\.ko' -exec cp -t "root/lib/modules/$version" {} +
root/bin/busybox depmod -b root "$version"
gcc -O2 -Wall -Wextra -Werror -static -s -DRING_OFFSET="$offset" -DRING_BLOCKS="$blocks" \
  -o root/bin/check-disk "$sources/check-disk.c"

# What only ssh.sh needs stays out of the initrd, which every boot reads.
mkdir -p later/{bin,etc,"lib/modules/$version"}
programs=(/usr/sbin/dropbear /usr/bin/dropbearkey /usr/bin/lsblk)
install "${programs[@]}" later/bin
ldd "${programs[@]}" | grep -o '/lib[^ ]*\.so[^ ]*' | sort -u | xargs cp --dereference --parents -t later
printf '#!/bin/sh\nexec "$@"\n' | install /dev/stdin later/bin/sudo
echo root:x:0:0::/root:/bin/sh >later/etc/passwd
find "$packages/lib/modules" -regextype egrep \
  -regex '.*/(scsi_(common|mod)|libata|ata_piix|cdrom|sr_mod|isofs)\.ko' -exec cp -t "later/lib/modules/$version" {} +
tar --create --file later.tar --directory later .
end=$((offset + blocks * 4096))
echo $end $(($(stat --format %s later.tar) / 2 ** 20 + 1)) >root/archive-place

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
truncate --size $end guest.img
cat later.tar >>guest.img
rm -r later later.tar
truncate --size %1M guest.img
