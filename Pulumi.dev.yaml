# yaml-language-server: $schema=./docs/stack.schema.json
# Every component, with CAs and a Ceph UUID of its own, on Kubernetes 1.30 or later. docs/settings.md has all keys.
# A cloud that runs already has both, so start from one of examples/ for it.
config:
  openstack-compute:cluster:
    context: dev # in your kubeconfig
  openstack-compute:namespace: openstack
  openstack-compute:release: "2025.2"

  # Nodes with this label become hypervisors: libvirt, nova-compute and the exporter.
  openstack-compute:nodes:
    selector: { openstack-compute-node: enabled }

  # The profile knows where that kind of cloud keeps nova's credentials.
  openstack-compute:controlPlane:
    profile: atmosphere
    consoleUrl: https://console.example.com/vnc_lite.html

  # Each entry gets a UUID for life. `pulumi stack output cinder` shows what Cinder must be told.
  openstack-compute:ceph:
    volumes:
      user: cinder
      key: { secret: cinder-volume-rbd-keyring, key: key }
      conf: { configMap: ceph-etc, key: ceph.conf }

  openstack-compute:nova:
    disks: { type: ceph, ceph: volumes, pool: vms }

  # One control plane node at a time holds this address.
  openstack-compute:keepalived:
    nodeSelector: { openstack-control-plane: enabled }
    waitForNetworkAgent: true # it makes br-ex
    instances:
      api: { interface: br-ex, routerId: 51, addresses: [192.0.2.10/24] }
