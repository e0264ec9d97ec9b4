#!/bin/bash
# Adds what the next release needs to the databases. The running release still works on them.
set -euo pipefail

for service in nova glance barbican neutron cinder; do cp "/opt/next-release/etc/$service"/*paste.ini "/etc/$service"; done
keystone-manage db_sync
placement-manage db sync
glance-manage db_sync
neutron-db-manage upgrade --expand
barbican-manage db upgrade
cinder-manage db sync
nova-manage api_db sync
nova-manage db sync

# From 2026.1 a conductor or scheduler that stops sleeps for 160 s, however idle it is.
printf '\n[DEFAULT]\nmanager_shutdown_timeout = 10\n' >>/etc/nova/nova.conf
