# yaml-language-server: $schema=../../../docs/stack.schema.json
# Production's cells and zones, and the pools that nodes join by their label openstack-compute/pool.
# The top-level settings are those of zone a, in the first cell.
nodes:
  zoneLabel: topology.kubernetes.io/zone # a rollout takes one zone at a time
network:
  migration: { cidr: 10.1.0.0/20 }

pools:
  cell2:
    abstract: true
    controlPlane:
      transportUrl: { secret: nova-cell2, key: transport-url }
      services: [rabbitmq-cell2, keystone-api, placement-api, nova-api]
      consoleUrl: https://console-cell2.example.com/vnc_lite.html

  # A zone has its own migration network and Ceph pool. nova learns of zones from host aggregates.
  zone-b:
    abstract: true
    network: { migration: { cidr: 10.2.0.0/20 } }
    nova: { disks: { pool: vms-b } }
  zone-c:
    abstract: true
    extends: [cell2]
    network: { migration: { cidr: 10.3.0.0/20 } }
    nova: { disks: { pool: vms-c } }

  a-gen2: { extends: [gen2] }
  a-nfv: { extends: [gen2, nfv] }
  b-gen1: { extends: [zone-b] }
  b-gen2: { extends: [zone-b, gen2] }
  c-gen2: { extends: [zone-c, gen2] }
  c-gpu: { extends: [zone-c, gen2, gpu] }
  c-arm64: { extends: [zone-c, arm64] }
