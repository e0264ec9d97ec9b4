#!/bin/bash
# Usage: sshd.sh PORT. Serves the SSH through which nova moves a stopped guest's files between hypervisors.
set -euo pipefail
PATH=$PATH:/usr/sbin

fail() {
  echo "Cannot start: $1" >&2
  printf 'Cannot start: %s\n{"state": "cannot-start"}' "$1" >/termination-log
  exit 1
}

for program in sshd ssh-keygen flock; do
  command -v $program >/dev/null || fail "this image lacks $program; set images.ssh to one that has it"
done
for key in hostKey clientKey; do
  ssh-keygen -y -P '' -f /ssh-keys/$key >/run/nova/$key.pub ||
    fail "ssh.$key is missing, or is not a private key without a passphrase"
done

# When a node changes its pool, the last pod's sshd keeps the port until a moment after this pod's nova has taken over.
trap 'exit 0' TERM
while ((SECONDS < 10)) && grep -qsE ":$(printf %04X "$1") 0+:0000 0A" /proc/net/tcp /proc/net/tcp6; do
  if flock --nonblock /lifetime true; then SECONDS=0; fi
  sleep 0.5
done

# StrictModes would refuse the key list for lying in an emptyDir, which only this container has.
exec "$(command -v sshd)" -D -e -f /dev/null -p "$1" -h /ssh-keys/hostKey \
  -o AuthorizedKeysFile=/run/nova/clientKey.pub -o AuthenticationMethods=publickey -o StrictModes=no \
  -o DisableForwarding=yes -o PermitTTY=no -o PermitUserRC=no -o PidFile=none -o 'Subsystem=sftp internal-sftp'
