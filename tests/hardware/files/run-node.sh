#!/bin/bash
# Runs node4 under software emulation, wired to this host's three links. The disk's changes end with QEMU.
# The emulated processor has AMD's virtualisation extensions, so the node has a KVM that is not the machine's.
set -euo pipefail
console=/var/log/lab/console.log
trap 'echo "QEMU has ended; see qemu.log" >>$console' EXIT

cards=()
for link in 0 1 2; do
  ip link add "wire$link" up type bridge mcast_snooping 0
  ip tuntap add "tap$link" mode tap
  ip address flush "eth$link"
  for port in "eth$link" "tap$link"; do ip link set "$port" master "wire$link" up; done
  # The other chassis has the user-space datapath, which drops packets whose checksum was left to the card.
  cards+=(-netdev "tap,id=eth$link,ifname=tap$link,script=no,downscript=no")
  cards+=(-device "virtio-net-pci,netdev=eth$link,mac=02:00:00:00:0$link:14,csum=off,romfile=")
done
ip address add 192.0.2.4/24 dev wire0

kernel=(
  root=/dev/vda rw console=ttyS0 quiet net.ifnames=0 intel_iommu=on iommu=pt hugepages=128 modprobe.blacklist=igbvf
  systemd.wants={systemd-networkd,kubelet}.service
  systemd.mask={systemd-networkd-wait-online,ldconfig,systemd-journal-catalog-update,modprobe@drm}.service
  systemd.mask={timers,getty}.target systemd.ssh_auto=no
  # Emulation is slow, and stalls when the machine is busy.
  mitigations=off init_on_alloc=0 randomize_kstack_offset=off transparent_hugepage=never cryptomgr.notests
  tsc=reliable nowatchdog no_timer_check rcupdate.rcu_cpu_stall_suppress=1
  systemd.default_{timeout_start,device_timeout}_sec=900
)

# GRUB reads the kernel from the node's own disk at each boot, through the links that Debian's packages keep.
printf '%s\n' "linux (hd0)/vmlinuz ${kernel[*]}" 'initrd (hd0)/initrd.img' boot >/run/grub.cfg
grub-mkimage --format=i386-pc --prefix=/ --config=/run/grub.cfg --output=/run/grub.img biosdisk ext2 linux

# With these features the kernel would copy and clear memory in the ways that are slowest to emulate.
processor=max,la57=off,erms=off,fsrm=off,smap=off

qemu-system-x86_64 -nodefaults -display none -serial file:$console \
  -machine q35,kernel-irqchip=split -accel tcg,thread=multi,tb-size=1024 -cpu $processor -smp 2 -m 4G \
  -device intel-iommu,intremap=on \
  -kernel /run/grub.img \
  -drive file=/opt/node/disk,if=virtio,format=raw,snapshot=on \
  "${cards[@]}" \
  -device pcie-root-port,id=slot1,slot=1 -device igb,bus=slot1,romfile=
