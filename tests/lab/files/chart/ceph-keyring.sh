#!/bin/bash
set -euo pipefail
cat /etc/ceph/ceph.conf.template >/etc/ceph/ceph.conf
printf '[client.%s]\nkey = %s\n' "$CEPH_CINDER_USER" "$(</tmp/client-keyring)" >"/etc/ceph/ceph.client.$CEPH_CINDER_USER.keyring"
