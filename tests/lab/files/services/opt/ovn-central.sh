#!/bin/bash
# Runs OVN's two databases, and the daemon that translates between them.
set -euo pipefail
mkdir -p /run/ovn
cd /run/ovn
export OVS_RUNDIR=$PWD

for database in nb sb; do ovsdb-tool create $database.db /usr/share/ovn/ovn-$database.ovsschema; done
ovsdb-server --detach --remote=punix:ovnnb_db.sock "$PWD/nb.db"
ovsdb-server --detach --remote=punix:ovnsb_db.sock --remote=ptcp:6642 "$PWD/sb.db"
exec ovn-northd
