#!/bin/bash
# Puts this node's certificates where Atmosphere's sidecar does. The test has had them issued.
set -euo pipefail
trap 'exit 0' TERM

# place PURPOSE CA CERTIFICATE KEY
place() {
  local from=/issued/$HOSTNAME/$1
  mkdir -p "${4%/*}"
  cat "$from/ca.crt" >"$2"
  cat "$from/tls.crt" >"$3"
  cat "$from/tls.key" >"$4"
}

place vnc /etc/pki/libvirt-vnc/{ca-cert,server-cert,server-key}.pem
for role in server client; do
  place api /etc/pki/qemu/{ca-cert,$role-cert,$role-key}.pem
  place api /etc/pki/{CA/cacert,libvirt/${role}cert,libvirt/private/${role}key}.pem
done
touch /etc/pki/libvirt/placed
sleep infinity &
wait
