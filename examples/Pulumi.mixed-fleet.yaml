# yaml-language-server: $schema=../docs/stack.schema.json
# Several generations of hardware, two Ceph clusters and an iSCSI array.
# Its features need the grants in grants.mixed-fleet.json. Copy both, under your stack's name.
config:
  openstack-compute:cluster:
    context: production
  openstack-compute:release: "2025.2"

  openstack-compute:controlPlane:
    profile: custom
    consoleUrl: https://console.example.com/vnc_lite.html
    transportUrl: { secret: nova-cell1, key: transport-url }
    keystone:
      authUrl: https://keystone.example.com/v3
      username: nova
      password: { secret: nova-cell1, key: password }

  openstack-compute:network:
    backend: ovn
    migration: { cidr: "2001:db8:100::/64" }

  openstack-compute:ceph:
    fast:
      user: cinder
      key: { secret: ceph-fast, key: key }
      conf: { configMap: ceph-fast, key: ceph.conf }
    archive:
      user: cinder
      key: { secret: ceph-archive, key: key }
      conf: { monitors: [mon1.archive.example.com, mon2.archive.example.com] }

  # For every hypervisor, unless its pool says otherwise. One CPU model lets guests move between generations.
  openstack-compute:nova:
    cpu: { mode: custom, models: [Cascadelake-Server-noTSX], extraFlags: [pcid] }
    reservedMemoryMiB: 16384
    allocationRatios: { cpu: 4, ram: 1 }
    disks: { type: ceph, ceph: fast }
    volumes: { iscsi: true, multipath: true }
    vtpm: true

  # kubectl label node NODE openstack-compute/pool=NAME
  openstack-compute:pools:
    dense:
      nova:
        allocationRatios: { cpu: 8 }

    pinned:
      libvirt:
        hugepages: [1Gi]
      nova:
        cpu: { mode: host-passthrough, models: [], sharedSet: "2-7", dedicatedSet: "8-63" }
        disks: { type: local }
        pci:
          devices:
            sriov: { interface: ens1f0, physicalNetwork: physnet1 }

    gpu:
      tolerations: [{ key: nvidia.com/gpu, operator: Exists }]
      rollout: { manual: true } # these guests cannot migrate, so choose the moment yourself
      nova:
        pci:
          devices:
            l40s: { vendorId: "10de", productId: "26b9" }
          aliases:
            l40s: { vendorId: "10de", productId: "26b9", deviceType: type-PF }
        mediatedDevices:
          nvidia-222: { addresses: ["0000:84:00.0"] }

    # Try a change on one node before the fleet gets it.
    canary:
      libvirt:
        conf: { libvirtd: { max_workers: 100 } }
