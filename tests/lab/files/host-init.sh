#!/bin/bash
# PID 1 of a lab host: builds its mounts, moves into its root, then reaps orphans or becomes systemd.
# The host gets a small /dev of its own, a read-only /sys, and a /proc/sys that is read-only outside of net.
# Usage: host-init.sh HOST_FOLDER v1|v2 bash|systemd
set -euo pipefail
folder=$1 cgroups=$2 init=$3
[[ $$ == 1 ]] || { echo "host-init.sh must start in new namespaces" >&2 && exit 1; }

mount_root() {
  mount --make-rprivate /
  mount --bind "$folder/root" "$folder/root"
  cd "$folder/root"
  mkdir -p .usr-work
  mount -t overlay -o "lowerdir=$folder/usr,upperdir=usr,workdir=.usr-work" overlay usr
  mount -t tmpfs -o mode=755 tmpfs run
  while read -r mode target source; do
    mount --mkdir --bind -o "$mode" "$source" ".$target"
  done <"$folder/mounts"
}

mount_dev() {
  mount -t tmpfs -o mode=755 tmpfs dev
  mkdir dev/{pts,shm,net,mqueue}
  for device in null:1:3 zero:1:5 full:1:7 random:1:8 urandom:1:9 tty:5:0 net/tun:10:200; do
    IFS=: read -r name major minor <<<"$device"
    mknod -m 666 "dev/$name" c "$major" "$minor"
  done
  # kubelet must be able to open kmsg.
  for link in kmsg:null ptmx:pts/ptmx fd:/proc/self/fd stdin:fd/0 stdout:fd/1 stderr:fd/2; do
    ln -s "${link#*:}" "dev/${link%:*}"
  done
  mount -t devpts -o newinstance,ptmxmode=0666,mode=620,gid=5 devpts dev/pts
  mount -t tmpfs tmpfs dev/shm
  mount -t mqueue mqueue dev/mqueue
}

mount_proc() {
  mount -t proc proc proc
  mount --bind proc/sys proc/sys
  mount --bind proc/sys/net proc/sys/net
  mount -o remount,bind,ro proc/sys
  # kubelet exits unless it reads these values or can write them. Plain files spare the machine's.
  # It also tells one boot from the next by the boot id.
  mkdir run/sysctl
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000 \
    "kernel/random/boot_id=$(<proc/sys/kernel/random/uuid)"; do
    key=${setting%=*}
    echo "${setting#*=}" >"run/sysctl/${key##*/}"
    mount --bind "run/sysctl/${key##*/}" "proc/sys/$key"
  done
}

# Mounted afresh in the cgroup namespace, each hierarchy shows the host's own cgroup as its root.
mount_sys() {
  mount -t sysfs sysfs sys
  mount -o remount,bind,ro sys
  # Every kubelet would report the machine's UUID. Where there is none, it takes the machine id by itself.
  local uuid=sys/class/dmi/id/product_uuid
  [[ ! -e $uuid ]] || mount --bind -o ro etc/machine-id $uuid
  if [[ $cgroups == v2 ]]; then
    mount -t cgroup2 cgroup2 sys/fs/cgroup
    return
  fi
  mount -t tmpfs -o mode=755 tmpfs sys/fs/cgroup
  while IFS=: read -r _ controllers _; do
    case $controllers in
      '') mount --mkdir -t cgroup2 cgroup2 sys/fs/cgroup/unified ;;
      name=*) mount --mkdir -t cgroup -o "none,$controllers" cgroup "sys/fs/cgroup/${controllers#name=}" ;;
      *) mount --mkdir -t cgroup -o "$controllers" cgroup "sys/fs/cgroup/$controllers" ;;
    esac
  done </proc/self/cgroup
}

read -r pid_on_machine _ </proc/self/stat
exec 3>"$folder/pid"

mount_root
mount_dev
mount_proc
mount_sys
hostname "$(<etc/hostname)"

mkdir -p .machine
pivot_root . .machine
cd /
hash -r
umount --lazy /.machine
mount --make-rshared / # For Bidirectional volumes. The peer groups are new, so nothing reaches the machine.

# Only now may commands enter: any earlier, they would find the machine's root.
echo "$pid_on_machine" >&3
exec 3>&-

[[ $init == systemd ]] && container=lab exec /lib/systemd/systemd --unit=basic.target
exec bash -c 'while :; do sleep infinity & wait; done'
