# yaml-language-server: $schema=../../docs/stack.schema.json
# A few virtual machines, with no Ceph for guests' own disks.
config:
  openstack-compute:include: [shared/company.yaml]
  openstack-compute:cluster: { context: dev }
  openstack-compute:controlPlane:
    consoleUrl: https://console.dev.example.com/vnc_lite.html
  openstack-compute:nodes: { virtType: qemu }
  openstack-compute:network: { migration: null }
  openstack-compute:nova: { cpu: null, disks: null, reservedMemoryMiB: 2048 }
