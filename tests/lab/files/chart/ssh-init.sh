#!/bin/bash
# As in the charts: one key for the fleet, in nova's home on the node, and no check of host keys.
set -euo pipefail
home=/var/lib/nova/.ssh
install -d -m 700 $home
install -m 600 /tmp/nova-ssh/id_rsa $home/id_rsa
ssh-keygen -y -f $home/id_rsa >$home/authorized_keys
printf 'Port %s\nStrictHostKeyChecking no\nUserKnownHostsFile /dev/null\n' "$SSH_PORT" >$home/config
chown -R "$NOVA_USER_UID" $home
