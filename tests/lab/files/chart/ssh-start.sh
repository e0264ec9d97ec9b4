#!/bin/bash
# As in the charts: root, with a new host key at every start.
set -euo pipefail
mkdir -p /run/sshd
ssh-keygen -q -t ed25519 -N '' -f /run/sshd/key
# Without PAM, sshd takes an account with no password for a locked one.
usermod --password '*' nova
exec /usr/sbin/sshd -D -e -f /dev/null -p "$SSH_PORT" -h /run/sshd/key -o 'Subsystem=sftp internal-sftp'
