#!/bin/bash
# Runs Open vSwitch on the kernel's datapath, and describes node4 to ovn-controller.
set -euo pipefail

cd /run/openvswitch
[[ -f conf.db ]] || ovsdb-tool create conf.db /usr/share/openvswitch/vswitch.ovsschema
ovsdb-server --detach --remote=punix:db.sock "$PWD/conf.db"
chown 42424:42424 db.sock # As in the charts, whose server has nova's user id.
ovs-vsctl --no-wait init -- set open . external-ids:{system-id=node4,hostname=node4.lab.test} \
  external-ids:{ovn-remote=tcp:192.0.2.2:6642,ovn-encap-type=geneve,ovn-encap-ip=203.0.113.238} \
  external-ids:ovn-remote-probe-interval=0
exec ovs-vswitchd --pidfile --overwrite-pidfile
