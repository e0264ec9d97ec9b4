#!/bin/bash
# Completes the OpenStack services' configuration with what they share, and with fresh keys.
set -euo pipefail

new_key() { head -c 32 /dev/urandom | basenc --base64url; }

mkdir -p /var/lib/{nova,glance}
install --directory --owner mysql /run/mysqld
for service in nova glance barbican; do cp "/var/lib/openstack/etc/$service"/*paste.ini "/etc/$service"; done
for conf in placement/placement glance/glance-api nova/nova barbican/barbican; do
  cat /opt/authtoken.conf >>"/etc/$conf.conf"
done

printf '\n[simple_crypto_plugin]\nkek = %s\n' "$(new_key)" >>/etc/barbican/barbican.conf
for folder in /etc/keystone/{fernet,credential}-keys; do
  mkdir -m 700 "$folder"
  for index in 0 1; do printf %s "$(new_key)" >"$folder/$index"; done
done
