#!/bin/bash
# Writes the options that differ for each node. adopt reads the two interfaces from here.
set -euo pipefail
migration_interface="eth0"
hypervisor_interface="eth0"

address_on() { ip -4 -oneline address show dev "$1" | awk '{ sub("/.*", "", $4); print $4; exit }'; }

install -d -o "$NOVA_USER_UID" /var/lib/nova /var/lib/nova/instances
printf '[DEFAULT]\nhost = %s\n' "$(hostname --fqdn)" >/tmp/pod-shared/nova-compute-fqdn.conf
cat >/tmp/pod-shared/nova-hypervisor.conf <<CONF
[DEFAULT]
my_ip = $(address_on $hypervisor_interface)
[libvirt]
live_migration_inbound_addr = $(address_on $migration_interface)
[vnc]
server_proxyclient_address = $(address_on $hypervisor_interface)
CONF
