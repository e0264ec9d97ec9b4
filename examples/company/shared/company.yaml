# yaml-language-server: $schema=../../../docs/stack.schema.json
# What every environment has. A node without a pool label is of the first hardware generation.
release: "2025.2"
images:
  mirror: registry.example.com/mirror # fill it from `computectl images`

controlPlane:
  profile: openstack-helm

network:
  backend: ovn
  migration: { interface: eno2 }

ceph:
  volumes:
    user: cinder
    key: { secret: cinder-volume-rbd-keyring, key: key }
    conf: { configMap: ceph-etc, key: ceph.conf }

nova:
  # One CPU model lets guests move between the generations.
  cpu: { mode: custom, models: [Cascadelake-Server-noTSX] }
  reservedMemoryMiB: 16384
  allocationRatios: { cpu: 4, ram: 1 }
  disks: { type: ceph, ceph: volumes, pool: vms }
