#!/bin/bash
# Completes the OpenStack services' configuration with what they share, and with fresh keys.
set -euo pipefail

keystone=http://keystone-api.openstack.svc.cluster.local:5000/v3

credentials() {
  cat <<END

[$1]
auth_type = password
auth_url = $keystone
username = admin
password = lab-admin-password
project_name = admin
user_domain_name = Default
project_domain_name = Default
END
}

new_key() { head -c 32 /dev/urandom | basenc --base64url; }

mkdir -p /var/lib/{nova,glance,cinder}
install --directory --owner mysql /run/mysqld
for service in nova glance barbican neutron cinder; do cp "/var/lib/openstack/etc/$service"/*paste.ini "/etc/$service"; done
for conf in placement/placement glance/glance-api nova/nova barbican/barbican neutron/neutron cinder/cinder; do
  {
    credentials keystone_authtoken
    printf '%s\n' "www_authenticate_uri = $keystone" "service_token_roles_required = true" "service_token_roles = admin"
  } >>"/etc/$conf.conf"
done
for section in placement neutron cinder service_user; do credentials $section; done >>/etc/nova/nova.conf
for section in nova service_user; do credentials $section; done >>/etc/cinder/cinder.conf
credentials nova >>/etc/neutron/neutron.conf

printf '\n[simple_crypto_plugin]\nkek = %s\n' "$(new_key)" >>/etc/barbican/barbican.conf
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=keystone \
  -addext subjectAltName=DNS:keystone-api.openstack.svc.cluster.local -keyout /etc/keystone/tls.key -out /etc/keystone/tls.crt
for folder in /etc/keystone/{fernet,credential}-keys; do
  mkdir -m 700 "$folder"
  for index in 0 1; do printf %s "$(new_key)" >"$folder/$index"; done
done
