#!/bin/bash
# Runs libvirtd in the charts' cgroup. Unlike theirs it kills no other libvirtd, so that a second one would show.
set -euo pipefail
until [[ -e /etc/pki/libvirt/placed ]]; do sleep 0.2; done

secret=/etc/libvirt/secrets/$LIBVIRT_CEPH_CINDER_SECRET_UUID
mkdir -p "${secret%/*}"
cat >"$secret.xml" <<XML
<secret ephemeral="no" private="no">
  <uuid>$LIBVIRT_CEPH_CINDER_SECRET_UUID</uuid>
  <usage type="ceph"><name>client.$CEPH_CINDER_USER. secret</name></usage>
</secret>
XML
cat /tmp/client-keyring >"$secret.base64"

(
  while read -r _ mount type _; do
    [[ $type == cgroup* && $mount == /sys/fs/cgroup* ]] || continue
    mkdir -p "$mount/osh-libvirt"
    for setting in cpuset.cpus cpuset.mems; do
      [[ ! -e $mount/$setting ]] || cat "$mount/$setting" >"$mount/osh-libvirt/$setting"
    done
    echo $BASHPID >"$mount/osh-libvirt/cgroup.procs"
  done </proc/self/mounts
  exec libvirtd --listen
) &
wait $!
