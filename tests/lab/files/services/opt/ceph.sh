#!/bin/bash
# The steps that make a Ceph cluster of one monitor, manager and OSD. Each needs the daemons of the one before.
# Usage: ceph.sh monitor|storage|pools
set -euo pipefail
cd /var/lib/ceph

case $1 in
  monitor)
    mkdir -p /run/ceph
    admin=/etc/ceph/ceph.client.admin.keyring
    ceph-authtool -C $admin -g -n client.admin --cap mon 'allow *' --cap osd 'allow *' --cap mgr 'allow *'
    ceph-authtool -C /tmp/keyring -g -n mon. --cap mon 'allow *' --import-keyring $admin
    monmaptool --create --fsid "$(ceph-conf fsid)" --addv a '[v2:192.0.2.2:3300,v1:192.0.2.2:6789]' /tmp/monmap
    ceph-mon --mkfs -i a --monmap /tmp/monmap --keyring /tmp/keyring
    ;;
  storage)
    mkdir -p mgr/ceph-a osd/ceph-0
    ceph auth get-or-create mgr.a mon 'allow profile mgr' osd 'allow *' >mgr/ceph-a/keyring
    uuid=$(</proc/sys/kernel/random/uuid)
    ceph osd new "$uuid"
    ceph auth get-or-create osd.0 mon 'allow profile osd' mgr 'allow profile osd' osd 'allow *' >osd/ceph-0/keyring
    ceph-osd -i 0 --mkfs --osd-uuid "$uuid"
    ;;
  pools)
    for pool in vms volumes images; do ceph osd pool create $pool 8; done
    for pool in vms volumes images; do timeout 300 rbd pool init $pool; done
    ceph auth get-or-create client.glance mon 'profile rbd' osd 'profile rbd pool=images' \
      >/etc/ceph/ceph.client.glance.keyring
    ;;
esac
