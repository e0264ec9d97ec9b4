#!/bin/bash
# Makes the OpenStack services' databases, with Keystone's administrator and nova's cell, and dumps them to a file.
# Usage: migrate.sh FILE
set -euo pipefail

databases=(keystone placement glance barbican neutron cinder nova_api nova nova_cell0)
for name in "${databases[@]}"; do mariadb -e "create database $name character set utf8"; done

(
  keystone-manage db_sync
  keystone-manage bootstrap --bootstrap-password lab-admin-password --bootstrap-region-id RegionOne \
    --bootstrap-{public,internal}-url=http://keystone-api.openstack.svc.cluster.local:5000/v3
  placement-manage db sync
  glance-manage db_sync
  neutron-db-manage upgrade heads
) &
nova-manage api_db sync
nova-manage cell_v2 map_cell0
nova-manage cell_v2 create_cell --name cell1
nova-manage db sync
barbican-manage db upgrade
cinder-manage db sync
wait $!

mariadb-dump --add-drop-database --result-file "$1" --databases "${databases[@]}"
