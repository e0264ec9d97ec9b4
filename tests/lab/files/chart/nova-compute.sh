#!/bin/bash
set -euo pipefail
until (: </dev/tcp/127.0.0.1/16514) 2>/dev/null; do sleep 0.5; done
exec nova-compute --config-file /etc/nova/nova.conf \
  --config-file /tmp/pod-shared/nova-compute-fqdn.conf --config-file /tmp/pod-shared/nova-hypervisor.conf
